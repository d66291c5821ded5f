"""What the gallery is asked to show, as SQL with the user's words kept apart as values."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from foliolens.review.search import Condition, holding_words
from foliolens.runs.items import State

Date = Annotated[str, StringConstraints(pattern=r"^(\d{4}(-\d\d){0,2})?$")]
Words = Annotated[str, StringConstraints(max_length=500, strip_whitespace=True)]
RowId = Annotated[int, Field(ge=0, lt=2**63)]

MOST_CARDS = 200


class Filters(BaseModel):
    label: str = ""
    state: State | Literal["", "kept"] = ""
    lowest: float = Field(default=0, ge=0, le=100)
    highest: float = Field(default=100, ge=0, le=100)
    """Of the whole percentages that the cards show. A card that shows none is then left out."""
    words: Words = ""
    title: str = ""
    file: Words = ""
    since: Date = ""
    until: Date = ""
    show: Literal["", "found", "empty", "failed", "warned", "checked", "unchecked"] = ""
    """Which pages, in the list of pages."""
    sort: Literal["score", "doubt", "page"] = "score"
    after: tuple[str, RowId, RowId] | None = None
    """The `cursor` of the last card that the browser has. Unlike an offset, it outlasts decisions."""
    limit: int = Field(default=48, ge=1, le=MOST_CARDS)

    def on_pages(self, title_is_whole: bool) -> list[Condition]:
        conditions: list[Condition] = []
        if title_is_whole:
            conditions.append(("title = ?", [self.title]))
        elif self.title:
            conditions += holding_words("searchable(title)", self.title)
        if self.file:
            shelfmark = "coalesce(json_extract(ref, '$.record.shelfmark'), '')"
            conditions.append((f"has_parts(?, shown_path(source) || ' ' || {shelfmark})", [self.file]))
        if self.since or self.until:
            conditions.append(("date GLOB '[0-9][0-9][0-9][0-9]*'", []))
        # A page dated only by its year falls in any range that touches that year.
        if self.since:
            conditions.append(("date >= substr(?, 1, length(date))", [self.since]))
        if self.until:
            conditions.append(("substr(date, 1, ?) <= ?", [len(self.until), self.until]))
        return conditions

    def on_score_and_text(self) -> list[Condition]:
        conditions: list[Condition] = []
        if (self.lowest, self.highest) != (0, 100):
            percent = "CAST(score * 100 + 0.5 AS INTEGER)"
            conditions.append((f"scored AND {percent} BETWEEN ? AND ?", [self.lowest, self.highest]))
        if self.words:
            conditions += holding_words("text", self.words)
        return conditions

    def on_label_and_state(self) -> list[Condition]:
        conditions: list[Condition] = [("label = ?", [self.label])] if self.label else []
        if self.state == "kept":
            conditions.append(("state IN ('accepted', 'relabelled', 'adjusted', 'drawn')", []))
        elif self.state:
            conditions.append(("state = ?", [self.state]))
        return conditions


def all_of(conditions: list[Condition]) -> Condition:
    sql = " AND ".join(f"({sql})" for sql, _ in conditions) or "1"
    return sql, [value for _, values in conditions for value in values]
