import pytest

import pipeline  # noqa: F401  (quiet settings must precede the first import of Ray or MLflow)


@pytest.fixture(scope="session")
def private_ray():
    """One private Ray for all tests that need one."""
    import ray

    from pipeline import cluster

    cluster.connect()
    yield
    ray.shutdown()
