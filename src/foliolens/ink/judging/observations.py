"""What the family model is told about an ink. Its training builds the same from simulated inks."""

from dataclasses import dataclass, fields, replace

import numpy as np

from foliolens.imaging.picture import Mask
from foliolens.ink.channels import BROAD_NM, PARTS, Floats, by_part, spectral_parts
from foliolens.ink.measuring.strokes import ERROR_FLOOR, Strokes
from foliolens.ink.measuring.writing import RoleClues

VISIBLE, INFRARED = slice(PARTS.index("near infrared")), PARTS.index("infrared")


@dataclass(frozen=True)
class Observations:
    """A row for each ink. Columns are the six `PARTS`, or the two lights: visible and infrared."""

    present: Mask
    nm: Floats
    density: Floats
    clipped: Mask
    thickening: Floats
    """The density of the thickest third of the strokes, less that of the thinnest."""
    broad: Mask
    eight_bit: Mask
    roles: Floats
    """The first four `RoleClues`, with NaN for None."""

    @property
    def shows_colour(self) -> bool:
        """Whether the first ink was seen in two parts of the visible or more."""
        return bool(self.present[0, VISIBLE].sum() > 1)

    def repeated(self, density: Floats) -> "Observations":
        """One ink, as if it had each of these rows of densities."""
        rows = (np.repeat(getattr(self, field.name), len(density), axis=0) for field in fields(self))
        return replace(Observations(*rows), density=density)

    def features(self) -> Floats:
        """(inks, features), each of about unit size."""
        density = self.density * self.present
        darkest = np.maximum(density.max(axis=1, keepdims=True), 1e-2)
        thickening = self.thickening * self.present / darkest
        visible_thickening = thickening[:, VISIBLE].sum(axis=1) / self.present[:, VISIBLE].sum(axis=1)
        curve = np.arcsinh(10 * self._filled())
        columns = (
            self.present,
            self.present * np.log(np.maximum(self.nm, 1) / BROAD_NM["visible"]),
            density,
            density / darkest,
            np.log(darkest),
            self.clipped & self.present,
            np.clip([visible_thickening, thickening[:, INFRARED]], -1, 2).T,
            self.broad,
            self.eight_bit,
            np.clip(np.nan_to_num(self.roles), -2, 2),
            np.isnan(self.roles[:, -1:]),
            curve,
            np.tanh(2 * np.diff(curve)),
            np.tanh(curve[:, [INFRARED]] - curve[:, VISIBLE]),
        )
        return np.concatenate(columns, axis=1, dtype=np.float32)

    def _filled(self) -> Floats:
        """The densities, with missing and overexposed parts guessed from the nearest sound ones."""
        places = np.arange(len(PARTS))
        same_light = np.equal.outer(places < VISIBLE.stop, places < VISIBLE.stop)
        nearness = 0.1 ** np.abs(np.subtract.outer(places, places)) * np.where(same_light, 1, 1e-7)
        weights = self.present * np.where(self.clipped, 1e-4, 1)
        guess = (weights * self.density) @ nearness / (weights @ nearness)
        # An overexposed part reads too low, so its guess counts only if higher.
        return np.where(
            self.present, np.where(self.clipped, np.maximum(guess, self.density), self.density), guess
        )


def quality_cues(strokes: Strokes, clues: RoleClues) -> Floats:
    """What shows how far an ink's curve can be trusted. Sizes stop at those that training saw."""
    parts, weights = by_part(strokes.core, strokes.channels), strokes.pixels / strokes.pixels.sum()
    visible = np.mean([parts[name] for name in PARTS[VISIBLE] if name in parts], axis=0)
    changes = np.array([light - weights @ light for light in (visible, parts["infrared"])])
    scatter = np.sqrt(changes**2 @ weights) + ERROR_FLOOR / 2
    darkest, width = max(strokes.typical().max(), ERROR_FLOOR), np.clip(clues.width, 3, 25)
    return np.array(
        [
            np.log(width),
            np.log(min(len(strokes), 150)),
            np.arcsinh(np.clip(clues.blur * width, -6, 6)),
            *np.log(scatter / darkest),
            weights @ changes.prod(axis=0) / scatter.prod(),
            np.log(strokes.errors().mean() / darkest),
        ]
    )


def observe(strokes: Strokes, clues: RoleClues) -> Observations:
    """One ink, which must have a visible channel."""
    channels, parts = strokes.channels, spectral_parts(strokes.channels)

    def in_parts(values: Floats) -> Floats:
        return np.array([[values[parts[name]].mean() if name in parts else 0 for name in PARTS]])

    thirds, members = strokes.by_thickness(), list(parts.values())
    lights = channels[members[0][0]], channels[members[-1][0]]
    lightening = np.nan if clues.lightening is None else clues.lightening
    return Observations(
        present=np.array([[name in parts for name in PARTS]]),
        nm=in_parts(np.array([channel.nm for channel in channels])),
        density=in_parts(strokes.typical()),
        clipped=in_parts(np.array(strokes.clipped)) >= 0.5,
        thickening=in_parts(thirds[-1] - thirds[0]),
        broad=np.array([[channel.broad for channel in lights]]),
        eight_bit=np.array([[channel.eight_bit for channel in lights]]),
        roles=np.array([[clues.stated, clues.shown, clues.mottle, lightening]]),
    )
