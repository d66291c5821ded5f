"""One self-contained report, to hand to a curator or a colleague."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from itertools import islice
from typing import BinaryIO

from jinja2 import Environment, PackageLoader, StrictUndefined

from foliolens.exports.html.entries import Entries
from foliolens.exports.html.naming import label_name, last_name, object_name, particulars
from foliolens.exports.html.overview import DESCRIBED_RECORDS, LISTED_RECORDS, overview_of, score_of
from foliolens.findings import percent
from foliolens.groups.view import Groups
from foliolens.output.files import Exported
from foliolens.output.wording import counted
from foliolens.runs.reviewed import reviewed_run
from foliolens.runs.store import Run
from foliolens.runs.summary import summarise

_LIMITS = {
    "listed": LISTED_RECORDS,
    "described": DESCRIBED_RECORDS,
    "troubles": 2_000,
    "groups": 50,
    "members": 50,
}


def _svg_points(points: Iterable[tuple[int, int]]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)


@cache
def _templates() -> Environment:
    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"counted": counted, "label_name": label_name, "percent": percent}
    templates.filters |= {"object_name": object_name, "last_name": last_name, "score_of": score_of}
    templates.filters |= {"particulars": particulars, "points": _svg_points}
    return templates


def write(run: Run, file: BinaryIO) -> Exported:
    analysis, reviewed = run.settings.analysis, reviewed_run(run)
    overview = overview_of(analysis, reviewed)
    entries = Entries(analysis, reviewed.options, overview.rows)
    results = (page.result for page in reviewed.pages())
    troubled = (result for result in results if result.error or (result.warnings and not result.findings))
    template = _templates().get_template("report.html")
    with Groups(run) as groups:
        report = template.generate(
            analysis=analysis,
            words=analysis.words,
            today=date.today(),
            summary=summarise(run),
            own_model=run.settings.model is not None,
            overview=overview,
            groups=groups,
            entries=entries,
            troubled=islice(troubled, _LIMITS["troubles"]),
            limits=_LIMITS,
        )
        file.writelines(piece.encode() for piece in report)
    found = counted(overview.labels.total(), analysis.words.finding)
    return Exported(f"a report on {found}", entries.failures)
