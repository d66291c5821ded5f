"""A clock that moves only when it is slept on, so that no test depends on the machine's pace."""

from foliolens.errors import StopError
from foliolens.sources.locations import read_bytes
from foliolens.sources.web import pacing


class Clock:
    def __init__(self):
        self.now = 1_000_000.0

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def seconds_waited_for(url):
    """For a worker process, whose clock starts when every other's does. None where the run must stop."""
    pacing.time = clock = Clock()
    try:
        read_bytes(url)
    except StopError:
        return None
    return clock.now - Clock().now
