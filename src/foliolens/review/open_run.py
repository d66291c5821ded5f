"""One run, opened for review. Safe to use from the server's threads."""

import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from foliolens.analysis import ReviewedPage
from foliolens.errors import FoliolensError, UsageError
from foliolens.findings import Box
from foliolens.review.actions import Action, Change, change_for, scaled
from foliolens.review.catalogue import Catalogue
from foliolens.review.filters import Filters
from foliolens.review.pictures import Pictures
from foliolens.review.views import CARD_PIXELS, FindingCard, PageCard, page_card, version_of
from foliolens.runs.decision_file import Image
from foliolens.runs.decisions import DecisionLog
from foliolens.runs.items import review_items
from foliolens.runs.store import Run, StoredPage
from foliolens.settings import Settings

FIRST_SCREEN_CARDS, PREPARING_THREADS = 8, 2


class OutOfDateError(FoliolensError):
    """The browser speaks of a page that the run no longer holds in that form."""


@dataclass(frozen=True)
class PageDetail:
    card: PageCard
    before: int | None
    after: int | None
    """The pages on either side, in the sources' order."""
    not_applied: int
    """Decisions made on other content at this page's location."""
    file_changed: bool


class OpenRun:
    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, threading.RLock()
        with ExitStack() as held:
            self._run, for_lists = held.enter_context(Run(folder)), held.enter_context(Run(folder))
            self._log = held.enter_context(DecisionLog(self._run))
            self.catalogue = Catalogue(for_lists, held.enter_context(DecisionLog(for_lists)))
            self._held = held.pop_all()
        self.analysis = self._run.settings.analysis
        self.pictures = Pictures(self._settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._held.close()

    def _settings(self) -> Settings:
        """Read anew, since a rerun may be made while the app is open."""
        with self._lock:
            self._run.refresh()
            return self._run.settings

    def overview(self) -> dict[str, Any]:
        self._settings()
        return {
            "name": self.folder.resolve().name,
            "folder": str(self.folder),
            "analysis": self.analysis.name,
            "model": self._run.model_id,
            "labels": list(self.analysis.labels),
            "card_pixels": CARD_PIXELS,
        }

    def prepare_first_screen(self) -> None:
        """Works out the decided pages, and starts on the first crops while the browser is still starting."""
        cards = self.catalogue.findings(Filters(limit=FIRST_SCREEN_CARDS))
        for share in range(PREPARING_THREADS):
            threading.Thread(
                target=self._prepare, args=(cards[share::PREPARING_THREADS],), daemon=True
            ).start()

    def _prepare(self, cards: list[FindingCard]) -> None:
        for card in cards:
            for band in self.analysis.card_views:
                with suppress(FoliolensError):  # The card will say why.
                    page, place = self.page(card.page.id), card.place
                    self.pictures.part(page, place.window, card.page.card_sizes[0], band, place.spotlight)

    def page(self, number: int, version: str | None = None) -> StoredPage:
        with self._lock:
            page = self._run.page(number)
        if page is None or version not in (None, version_of(page)):
            raise OutOfDateError("the run has been scanned again since this page was shown; reload to go on")
        return page

    def detail(self, number: int) -> PageDetail:
        with self._lock:
            page = self.page(number)
            decided = self._log.on_page(page)
            before, after = self._run.connection.execute(
                "SELECT (SELECT max(id) FROM pages WHERE id < ?), (SELECT min(id) FROM pages WHERE id > ?)",
                (number, number),
            ).fetchone()
            earlier = self._log.on_image(None if decided.decisions else self._earlier_image(page))
        card = page_card(page, review_items(page.result, decided), decided.checked)
        return PageDetail(card, before, after, len(earlier.decisions), self._run.has_changed(page))

    def _earlier_image(self, page: StoredPage) -> Image | None:
        earlier = self._log.earlier(page)
        return earlier[0] if earlier else None

    def decide(self, number: int, action: Action) -> PageDetail:
        page = self.page(number, action.version)
        if page.result.width is None or page.result.height is None or page.result.error:
            raise UsageError("this page could not be read, so there is nothing on it to decide")
        contents = None
        if action.box:
            action.box = action.box.clipped(page.result.width, page.result.height)
            contents = self.transcription(page, action.box)
        with self._lock:
            if action.verb == "adopt":
                change = self._adoption(page, page.result.width, page.result.height)
            else:
                decided = self._log.on_page(page)
                change = change_for(action, review_items(page.result, decided), decided.checked, contents)
            self._log.save(page, change.decisions, change.checked, change.summary)
            return self.detail(number)

    def _adoption(self, page: StoredPage, width: int, height: int) -> Change:
        image = self._earlier_image(page)
        if image is None or self._log.on_page(page).decisions:
            raise UsageError("this page has no earlier decisions waiting")
        across, down = width / image.width, height / image.height
        earlier = self._log.on_image(image).decisions
        return Change(
            "earlier decisions applied", {k: scaled(earlier[k], across, down) for k in earlier}, False
        )

    def turn(self, back: bool) -> dict[str, Any] | None:
        """Undoes or redoes a step: what it was, and its page if the run still holds that."""
        with self._lock:
            step = self._log.undo() if back else self._log.redo()
            if step is None:
                return None
            numbers = step.page_ids
            return {"summary": step.summary, "detail": self.detail(numbers[-1]) if numbers else None}

    def transcription(self, page: StoredPage, box: Box) -> Any:
        """The evidence in a person's own box; None where there is none to be had."""
        settings = self._settings()
        reviewed = ReviewedPage(page.ref, page.result, partial(settings.open, page.ref))
        return self.analysis.read_box(reviewed, box, settings.options)
