"""One self-contained report, to hand to a curator or a colleague."""

from datetime import date
from itertools import islice
from typing import BinaryIO

from jinja2 import Environment, PackageLoader, StrictUndefined

from foliolens.exports.html.entries import DESCRIBED_RECORDS, Entries
from foliolens.exports.html.naming import file_name, label_name, object_name
from foliolens.exports.html.overview import LISTED_RECORDS, overview_of, score_of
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


def write(run: Run, file: BinaryIO) -> Exported:
    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"counted": counted, "label_name": label_name, "percent": percent}
    templates.filters |= {"object_name": object_name, "file_name": file_name, "score_of": score_of}
    analysis, reviewed = run.settings.analysis, reviewed_run(run)
    overview, entries = overview_of(analysis, reviewed), Entries(analysis, reviewed)
    results = (page.result for page in reviewed.pages())
    troubled = (result for result in results if result.error or (result.warnings and not result.findings))
    with Groups(run) as groups:
        report = templates.get_template("report.html").generate(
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
