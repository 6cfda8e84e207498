"""Run a table through Ray Data's actor pools, quietly."""

import logging
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import ray.data

from mfshve.errors import UserError


def dataset(work: pa.Table, rows_per_block: int) -> Any:
    for handler in logging.getLogger("ray.data").handlers:
        if handler.name == "console":  # the log file in Ray's session folder keeps everything
            handler.setLevel(logging.CRITICAL)
    starts = range(0, work.num_rows, rows_per_block)
    blocks = ray.data.from_blocks([work.slice(start, rows_per_block) for start in starts])
    blocks.context.enable_progress_bars = False
    blocks.context.raise_original_map_exception = True
    return blocks


def actors(count: int, *, open_blocks: int) -> dict[str, Any]:
    """Arguments for `map_batches`: `count` actors, each at work on several blocks at a time."""
    # A fixed size, because actors that wait for resources are what makes a cluster grow at once.
    # Work begins with the first that is ready.
    pool = ray.data.ActorPoolStrategy(
        size=count,
        max_tasks_in_flight_per_actor=open_blocks,
        max_concurrent_calls_per_actor=open_blocks,
        enable_true_multi_threading=True,
    )
    return {"compute": pool, "batch_format": "pyarrow"}


def results(stage: Any) -> Iterator[pa.Table]:
    """Each block as soon as it is finished."""
    try:
        yield from stage.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)
    except UserError as error:
        # Ray puts the worker's traceback into the message.
        raise UserError(str(getattr(error, "cause", error))) from None
