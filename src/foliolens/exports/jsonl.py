"""Every page, failed ones too, as `--json` prints it."""

from typing import BinaryIO

from foliolens.exports.table import NOTICE
from foliolens.jsonlines import to_json
from foliolens.output.files import Exported
from foliolens.output.wording import counted
from foliolens.runs.reviewed import reviewed_pages
from foliolens.runs.store import Run


def write(run: Run, file: BinaryIO) -> Exported:
    pages, notice = 0, " ".join(run.notices())
    for page in reviewed_pages(run):
        file.write(to_json(vars(page.result) | {NOTICE: notice} if notice else page.result) + b"\n")
        pages += 1
    return Exported(counted(pages, "page"))
