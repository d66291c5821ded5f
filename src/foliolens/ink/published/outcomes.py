"""Successful, screening and unsuccessful results, counted as in the paper's Figures 9 to 11."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from foliolens.imaging.light import Light
from foliolens.ink.evidence import BandVerdict
from foliolens.ink.published.bayes import deciding_light, rank_inks
from foliolens.ink.published.mixtures import Library, Reference
from foliolens.ink.published.thickest import LIGHTS
from foliolens.learning.metrics import Estimate, proportion
from foliolens.learning.reports import Cell, Table

SCREENING_RANKS = 3

Outcome = Literal["successful", "screening", "unsuccessful"]


@dataclass(frozen=True)
class Trial:
    ink: str
    verdicts: Mapping[Light, BandVerdict]

    def outcome(self, light: Light | None = None) -> Outcome:
        """In one light, or in the one that gives the label. No verdict is unsuccessful."""
        verdict = self.verdicts.get(light or deciding_light(self.verdicts))
        ranked = [candidate.label for candidate in verdict.ranking] if verdict else []
        if ranked[:1] == [self.ink]:
            return "successful"
        return "screening" if self.ink in ranked[:SCREENING_RANKS] else "unsuccessful"


def try_image(library: Library, image: Reference, priors: Mapping[str, float] | None = None) -> Trial:
    shared = [light for light in library if light in image.levels]
    return Trial(
        image.ink, {light: rank_inks(library[light], light, image.levels[light], priors) for light in shared}
    )


def headline(trials: Sequence[Trial]) -> dict[str, Estimate]:
    """By each capture's label: right, wrong, or no answer."""
    right = sum(trial.outcome() == "successful" for trial in trials)
    unanswered = sum(not trial.verdicts for trial in trials)
    counts = {"right": right, "undetermined": unanswered, "wrong": len(trials) - right - unanswered}
    return {name: proportion(count, len(trials)) for name, count in counts.items()}


def outcome_tables(title: str, trials: Sequence[Trial]) -> list[Table]:
    """One for each light. Strong and weak divide the successful results."""
    columns = ("ink", "successful", "screening", "unsuccessful", "strong", "weak", "top 1", "top 3")
    tables = []
    for light in LIGHTS:
        seen = [trial for trial in trials if light in trial.verdicts]
        inks = sorted({trial.ink for trial in seen})
        rows = [_row(ink, [trial for trial in seen if trial.ink == ink], light) for ink in inks]
        if rows:
            tables.append(Table(f"{title}, {light}", columns, [*rows, _row("all", seen, light)]))
    return tables


def _row(name: str, trials: Sequence[Trial], light: Light) -> list[Cell]:
    successes = [trial for trial in trials if trial.outcome(light) == "successful"]
    first, count = len(successes), len(trials)
    screening = sum(trial.outcome(light) == "screening" for trial in trials)
    strong = sum(trial.verdicts[light].strong for trial in successes)
    shares = proportion(first, count), proportion(first + screening, count)
    return [name, first, screening, count - first - screening, strong, first - strong, *shares]
