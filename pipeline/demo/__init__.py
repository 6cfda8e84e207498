"""The demo's data: model-written sentences and a few small pictures. A tour, not a benchmark."""

from pipeline.demo.dataset import write

__all__ = ["write"]
