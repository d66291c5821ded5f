"""Makes a run from results that a test gives, with no worker."""

from foliolens.runs.recorder import Recorder
from foliolens.settings import Settings


def record_run(folder, pages, analysis="verse", model=None, redo=False, **options):
    """`pages` are pairs of a reference and its result. Files with the same bytes and record are one page."""
    pages = list(pages)
    with Recorder(
        folder, Settings.of(analysis, **options), model or pages[0][1].model, redo=redo
    ) as recorder:
        tasks = zip(list(recorder.plan(ref for ref, _ in pages)), pages, strict=True)
        recorder.save((task, result) for task, (_, result) in tasks if task)
    return folder
