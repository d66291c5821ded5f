"""A job whose pages say what the worker should do with them."""

import ctypes
import os
import time
from dataclasses import dataclass

from foliolens.errors import StopError, UnreadableError
from foliolens.findings import Box, Finding, PageResult
from foliolens.runs.jobs import Answer, Pictures
from foliolens.settings import Settings
from foliolens.sources.refs import PageRef
from foliolens.verse.evidence import VerseEvidence


@dataclass(frozen=True)
class ScriptedJob:
    model_id: str = "verse-scripted@1"
    seconds: float = 0.0
    settings: Settings = Settings.of("verse")  # noqa: RUF009
    pictures: Pictures = Pictures()  # noqa: RUF009

    def start(self, for_run=False):
        return self

    def __call__(self, ref, stored=None):
        time.sleep(self.seconds)
        match ref.source.partition("-")[0]:
            case "crash":
                ctypes.string_at(0)
            case "hang":
                ctypes.PyDLL(None).sleep(600)  # Holds the interpreter lock, as a spinning decoder may.
            case "bad":
                raise UnreadableError("the file ends early")
            case "bug":
                raise IndexError("out of range")
            case "blocked":
                raise StopError("come back in an hour")
            case "noisy":
                os.write(1, b"a decoder's chatter")
        finding = Finding("verse", 0.9, Box(1, 2, 3, len(ref.source)), VerseEvidence(lines=4))
        result = PageResult(
            source=ref.source,
            page=ref.page,
            width=50,
            height=50,
            analysis="verse",
            model=self.model_id,
            findings=(finding,),
        )
        return Answer(result)


def pages(*names, **fields):
    return [PageRef(name, f"/pages/{name}", **fields) for name in names]


def numbered(count, kind="page"):
    return pages(*(f"{kind}-{number}" for number in range(count)))
