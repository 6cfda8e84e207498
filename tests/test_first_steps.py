"""What a newcomer does first, with the real models from the Hub."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    """Runs Python outside the checkout, on the package as its wheel holds it."""
    folder = tmp_path_factory.mktemp("wheel")
    ignored = shutil.ignore_patterns(".*", "runs", "build", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, folder / "source", ignore=ignored)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, source], check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    env = {**os.environ, "PYTHONPATH": str(folder / "site")}

    def run(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    assert run("-c", "import pipeline; print(pipeline.__file__)").stdout.startswith(str(folder))
    return run


def test_the_readmes_example(from_wheel):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert from_wheel("-c", example).stdout == "author\n"


def test_the_demo_and_the_command_that_it_suggests(from_wheel):
    shown = from_wheel("-m", "pipeline", "run", "demo").stderr
    assert "shuffled images" in shown and "Warning" not in shown
    suggested = shlex.split(shown.rpartition("Next: mfshve ")[2])
    assert "Wrote 5 rows" in from_wheel("-m", "pipeline", *suggested).stderr
