"""Faults that happen inside the decoding process, which imports this module by name."""

import os
import signal
import time
from itertools import count
from pathlib import Path

from mfshve.vision.decode import decode

POISON = b"kills its decoder"
_calls = count()


def faulty_decode(content, vision, hold: str | None = None, after: int = 0):
    """Dies of POISON. After `after` pictures, waits for as long as `hold`/wait exists."""
    if content.endswith(POISON):
        os.kill(os.getpid(), signal.SIGKILL)
    if hold and next(_calls) >= after:
        Path(hold, f"{os.getppid()}.actor").touch()
        while Path(hold, "wait").exists():
            time.sleep(0.1)
    return decode(content, vision)
