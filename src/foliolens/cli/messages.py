"""Messages for people, which go to stderr."""

import re
import sys
from typing import NoReturn

SOME_FAILED, NOTHING_USABLE, INTERRUPTED = 1, 2, 130
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def as_text(words: str) -> str:
    """File names and OCR may hold codes that a terminal would obey."""
    return _CONTROLS.sub(lambda code: repr(code[0])[1:-1], words)


def say(message: str) -> None:
    print(as_text(message), file=sys.stderr, flush=True)


def fail(message: str, status: int = NOTHING_USABLE) -> NoReturn:
    say(f"foliolens: {message}")
    sys.exit(status)
