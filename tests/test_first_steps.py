"""What a newcomer does first, with the real models from the Hub."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]


def installed(source: str, folder: Path):
    """Runs Python outside the checkout, on the package as pip installs it from `source`."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*pip, folder / "site", source], check=True)
    env = {**os.environ, "PYTHONPATH": str(folder / "site")}

    def run(*arguments):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    assert run("-c", "import pipeline; print(pipeline.__file__)").stdout.startswith(str(folder))
    return run


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    ignored = shutil.ignore_patterns(".*", "runs", "build", "*.egg-info", "__pycache__")
    return shutil.copytree(ROOT, tmp_path_factory.mktemp("copy") / "source", ignore=ignored)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("wheel")


@pytest.fixture(scope="module")
def from_wheel(source, folder):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, source], check=True)
    return installed(str(next(folder.glob("*.whl"))), folder)


def test_a_git_url_installs_the_same_files_as_the_wheel(source, from_wheel, folder, tmp_path):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    shutil.copy(ROOT / ".gitignore", source)
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "All"]):
        subprocess.run([*git, *arguments], check=True)
    from_git = installed(f"git+{source.as_uri()}", tmp_path)
    assert "compare" in from_git(tmp_path / "site/bin/mfshve", "--help").stdout

    def contents(site: Path) -> dict:
        found = (
            f for name in ("mfshve", "pipeline", "tune_spaces") for f in (site / name).rglob("*.*")
        )
        return {f.relative_to(site): f.read_bytes() for f in found if f.suffix != ".pyc"}

    assert contents(tmp_path / "site") == contents(folder / "site")


def test_the_readmes_example(from_wheel):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert from_wheel("-c", example).stdout == "author\n"


def test_the_demo_and_the_command_that_it_suggests(from_wheel):
    shown = from_wheel("-m", "pipeline", "run", "demo").stderr
    assert "shuffled images" in shown and "Warning" not in shown
    suggested = shlex.split(shown.rpartition("Next: mfshve ")[2])
    assert "Wrote 5 rows" in from_wheel("-m", "pipeline", *suggested).stderr
