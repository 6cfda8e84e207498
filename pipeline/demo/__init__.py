"""The demo's data: model-written sentences and a few small pictures. A tour, not a benchmark."""

from pipeline.demo.dataset import write

SCHEME = "demo://"
"""How a config names the demo's files, as in demo://train.jsonl."""

__all__ = ["SCHEME", "write"]
