"""Time and the driver's peak memory for the picture stages, at one size and at ten times that.

    python -m benchmarks.prepare_scaling

Drawn pictures are crawled from a loopback server, cleaned, detected, embedded and stored. The
networks are tiny unless named, so that the stages' own costs are not hidden behind theirs.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

from mfshve.data.instance import Instance, Span
from mfshve.fetch.settings import CrawlSettings
from mfshve.vision.settings import VisionSettings
from pipeline import pictures


@click.command(help=__doc__)
@click.option("--count", default=1000, help="Pictures in the smaller run.")
@click.option("--detector", help="As vision.detector.")
@click.option("--backbone", help="As vision.backbone.")
def main(count: int, **networks: str | None) -> None:
    # Imported here, or torch would count as part of each driver's memory.
    from tests.support.servers import PictureServer
    from tests.support.tiny_vision import drawing, encoded, tiny_settings

    named = {role: name for role, name in networks.items() if name}
    drawn = {f"{seed}.jpg": encoded(drawing(seed)) for seed in range(10 * count)}
    with tempfile.TemporaryDirectory() as folder, PictureServer(drawn) as server:
        vision = VisionSettings(**named) if named else tiny_settings(Path(folder))
        urls = [server.url(name) for name in drawn]
        runs = []
        for size in (count, 10 * count):
            with ProcessPoolExecutor(1, get_context("spawn")) as driver:
                run = driver.submit(measure, urls[:size], f"{folder}/{size}", vision).result()
            print(f"{size:8} pictures: {run[0]:6.1f} s, driver's peak {run[1]:.0f} MB", flush=True)
            runs.append(run)
    seconds, memory = (large / small for small, large in zip(*runs, strict=True))
    print(f"Ten times the pictures: {seconds:.2f}x the time, {memory:.2f}x the memory")


def measure(urls: list[str], store: str, vision: VisionSettings) -> tuple[float, float]:
    """Seconds, start-up included, and this process's peak megabytes."""
    rows = [Instance("a b", Span(0, 1), Span(2, 3), image=url) for url in urls]
    crawl = CrawlSettings(allow_private=True)
    started = time.perf_counter()
    outcomes = pictures.obtain(rows, store=store, vision=vision, crawl=crawl, images_root=None)
    seconds = time.perf_counter() - started
    if failures := {outcome.status for outcome in outcomes} - {"ok"}:
        raise click.ClickException(f"Some pictures failed: {failures}")
    import ray

    ray.shutdown()
    return seconds, peak_megabytes()


def peak_megabytes() -> float:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    # On Linux that figure starts from the parent's.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1e3


if __name__ == "__main__":
    main()
