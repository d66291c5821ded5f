"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from foliolens.findings import Box, MethodName

# Each command's own help explains its arguments: Typer's list of them would show their Python types.
SourcesArgument = Annotated[list[str], Argument(metavar="SOURCE", hidden=True)]
CapturesArgument = Annotated[list[str] | None, Argument(metavar="CAPTURE", hidden=True)]
RunArgument = Annotated[Path, Argument(metavar="RUN", hidden=True)]

MethodFlag = Annotated[
    MethodName | None, Option(help="`published` is the paper's method; `default` is our best.")
]
ModelFlag = Annotated[Path | None, Option(metavar="FILE", help="A model from `foliolens train`.")]
JsonFlag = Annotated[bool, Option("--json", help="Print JSON Lines; messages go to stderr.")]
FiguresFlag = Annotated[
    Path | None, Option(metavar="DIR", help="Save a picture of each page's evidence here.")
]
RunFlag = Annotated[
    Path | None, Option(metavar="DIR", help="Keep the results here. The same command resumes.")
]
JobsFlag = Annotated[int | None, Option(metavar="N", help="Worker processes.  [default: one for each core]")]
ClusterFlag = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask scheduler's cluster.")]
TimeoutFlag = Annotated[float, Option(metavar="SECONDS", help="Give up on a page after this long.")]
RedoFlag = Annotated[
    bool, Option("--redo", help="Read these pages again, as with a new model. Review decisions are kept.")
]
PaceFlag = Annotated[
    float,
    Option(metavar="SECONDS", show_default=False, help="Leave this long between requests to one server."),
]
ListSkippedFlag = Annotated[bool, Option("--list-skipped", help="Name each file that is skipped, and why.")]
KeepGoingFlag = Annotated[bool, Option("--keep-going", help="Go on even when nearly every page fails.")]
OverwriteFlag = Annotated[bool, Option("--overwrite", help="Replace files that exist.")]
BandFlag = Annotated[
    list[str] | None, Option(metavar="NM=FILE", help="A band of one capture: 924=FILE, VIS=FILE or IR=FILE.")
]
WhiteFlag = Annotated[Path | None, Option(metavar="CAPTURE", help="A capture of a white reference.")]
DarkFlag = Annotated[Path | None, Option(metavar="CAPTURE", help="A capture with the light off.")]
MaskFlag = Annotated[Path | None, Option(metavar="FILE", help="Your own ink mask: black on white.")]
WavelengthsFlag = Annotated[
    str | None,
    Option(metavar="LIST", help="The bands, where the files do not say: 445,924 or VIS,IR or 400:720:10."),
]
ThresholdFlag = Annotated[
    float | None,
    Option(min=0, max=1, metavar="SCORE", help="Lowest score to count as verse; lower finds more."),
]

# The papers' own settings.
BlurFlag = Annotated[int | None, Option(metavar="3|5|7", help="Published verse: side of the blur.")]
ConsolidationFlag = Annotated[
    bool | None, Option(help="Published verse: fill rows solid.", show_default=False)
]
ClassifierFlag = Annotated[Literal["mlp", "tree"] | None, Option(help="Published verse: the classifier.")]
FeatureVectorFlag = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Published material: grid-mean, grid-deviation, ring-mean, ring-deviation or phase-bins.",
    ),
]
GridFlag = Annotated[
    int | None, Option(metavar="N", help="Published material: cells along the spectrum's side.")
]
SampleSizeFlag = Annotated[int | None, Option(metavar="PIXELS", help="Published material: side of a sample.")]
SampleCountFlag = Annotated[
    int | None, Option(metavar="N", help="Published material: samples to a fragment.")
]


def parse_box(text: str) -> Box:
    try:
        box = Box(*map(int, text.strip("[]() ").replace(",", " ").split()))
    except (TypeError, ValueError):
        raise BadParameter(f"a region is x,y,w,h in whole pixels, not {text!r}") from None
    if min(box.x, box.y) < 0 or min(box.w, box.h) < 1:
        raise BadParameter(f"the region {text!r} needs a corner at or after 0,0 and a size above 0")
    return box


def prepare_figure(path: Path, flag: str, overwrite: bool) -> None:
    """Fails now rather than after the work."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise BadParameter(f"{flag} takes a file name that ends in .png, .svg or .pdf")
    if path.exists() and not overwrite:
        raise BadParameter(f"{path} exists; choose another name, or add --overwrite")
    path.parent.mkdir(parents=True, exist_ok=True)
