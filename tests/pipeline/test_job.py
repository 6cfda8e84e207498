"""Jobs submitted to a cluster of two nodes, with a real MLflow server."""

import socket
import subprocess
import sys
from pathlib import Path

import mlflow
import pandas as pd
import psutil
import pytest

from tests.support import tiny_text, tiny_vision
from tests.support.commands import killed_afterwards, read_lines, toy_config, wait_until
from tests.support.nodes import ROOT, free_port, two_nodes
from tests.support.servers import PictureServer

pytestmark = pytest.mark.slow


def submit(nodes, *arguments):
    command = [Path(sys.executable).with_name("ray"), "job", "submit", "--address", nodes.dashboard]
    command += ["--working-dir", ".", "--", sys.executable, "-m", "pipeline", *arguments]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(list(map(str, command)), cwd=ROOT, env=nodes.env, **output)


def ended(job, succeeds: bool) -> str:
    log = job.communicate()[0]
    assert (job.returncode == 0) == succeeds, log
    return log


def nodes_running(nodes, title: str) -> int:
    def runs_it(node) -> bool:
        try:
            raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
            return any(title in " ".join(child.cmdline()) for child in raylet.children(True))
        except psutil.Error:
            return False

    return sum(map(runs_it, [nodes.head, *nodes.workers]))


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_submitted_run_spreads_over_two_nodes_and_outlives_one(bert, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    port, pictures = free_port(), {f"{n}.jpg": tiny_vision.drawing(n) for n in range(40)}
    tracking = ["mlflow", "server", "--port", port, "--workers", 1]
    tracking += ["--backend-store-uri", f"sqlite:///{tmp_path}/server.db"]
    tracking += ["--artifacts-destination", tmp_path / "artifacts"]
    with (
        killed_afterwards(*tracking),
        PictureServer({path: tiny_vision.encoded(one) for path, one in pictures.items()}) as server,
        two_nodes({"num_cpus": 1}, dashboard=True) as nodes,
    ):
        sections = {"train": {"steps": 200, "validations": 10, "workers": 2}}
        config = toy_config(
            tmp_path, bert, pictures=True, crawl={"allow_private": True}, **sections
        )
        rows = [
            {k: v for k, v in r.items() if k != "image"}
            for r in read_lines(tmp_path / "rows.jsonl")
        ]
        for row, path in zip(rows[::3], pictures, strict=False):
            row["image"] = server.url(path)
        tiny_text.write_rows(tmp_path / "rows.jsonl", rows)

        assert "Start `mlflow server`" in ended(submit(nodes, "run", config), succeeds=False)
        wait_until(lambda: listens(port))
        job = submit(nodes, "run", config, f"mlflow.uri=http://127.0.0.1:{port}")

        def reached(condition):
            wait_until(
                lambda: condition() or (job.poll() is not None and pytest.fail(ended(job, True)))
            )

        reached(lambda: nodes_running(nodes, "MapWorker") == 2)
        reached(lambda: list(tmp_path.glob("out/checkpoints/[!.]*")))
        assert nodes_running(nodes, "RayTrainWorker") == 2
        nodes.kill(nodes.workers[0])
        assert not (tmp_path / "out/model").exists()
        nodes.add()
        log = ended(job, succeeds=True)

        assert "Traceback" not in log and "accuracy (%)" in log
        assert pd.read_parquet(tmp_path / "out/data/instances.parquet").image_id.nunique() == 40
        client = mlflow.MlflowClient(f"http://127.0.0.1:{port}")
        [run] = client.search_runs([client.get_experiment_by_name("mfshve").experiment_id])
        steps = [m.step for m in client.get_metric_history(run.info.run_id, "train/loss")]
        assert (run.info.status, steps) == ("FINISHED", list(range(10, 201, 10)))
        assert list(tmp_path.glob("artifacts/**/report.html"))
