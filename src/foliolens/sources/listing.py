"""From what the user names to a stream of page references."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from foliolens.findings import AnalysisName
from foliolens.sources.dates import DateRange
from foliolens.sources.files import Walk, file_pages, suffix_of
from foliolens.sources.folders import LocalFolder, absolute, local_file
from foliolens.sources.refs import PageRef


def list_pages(
    sources: Iterable[str],
    analysis: AnalysisName,
    *,
    wavelengths: Sequence[str] = (),
    dates: tuple[str | None, str | None] = (None, None),
) -> Iterator[PageRef]:
    walk = Walk(DateRange.parse(*dates))
    for source in sources:
        location = absolute(source)
        if os.path.isdir(location):  # noqa: PTH112
            yield from walk.tree(LocalFolder(source, location))
        elif suffix_of(source) == ".zip":
            yield from walk.archive(local_file(source, location))
        else:
            alto = os.path.splitext(location)[0] + ".xml"  # noqa: PTH122
            yield from file_pages(
                replace(local_file(source, location), alto=alto if Path(alto).is_file() else None)
            )
