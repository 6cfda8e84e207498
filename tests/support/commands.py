"""Run the command line on a toy project, in this process or in one of its own."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import yaml
from click.testing import CliRunner

from pipeline.cli import main
from tests.support import tiny_text, tiny_vision


def mfshve(*arguments, fails=False):
    """Only a `UserError` may make it fail: anything else would show a traceback."""
    result = CliRunner().invoke(main, [str(one) for one in arguments], catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result


def toy_config(folder: Path, encoder: str, pictures: bool = False, **sections) -> str:
    """Sixteen relations in one file. With `pictures`, some rows name one, and one is missing."""
    rows = tiny_text.rows(each=8)
    content = {
        "out": str(folder / "out"),
        "store": str(folder / "store"),
        "mlflow": {"uri": f"sqlite:///{folder}/mlflow.db", "log_model": False},
        "model": {"encoder": encoder},
        "train": {"steps": 6, "lr": 1e-3, "val_episodes": 50, "precision": "fp32"},
        "eval": {"settings": ["5-1", "3-2"], "episodes": 50},
    }
    if pictures:
        for n, row in enumerate(rows[::3]):
            row["image"] = f"{n}.jpg"
            if n:
                tiny_vision.drawing(n).save(folder / row["image"])
        content["vision"] = tiny_vision.tiny_settings(folder, engine="torch").model_dump()
    content["data"] = {"train": tiny_text.write_rows(folder / "rows.jsonl", rows)}
    for name, section in sections.items():
        content[name] = content.get(name, {}) | section if isinstance(section, dict) else section
    (folder / "toy.yaml").write_text(yaml.safe_dump(content))
    return str(folder / "toy.yaml")


def read_lines(path) -> list[dict]:
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def wait_until(condition, seconds: float = 240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


@contextmanager
def killed_afterwards(*arguments, env=None):
    """The command in its own process, killed outright with its children when the block ends."""
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], env=env or os.environ)
    try:
        yield process
    finally:
        if process.poll() is None:
            family = psutil.Process(process.pid)
            for member in [family, *family.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()
