"""Few-shot relation extraction with visual evidence."""

from mfshve.errors import UserError
from mfshve.quiet import silence

__version__ = "0.1.0"
__all__ = ["UserError"]

silence()
