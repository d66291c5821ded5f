"""A whole analysis in one file: it finds the dark halves of a picture."""

from dataclasses import dataclass
from types import MappingProxyType

from matplotlib.figure import Figure

from foliolens.analysis import FileFormat, PictureAnalysis
from foliolens.descriptions import Label, Words
from foliolens.findings import Box, Finding, Reading
from foliolens.output.files import Exported
from foliolens.registry import register


@dataclass(frozen=True)
class StainOptions:
    darker_than: float = 128


@dataclass(frozen=True)
class StainEvidence:
    grey: float = 0


@dataclass(frozen=True)
class StainReader:
    options: StainOptions
    model_id = "stains-default@1"

    def analyse(self, subject, ref=None):
        pixels, half = subject.grey().pixels, subject.width // 2
        halves = [Box(x, 0, half, subject.height) for x in (0, half)]
        greys = {box: float(pixels[box.slices].mean()) for box in halves}
        dark = [box for box in halves if greys[box] < self.options.darker_than]
        return Reading(tuple(Finding("stain", 0.9, box, StainEvidence(greys[box])) for box in dark))


class StainMethod:
    def load(self, model, options):
        return StainReader(options)


def write_greys(run, file):
    greys = [finding.evidence.grey for page in run.pages() for finding in page.result.findings]
    file.write(repr(greys).encode())
    return Exported("the greys")


class StainAnalysis(PictureAnalysis):
    name = "stains"
    options_type = StainOptions
    evidence_type = StainEvidence
    words = Words("Stains", "Stains", "stain")
    labels = MappingProxyType({"stain": Label("A dark half.", "#553311")})
    columns = MappingProxyType({"grey": float})
    own_formats = ("greys",)

    def method(self, name):
        return StainMethod()

    def cells(self, finding):
        return {"grey": finding.evidence.grey}

    def own_format(self, name):
        return FileFormat(write_greys)


def draw(result, subject, options):
    figure = Figure()
    figure.add_subplot().imshow(subject.grey().pixels)
    return figure


register("stains", StainAnalysis, lambda: draw)
