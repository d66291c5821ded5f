"""A user's own inks: references, their file, and their resampling to a capture's bands."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import compress

import numpy as np

from foliolens.errors import UnreadableError
from foliolens.ink.channels import POOLED_NM, Channel, Floats, reflectance_channels
from foliolens.ink.measuring.strokes import Strokes
from foliolens.ink.optics import SMOOTH_NM
from foliolens.learning.models import Model


@dataclass(frozen=True)
class Origin:
    label: str
    group: str
    digest: str = ""
    """Of the files, so that `evaluate` can keep a capture from being matched with itself."""


@dataclass(frozen=True)
class Reference:
    """One labelled capture or spectrum."""

    origin: Origin
    wavelengths_nm: Floats
    """Ascending."""
    densities: Floats
    """A row for each of a few thicknesses."""
    against_support: bool

    @staticmethod
    def of(origin: Origin, strokes: Strokes) -> "Reference":
        used = sorted(reflectance_channels(strokes.channels), key=lambda index: strokes.channels[index].nm)
        if not used:
            raise UnreadableError("it has no visible or infrared band")
        nm = np.array([strokes.channels[index].nm for index in used])
        return Reference(origin, nm, strokes.by_thickness()[:, used], strokes.against_support)

    def lacks(self, channels: Sequence[Channel]) -> list[Channel]:
        """The channels that are neither near one of its bands nor between two close ones."""
        nm = np.array([channel.nm for channel in channels])
        held = np.concatenate([[-np.inf], self.wavelengths_nm, [np.inf]])
        place = held.searchsorted(nm)
        below, above = nm - held[place - 1], held[place] - nm
        covered = (below + above <= SMOOTH_NM) | (np.minimum(below, above) <= POOLED_NM)
        return list(compress(channels, ~covered))

    def resampled(self, channels: Sequence[Channel]) -> Floats:
        """Densities at those channels. A broad one averages the light of the narrow bands within it."""
        columns = []
        for channel in channels:
            inside = np.abs(self.wavelengths_nm - channel.nm) <= POOLED_NM
            if channel.broad and inside.sum() > 1:
                columns.append(-np.log(np.exp(-self.densities[:, inside]).mean(axis=1)))
            else:
                columns.append([np.interp(channel.nm, self.wavelengths_nm, row) for row in self.densities])
        return np.transpose(columns)


def covering(
    references: Sequence[Reference], channels: Sequence[Channel], against_support: bool
) -> list[Reference]:
    """The references that can be held against a capture; every ink of the library must have one."""
    alike = [reference for reference in references if reference.against_support == against_support]
    # References mostly share their bands.
    by_bands = {reference.wavelengths_nm.tobytes(): reference for reference in alike}
    sufficient = {bands for bands, reference in by_bands.items() if not reference.lacks(channels)}
    usable = [reference for reference in alike if reference.wavelengths_nm.tobytes() in sufficient]
    for label in sorted({r.origin.label for r in references} - {r.origin.label for r in usable}):
        own = [reference for reference in alike if reference.origin.label == label]
        if not own:
            raise UnreadableError(
                f"the library cannot be used: of its {label!r} and this capture, one has its support erased"
            )
        nearest = min(own, key=lambda reference: len(reference.lacks(channels)))
        lacking, held = nearest.lacks(channels), nearest.wavelengths_nm
        raise UnreadableError(
            f"the library's bands do not cover the capture's: {label!r} has {len(held)} from {held[0]:.0f} "
            f"to {held[-1]:.0f} nm, and nothing near {lacking[0].name}"
            + f" and {len(lacking) - 1} more" * (len(lacking) > 1)
            + "; train it on references with these bands, or leave them out of the capture"
        )
    return usable


def library_model(references: Sequence[Reference]) -> Model:
    described = [
        {**asdict(r.origin), "shape": list(r.densities.shape), "against_support": r.against_support}
        for r in references
    ]
    arrays = {
        "wavelengths_nm": np.concatenate([reference.wavelengths_nm for reference in references]),
        "densities": np.concatenate([reference.densities.ravel() for reference in references]),
    }
    labels = sorted({reference.origin.label for reference in references})
    return Model("ink", "default", {"labels": labels, "references": described}, arrays)


def references_in(model: Model) -> list[Reference]:
    described = model.metadata["references"]
    shapes = np.array([entry["shape"] for entry in described])
    wavelengths = np.split(model.arrays["wavelengths_nm"], np.cumsum(shapes[:, 1])[:-1])
    densities = np.split(model.arrays["densities"], np.cumsum(shapes.prod(axis=1))[:-1])
    return [
        Reference(
            Origin(entry["label"], entry["group"], entry["digest"]),
            nm,
            density.reshape(entry["shape"]),
            entry["against_support"],
        )
        for entry, nm, density in zip(described, wavelengths, densities, strict=True)
    ]
