"""What a report shows of each fragment beside its picture: the surface close up, and any laid lines."""

from collections.abc import Iterator

from foliolens.descriptions import Exhibit
from foliolens.findings import Finding
from foliolens.imaging.picture import Picture
from foliolens.imaging.resizing import crop_within
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.exports.cutouts import inside_outline
from foliolens.material.measuring.display import enhanced_patch
from foliolens.material.measuring.patches import PATCH
from foliolens.material.sampling import TILE, WIDE, Sampler


def exhibits_of(finding: Finding[MaterialEvidence], picture: Picture) -> Iterator[Exhibit]:
    """None for a fragment whose surface was not read."""
    evidence = finding.evidence
    if boxes := sorted((sample.box for sample in evidence.samples), key=lambda box: box.area):
        middling = boxes[(len(boxes) - 1) // 2]
        yield Exhibit("The surface, close up", crop_within(picture, middling, WIDE * TILE, WIDE * TILE))
    if laid := evidence.laid_lines:
        scale = min(PATCH / max(laid.patch.w, laid.patch.h), 1.0)
        sampler = Sampler(picture.grey(scale), inside_outline(finding), scale)
        yield Exhibit("Laid lines, with the contrast raised and ink hidden", enhanced_patch(sampler, laid))
