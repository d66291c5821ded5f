"""Results as Python callers get them: able to draw themselves, and to become a table."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from io import BytesIO
from typing import TYPE_CHECKING, Any

import msgspec

from foliolens.errors import FoliolensError, UsageError
from foliolens.exports.rows import COMMON_COLUMNS, finding_rows
from foliolens.findings import Evidence, PageResult
from foliolens.jsonlines import to_json
from foliolens.registry import draw

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Result(PageResult[Evidence]):
    """A `PageResult` that can find its page again. A notebook shows it as a picture."""

    _reopen: Callable[[], Any]
    _options: Any

    @staticmethod
    def of(result: PageResult[Any], reopen: Callable[[], Any], options: Any) -> Result[Any]:
        shown: Result[Any] = Result(**vars(result))
        vars(shown).update(_reopen=reopen, _options=options)
        return shown

    def to_json(self) -> str:
        """The line that `--json` prints."""
        return to_json(self).decode()

    def to_dict(self) -> dict[str, Any]:
        return msgspec.json.decode(to_json(self), type=dict[str, Any])

    def figure(self) -> Figure:
        """The findings and their evidence on the page."""
        if self.error:
            raise UsageError(f"{self.source} has no figure: {self.error}")
        return draw(self, self._reopen(), self._options)

    def _repr_png_(self) -> bytes | None:
        picture = BytesIO()
        try:
            self.figure().savefig(picture, format="png")
        except FoliolensError:
            return None
        return picture.getvalue()


def to_dataframe(results: PageResult[Any] | Iterable[PageResult[Any]]) -> DataFrame:
    """A row for each finding, and one for each page that failed or whose only news is a warning."""
    try:
        import pandas
    except ImportError as error:
        raise UsageError("a DataFrame needs pandas: install foliolens with its `tables` extra") from error
    rows = [
        row
        for result in ([results] if isinstance(results, PageResult) else results)
        for row in finding_rows(result)
    ]
    return pandas.DataFrame(rows, columns=None if rows else list(COMMON_COLUMNS))
