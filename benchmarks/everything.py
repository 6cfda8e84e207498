"""Every feature through every interface, at one size and at ten or more times that.

    python -m benchmarks.everything val_wiki.json PHOTOS [--only predict,api] [--encoder NAME]

Each case is a fresh process. The two sizes give its start-up and its rate; memory is the peak over
the process and all its children. The run ends with plain practice and the arithmetic limit.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

import pipeline
from benchmarks import fewrel
from benchmarks.workloads import Workloads

MFSHVE = [sys.executable, "-m", "pipeline"]
API = """
import sys, mfshve
mfshve.RelationExtractor.load(sys.argv[1]).fit(sys.argv[2]).predict(sys.argv[3])
"""
PYFUNC = """
import json, sys, mfshve, mlflow
mlflow.set_tracking_uri(sys.argv[1])
examples, queries = ([json.loads(line) for line in open(file)] for file in sys.argv[2:])
mlflow.pyfunc.load_model("models:/timed/latest").predict({"examples": examples, "queries": queries})
"""


class Case(NamedTuple):
    name: str
    unit: str
    sizes: tuple[int, ...]
    command: Callable[[int], list]


def cases(inputs: Workloads, encoder: str, posts: int, precision: str) -> Iterator[Case]:
    folder, examples = inputs.folder, inputs.file(80)
    uri = f"sqlite:///{folder}/mlflow.db"

    def staged(command: str, out: str, *more) -> list:
        settings = [f"out={folder}/{out}", f"store={folder}/{out}/store", f"mlflow.uri={uri}"]
        settings += [f"model.encoder={encoder}", f"data.train={inputs.file(320)}", "train.steps=2"]
        settings += ["train.validations=1", "train.val_episodes=100", "eval.episodes=100"]
        arguments = ["default", "default"] if command == "tune" else ["default"]
        return [*MFSHVE, command, *arguments, *settings, *more]

    def predict(rows: Path, shown: Path = examples) -> list:
        files = [rows, "--examples", shown, "--out", folder / "labelled.csv"]
        return [*MFSHVE, "predict", model, *files, f"eval.precision={precision}"]

    def prepare(count: int, camera: bool) -> list:
        data = f"data.train={inputs.with_photos(count, camera)}"
        return staged("prepare", f"{camera}-{count}", data, "vision.detector=yolo11n.yaml")

    def api(rows: Path, shown: Path = examples) -> list:
        return [sys.executable, "-c", API, model, shown, rows]

    model = folder / "run/model"
    run = staged("run", "run", "mlflow.register_as=timed")
    yield Case("run", "runs", (1,), lambda _: run)
    yield Case("run, nothing left to do", "runs", (1,), lambda _: run)
    yield Case("help", "calls", (1,), lambda _: [*MFSHVE, "--help"])
    yield Case("prepare thumbnails", "pictures", (30, 300), lambda n: prepare(n, False))
    yield Case("prepare camera photos", "pictures", (8, 80), lambda n: prepare(n, True))
    yield Case("train", "steps", (5, 50), lambda n: staged("train", f"t{n}", f"train.steps={n}"))
    yield Case("tune", "trials", (1, 10), lambda n: staged("tune", f"s{n}", f"tune.trials={n}"))
    compared = ["--models", "proto", "--seeds"]
    yield Case("compare", "seeds", (1, 10), lambda n: staged("compare", f"c{n}", *compared, n))
    yield Case(
        "evaluate", "rows", (160, 1600), lambda n: [*MFSHVE, "evaluate", model, inputs.file(n)]
    )
    yield Case("predict posts", "rows", (1, 2000), lambda n: predict(inputs.file(n, "posts")))
    yield Case(
        "predict on Ray",
        "rows",
        (posts, 10 * posts),
        lambda n: [*predict(inputs.file(n, "posts")), "predict.local_rows=0"],
    )
    yield Case("predict long texts", "rows", (50, 500), lambda n: predict(inputs.file(n, "long")))
    yield Case("api", "rows", (1, 1000), lambda n: api(inputs.file(n)))
    many = inputs.file(200, "posts")
    yield Case(
        "api, many relations",
        "relations",
        (5, 500),
        lambda n: api(many, inputs.file(3 * n, "posts", n)),
    )
    pyfunc = [sys.executable, "-c", PYFUNC, uri, examples]
    yield Case("mlflow model", "rows", (1, 1000), lambda n: [*pyfunc, inputs.file(n)])

    def submitted(count: int) -> list:
        return [sys.executable, "-m", "benchmarks.submitted", *predict(inputs.file(count))]

    yield Case("job, with its cluster", "rows", (100, 1000), submitted)


def measured(command: list) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    with tempfile.TemporaryFile("w+") as log:
        started, peak, sampled = time.perf_counter(), 0, 0.0
        root = Path(pipeline.__file__).parents[1]
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log, cwd=root)
        while process.poll() is None:
            time.sleep(0.02)
            if time.perf_counter() - sampled > 1:  # reading a whole Ray's memory is not free
                sampled = time.perf_counter()
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(_own_bytes(one) for one in family))
        if process.returncode:
            log.seek(0)
            sys.exit(f"{json.dumps(list(map(str, command)))} failed:\n{log.read()[-3000:]}")
    return time.perf_counter() - started, peak / 1e6


def _own_bytes(process: psutil.Process) -> int:
    """Without the libraries, which all of Ray's processes share."""
    memory = process.memory_info()
    return memory.rss - getattr(memory, "shared", 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("photos", type=Path)
    parser.add_argument("--encoder", default=fewrel.MINILM)
    parser.add_argument("--posts", type=int, default=20_000, help="labelled on Ray, then 10x")
    parser.add_argument("--precision", default="auto", help="for `predict`")
    parser.add_argument("--only", default="", help="the cases whose names start with one of these")
    arguments = parser.parse_args()
    wanted = tuple(arguments.only.split(","))
    with tempfile.TemporaryDirectory() as name:
        inputs = Workloads(arguments.data, arguments.photos, Path(name))
        for case in cases(inputs, arguments.encoder, arguments.posts, arguments.precision):
            if case.name != "run" and not case.name.startswith(wanted):  # the others use its model
                continue
            runs = [(size, *measured(case.command(size))) for size in case.sizes]
            line = "; ".join(f"{n:,} {case.unit}: {s:.1f} s, {mb:.0f} MB" for n, s, mb in runs)
            (small, first, _), (large, last, _) = runs[0], runs[-1]
            if last > first:
                rate = (large - small) / (last - first)
                line += f"; start-up {first - small / rate:.1f} s, then {rate:.3g} a second"
            print(f"{case.name:<26}{line}", flush=True)
        if "baselines".startswith(wanted):
            script = [sys.executable, "-m", "benchmarks.labelling", f"{name}/run", arguments.data]
            subprocess.run(script, check=True)
            script[2:4] = ["benchmarks.training_step", f"--encoder={arguments.encoder}"]
            subprocess.run(script, check=True)


if __name__ == "__main__":
    main()
