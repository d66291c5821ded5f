"""An ink's evidence in plain words."""

from foliolens.findings import Finding, percent
from foliolens.ink.evidence import InkEvidence


def named(finding: Finding[InkEvidence]) -> str:
    """Its label, with the colour of a coloured ink: `coloured (red)`."""
    colour = finding.evidence.colour if finding.label == "coloured" else None
    return f"{finding.label} ({colour})" if colour else finding.label


def colour_in_words(evidence: InkEvidence) -> str | None:
    """A paint's colour, or that the bands could show none; None for a black or brown ink."""
    unseen = evidence.families and all(one.label != "coloured" for one in evidence.families)
    return "not seen in one grey band, so a paint is not ruled out" if unseen else evidence.colour


def probabilities_in_words(evidence: InkEvidence) -> str:
    """The three likeliest of a library's inks, or else of the families."""
    likely = [one for one in evidence.ranking or evidence.families if one.posterior >= 0.005][:3]
    return ", ".join(f"{one.label} {percent(one.posterior)}" for one in likely)


def curve_in_words(evidence: InkEvidence) -> str:
    """What the opacity curve shows, from its own figures and whatever the label; empty with no curve."""
    ratio = evidence.infrared_ratio
    if ratio is None:
        ends = dict.fromkeys(evidence.opacity[:1] + evidence.opacity[-1:])
        return ", ".join(f"opacity {max(point.opacity, 0):.2f} at {point.band}" for point in ends)
    visible, infrared = ratio.visible_band or "the visible", ratio.infrared_band or "the infrared"
    if ratio.value > 1:
        return f"stands out more at {infrared} than at {visible}"
    return f"keeps {max(ratio.value, 0):.0%} of its density from {visible} to {infrared}"
