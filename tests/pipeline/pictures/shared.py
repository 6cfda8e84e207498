"""What the tests of this package have in common."""

import json
import pickle
import subprocess
import sys
import uuid
from pathlib import Path

from mfshve.data.instance import Instance, Span
from mfshve.fetch.settings import CrawlSettings
from pipeline.pictures import Outcome
from tests.support.nodes import ROOT
from tests.support.tiny_vision import drawing, encoded

LOOPBACK = CrawlSettings(allow_private=True, attempts=1)


def row(image=None, head="Ana", tail="Oslo", **ids) -> Instance:
    text = f"{head} and {tail}"
    spans = Span(0, len(head)), Span(len(text) - len(tail), len(text))
    return Instance(text, *spans, image=image and str(image), **ids)


def photo(seed: int) -> bytes:
    return encoded(drawing(seed))


def saved(folder: Path, contents) -> list[Instance]:
    """A row for each content, which is written to a new file."""
    rows = [row(folder / f"{uuid.uuid4().hex}.jpg") for _ in contents]
    for one, content in zip(rows, contents, strict=True):
        Path(one.image).write_bytes(content)
    return rows


def statuses(outcomes) -> list[str]:
    return [outcome.status for outcome in outcomes]


class Job(subprocess.Popen):
    """`obtain(**arguments)` in a process of its own."""

    def __init__(self, folder: Path, env=None, **arguments) -> None:
        path = folder / f"{uuid.uuid4().hex}.job"
        path.write_bytes(pickle.dumps({"crawl": LOOPBACK, "images_root": None, **arguments}))
        command = [sys.executable, "-m", "tests.pipeline.pictures.job", str(path)]
        super().__init__(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True)

    def outcomes(self) -> list[Outcome]:
        output, _ = self.communicate()
        assert self.returncode == 0
        [report] = [json.loads(line) for line in output.splitlines() if line.startswith('{"')]
        self.imported = report["imported"]
        return [Outcome(*outcome) for outcome in report["outcomes"]]

    def __exit__(self, *error) -> None:
        self.kill()
        super().__exit__(*error)
