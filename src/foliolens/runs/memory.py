"""Keeps a worker's memory level: glibc holds on to what the largest page so far needed, unless asked."""

import ctypes
import mmap
import sys
from pathlib import Path

_SLACK_BYTES = 64 << 20
"""About what a newspaper page needs. Giving that back too would cost each page the time to get it again."""
_USAGE = Path("/proc/self/statm")


class Trimmer:
    def __init__(self) -> None:
        on_linux = sys.platform == "linux" and _USAGE.exists()
        self._trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if on_linux else None
        self._level = 0

    def after_page(self) -> None:
        if self._trim and _resident_bytes() > self._level + _SLACK_BYTES:
            self._trim(0)
            self._level = _resident_bytes()


def _resident_bytes() -> int:
    return int(_USAGE.read_bytes().split()[1]) * mmap.PAGESIZE
