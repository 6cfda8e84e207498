"""A Ray cluster of several nodes on loopback, which contacts nobody."""

import os
import secrets
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import pipeline

ROOT = Path(pipeline.__file__).parents[1]


class Nodes:
    """Drivers run as subprocesses with `env`."""

    def __init__(self, cluster: Any) -> None:
        self._cluster = cluster
        self.head = cluster.head_node
        self.workers: list[Any] = []

    @property
    def env(self) -> dict[str, str]:
        return {**os.environ, "RAY_ADDRESS": self._cluster.address}

    @property
    def dashboard(self) -> str:
        """The address for `ray job submit`, if the cluster was started with `dashboard=True`."""
        return f"http://{self._cluster.webui_url}"

    def submission(self, *command: object) -> list[str]:
        """The `ray job submit` that runs a command on this checkout."""
        ray = [Path(sys.executable).with_name("ray"), "job", "submit", "--address", self.dashboard]
        return [str(part) for part in (*ray, "--working-dir", ROOT, "--", *command)]

    def add(self, **resources: Any) -> Any:
        """Add a node, with one CPU unless `num_cpus`, `num_gpus` or `resources` say otherwise."""
        # A node unpacks a job's files afresh, which would pull them from under another's processes.
        own = f"runtime_resources_{secrets.token_hex(4)}"
        self.workers.append(self._cluster.add_node(runtime_env_dir_name=own, **resources))
        return self.workers[-1]

    def kill(self, node: Any) -> None:
        self.workers.remove(node)
        self._cluster.remove_node(node, allow_graceful=False)


@contextmanager
def two_nodes(
    head: dict[str, Any] | None = None,
    worker: dict[str, Any] | None = None,
    *,
    dashboard: bool = False,
) -> Iterator[Nodes]:
    """`head` and `worker` hold resources, as for `Nodes.add`."""
    import ray
    from ray._private import ray_constants
    from ray.cluster_utils import Cluster

    assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before `pipeline`"
    # Starting a node points this process at the new head, and a private Ray would die with that.
    ray.shutdown()
    # Ray remembers the token for as long as the process lives, so it is never taken back.
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    settings = {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])),
        "GLOO_SOCKET_IFNAME": socket.if_indextoname(1),
        # The head has a home of its own, but shares the downloaded models.
        "HF_HOME": os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface")),
    }
    options = {
        "include_dashboard": dashboard,
        "dashboard_host": "127.0.0.1",
        "dashboard_port": free_port(),
        "dashboard_agent_listen_port": free_port(),
        "_system_config": {"health_check_period_ms": 1000, "health_check_initial_delay_ms": 1000},
    }
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, settings):
        # Unless its home holds this file, the head probes cloud metadata addresses.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        cluster = Cluster()
        try:
            with mock.patch.dict(os.environ, HOME=home):
                cluster.add_node(**options | (head or {}))
            nodes = Nodes(cluster)
            nodes.add(**worker or {})
            yield nodes
        finally:
            cluster.shutdown()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
