"""One run, opened for review. Safe to use from the server's threads."""

import threading
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from foliolens.analysis import ReviewedPage
from foliolens.errors import FoliolensError, UnreadableError, UsageError
from foliolens.findings import Box
from foliolens.review.actions import Action, Change, change_for, scaled
from foliolens.review.catalogue import Catalogue
from foliolens.review.descriptions import describe
from foliolens.review.filters import Filters
from foliolens.review.pictures import Pictures
from foliolens.review.views import CARD_PIXELS, FindingCard, PageCard, page_card, revision_of, version_of
from foliolens.runs.decisions import ConflictError, DecisionLog, PageDecisions
from foliolens.runs.items import review_items
from foliolens.runs.store import Run, StoredPage

if TYPE_CHECKING:
    from foliolens.review.group_review import GroupReview

FIRST_SCREEN_CARDS, PREPARING_THREADS = 8, 2


@dataclass(frozen=True)
class PageDetail:
    card: PageCard
    before: int | None
    after: int | None
    """The pages on either side."""
    not_applied: int
    """Decisions made on another image in this page's place."""
    file_changed: bool
    labels: list[str]


class OpenRun:
    def __init__(self, folder: Path, dropped: bool = False) -> None:
        """`dropped` says that the run was made on the start page, by someone with no command line."""
        self._dropped, self._lock = dropped, threading.RLock()
        with ExitStack() as held:
            self._run, for_lists = held.enter_context(Run(folder)), held.enter_context(Run(folder))
            self._log = held.enter_context(DecisionLog(self._run))
            self.catalogue = Catalogue(for_lists, held.enter_context(DecisionLog(for_lists)))
            self._inherited_step = self._log.latest_step()
            self._held = held.pop_all()
        self.folder = self._run.folder.resolve()
        self.analysis = self._run.settings.analysis
        self.pictures = Pictures(self._run)
        self._groups: GroupReview | None = None
        self._labels: dict[str, None] = dict.fromkeys(self.analysis.labels)
        self._labels_read_at: object = None
        self._steps_by_tab: Counter[str] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._held.close()

    def groups(self) -> "GroupReview":
        from foliolens.groups.view import Groups
        from foliolens.review.group_review import GroupReview

        with self._lock:
            if self._groups is None:
                run = self._held.enter_context(Run(self.folder))
                self._groups = GroupReview(run, self._held.enter_context(Groups(run)), self._card_of)
            return self._groups

    # Looking

    def overview(self, tab: str) -> dict[str, Any]:
        with self._lock:
            self._run.refresh()
            return {
                "name": self.folder.name,
                "folder": str(self.folder),
                "identity": self._run.identity,
                "dropped": self._dropped,
                "analysis": describe(self.analysis),
                "model": self._run.model_id,
                "card_pixels": CARD_PIXELS,
                "status": self.status(tab),
            }

    def status(self, tab: str) -> dict[str, Any]:
        """Cheap, as every tab keeps asking. The last two change when a scan or another tab writes."""
        with self._lock:
            [(results,)] = self._run.connection.execute("PRAGMA data_version")
            return {
                "scan": self._run.scan_state(),
                "notices": self._run.notices(),
                "labels": self.labels(),
                "results": results,
                "decisions": (
                    self._steps_by_tab.total() - self._steps_by_tab[tab],
                    self._log.outside_changes(),
                ),
            }

    def labels(self) -> list[str]:
        """The analysis's, then people's own in the order of first use, so that number keys never change."""
        with self._lock:
            if (edition := self._log.outside_changes()) != self._labels_read_at:
                self._labels |= dict.fromkeys(self._log.labels())
                self._labels_read_at = edition
            return list(self._labels)

    def prepare_first_screen(self) -> None:
        """Works out the decided pages, and starts on the first crops while the browser is still starting."""
        cards = self.catalogue.findings(Filters(limit=FIRST_SCREEN_CARDS))
        work = [(self.page(card.page.id), card) for card in cards]
        for share in range(PREPARING_THREADS):
            threading.Thread(
                target=self._prepare, args=(work[share::PREPARING_THREADS],), daemon=True
            ).start()

    def _prepare(self, work: list[tuple[StoredPage, FindingCard]]) -> None:
        for page, card in work:
            for view in self.analysis.card_views:
                with suppress(FoliolensError):  # The card will say why.
                    self.pictures.part(
                        page, card.place.window, card.page.card_sizes[0], view, card.place.spotlight
                    )

    def page(self, number: int, version: str | None = None) -> StoredPage:
        with self._lock:
            page = self._run.page(number)
        if page is None:
            raise ConflictError("the run no longer has this page")
        if version not in (None, version_of(page)):
            raise ConflictError("this page has been scanned again since it was shown")
        return page

    def _card_of(self, number: int) -> PageCard:
        with self._lock:
            page = self.page(number)
            return page_card(page, self._log.on_page(page), self.folder)

    def detail(self, number: int) -> PageDetail:
        with self._lock:
            page = self.page(number)
            decided, neighbours = self._log.on_page(page), self._run.neighbours(page)
            earlier = None if decided.decisions else self._log.earlier(page)
        return PageDetail(
            page_card(page, decided, self.folder),
            *neighbours,
            not_applied=len(earlier[1].decisions) if earlier else 0,
            file_changed=self._run.has_changed(page),
            labels=self.labels(),
        )

    # Deciding

    def decide(self, number: int, action: Action) -> PageDetail:
        """Saves one step. Raises ConflictError unless the page is as the user saw it."""
        page = self.page(number, action.version)
        if page.result.width is None or page.result.height is None or page.result.error:
            raise UsageError("this page could not be read, so there is nothing on it to decide")
        contents = None
        if action.box:
            action.box = action.box.clipped(page.result.width, page.result.height)
            contents = self._read_box(page, action.box) if action.box.area else None
        with self._lock:
            with self._log.writing():
                decided = self._log.on_page(page)
                self._check_revision(page, decided, action)
                if action.verb == "adopt":
                    change = self._adoption(page, page.result.width, page.result.height)
                else:
                    change = change_for(action, review_items(page.result, decided), decided.checked, contents)
                self._log.save(
                    page, change.decisions, change.checked, change.summary, action.tab, self._inherited_step
                )
            self._steps_by_tab[action.tab] += 1
            if action.label and action.label not in self._labels:
                self._labels_read_at = None
            return self.detail(number)

    def _check_revision(self, page: StoredPage, decided: PageDecisions, action: Action) -> None:
        card = page_card(page, decided, self.folder)
        now = {"": card.revision} | {place.key: place.revision for place in card.places}
        if action.key in now and action.revision not in (None, now[action.key]):
            what = self.analysis.words.finding if action.key else "page"
            raise ConflictError(f"this {what} has been changed in another tab, and is now shown as it stands")

    def _adoption(self, page: StoredPage, width: int, height: int) -> Change:
        earlier = self._log.earlier(page)
        if earlier is None or self._log.on_page(page).decisions:
            raise UsageError("this page has no earlier decisions waiting")
        image, made = earlier
        across, down = width / image.width, height / image.height
        fitted = {key: scaled(decision, across, down) for key, decision in made.decisions.items()}
        return Change("earlier decisions applied", {**fitted}, False)

    def turn(self, back: bool, tab: str) -> dict[str, Any] | None:
        """Undoes or redoes a step. Gives what it was, its page if the run holds that, and what changed."""
        with self._lock:
            step = (self._log.undo if back else self._log.redo)(tab, self._inherited_step)
            self._steps_by_tab[tab] += 1
            if step is None or not step.page_ids:
                return step and {"summary": step.summary, "detail": None}
            detail = self.detail(step.page_ids[-1])
            items = review_items(self.page(step.page_ids[-1]).result, step.before)
        self.catalogue.forget(detail.card.page.id)
        before = {item.key: revision_of(item) for item in items}
        after = {place.key: place.revision for place in detail.card.places}
        changed = [key for key in before | after if before.get(key) != after.get(key)]
        return {"summary": step.summary, "detail": detail, "keys": changed}

    def _read_box(self, page: StoredPage, box: Box) -> Any:
        """The evidence in a person's own box. With the image out of reach, the box is kept without any."""
        with suppress(UnreadableError):
            reviewed = ReviewedPage(self._run.located(page), page.result, partial(self._run.open, page))
            return self.analysis.read_box(reviewed, box, self._run.settings_of(page).options)
        return None
