"""The whole product, watched from outside, in a network that has only loopback."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.commands import toy_config

pytestmark = pytest.mark.slow
ADDRESS = re.compile(
    r'(connect|bind|sendto|sendmsg)\(.*?htons\((\d+)\).*?"([\d.]+|[\da-f.]*:[\da-f:.]*)"'
)
LOOPBACK = ("127.", "::1", "::ffff:127.")


def test_a_run_reaches_for_no_other_host_listens_on_loopback_and_leaves_home_alone(bert, tmp_path):
    tools = all(map(shutil.which, ("unshare", "ip", "ss", "strace")))
    if not tools or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("needs unshare, ip, ss, strace and the right to make a network namespace")
    (home := tmp_path / "home").mkdir()
    sections = {"train": {"workers": 2}, "mlflow": {"log_model": True}}
    config = toy_config(tmp_path, bert, pictures=True, **sections)
    # strace can wait for ever on a worker that Ray has killed, so only the run is waited for.
    script = f"""
        ip link set lo up
        strace -f -qq --seccomp-bpf -e trace=connect,sendto,sendmsg -e signal=none -o calls \
            sh -c '{sys.executable} -m pipeline run {config}; echo $? > status' &
        while [ ! -s status ] && kill -0 $!; do ss -ltnH >> listening; sleep 0.5; done
        sleep 2; kill -9 $!; exit $(cat status || echo 1)
    """
    # Nothing is inherited: libraries hush by themselves when they see that they are under test.
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "PYTHONPATH": os.getcwd()}
    subprocess.run(["unshare", "-rn", "sh", "-c", script], env=env, cwd=tmp_path, check=True)

    reached = {(host, port) for _, port, host in ADDRESS.findall((tmp_path / "calls").read_text())}
    assert len(reached) > 3
    assert {(h, port) for h, port in reached if not h.startswith(LOOPBACK) or port == "53"} == set()
    listening = {line.split()[3] for line in (tmp_path / "listening").read_text().splitlines()}
    assert (
        listening and [one for one in listening if not one.lstrip("[").startswith(LOOPBACK)] == []
    )
    assert {path.name for path in home.iterdir()} <= {".cache", ".config"}
    assert not [
        path for path in home.rglob("*") if path.is_file() and "matplotlib" not in path.parts
    ]
