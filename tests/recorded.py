"""Makes a run from results that a test gives, with no worker."""

from foliolens.runs.identity import content_of
from foliolens.runs.jobs import Answer
from foliolens.runs.recorder import Recorder
from foliolens.settings import Settings


def record_run(folder, pages, analysis="verse", model=None, redo=False, finish=True, **options):
    """`pages` are pairs of a reference and its result. Files with the same bytes and record are one page."""
    pages, settings = list(pages), Settings.of(analysis, **options)
    with Recorder(folder, settings, model or pages[0][1].model, redo=redo) as recorder:
        for ref, result in pages:
            if listing := recorder.planner.look_up(ref):
                tasks = recorder.plan([listing._replace(content=content_of(ref))])
                tasks += recorder.plan_postponed(1) or []
                recorder.save((task, Answer(result)) for task in tasks)
        if finish:
            recorder.finish()
    return folder
