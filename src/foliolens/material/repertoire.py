"""Keeps a user's model from answering on a support that it was not taught.

A few dozen photographs cannot show what every other material looks like, but the shipped classifier can.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from foliolens.material.classifier import Classifier
from foliolens.material.description import Description

OTHER_THINGS = "something that is no writing support"
DOUBTFUL_THINGS = "something that may be no writing support"
LEAST_SHARE = 0.2
"""Of one class's pieces. A support that fewer of them seem to be is the shipped classifier's own mistake."""
LEAST_CHANCE = 0.7
"""That a piece is of a support that was not taught, from which it gets no answer."""


@dataclass(frozen=True)
class Repertoire:
    shipped: Classifier
    supports: frozenset[str]
    """What the shipped classifier took the training pieces for: its labels, or one of the kinds of things."""

    def untaught(self, description: Description) -> str | None:
        """What the piece looks like, if that is none of the supports."""
        chances = _chances(self.shipped, description)
        untaught = {support: chance for support, chance in chances.items() if support not in self.supports}
        return max(untaught, key=untaught.__getitem__) if sum(untaught.values()) >= LEAST_CHANCE else None


def repertoire_of(shipped: Classifier, pieces: Iterable[tuple[str, Description]]) -> Repertoire:
    """From each training piece's label and description. A class that bears a support's name teaches it."""
    classes = defaultdict[str, list[dict[str, float]]](list)
    for label, description in pieces:
        classes[label].append(_chances(shipped, description))
    taught = (classes.keys() & shipped.labels).union(*map(_supports_of, classes.values()))
    return Repertoire(shipped, frozenset(taught))


def _supports_of(pieces: Sequence[dict[str, float]]) -> set[str]:
    """A class's commonest, and others that enough of its pieces clearly are. A doubt teaches nothing."""
    likeliest = Counter(max(chances, key=chances.__getitem__) for chances in pieces)
    clear = Counter(name for chances in pieces for name, chance in chances.items() if chance >= LEAST_CHANCE)
    others = {support for support, count in clear.items() if count >= LEAST_SHARE * len(pieces)}
    return others | {likeliest.most_common(1)[0][0]}


def _chances(shipped: Classifier, description: Description) -> dict[str, float]:
    if shipped.is_no_support(description):
        return {OTHER_THINGS if shipped.is_clearly_other(description) else DOUBTFUL_THINGS: 1.0}
    return dict(zip(shipped.labels, shipped.chances(description).tolist(), strict=True))
