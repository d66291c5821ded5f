"""Small synthetic captures, drawn independently of the simulated eight-ink set."""

import cv2
import numpy as np

SHAPE = (200, 320)
PAIR = ("445", "924")
FIVE = ("450", "550", "650", "800", "940")
TOP, BOTTOM = (0, 0, 320, 100), (0, 100, 320, 100)

# Ink over support, at these wavelengths.
CURVE_NM = (450, 560, 620, 700, 800, 940)
CURVES = {
    "carbon": (0.14, 0.14, 0.14, 0.14, 0.145, 0.15),
    "pencil": (0.68, 0.68, 0.68, 0.68, 0.68, 0.68),
    "iron-gall": (0.22, 0.28, 0.40, 0.62, 0.82, 0.94),
    "blue-black": (0.40, 0.24, 0.24, 0.40, 0.72, 0.92),
    "vanishing": (0.30, 0.42, 0.58, 0.80, 0.97, 1.0),
    "sepia": (0.10, 0.11, 0.12, 0.15, 0.19, 0.25),
    "mixed": (0.12, 0.15, 0.24, 0.42, 0.53, 0.54),
    "red": (0.2, 0.2, 0.85, 0.95, 1.0, 1.0),
    "orange": (0.45, 0.6, 0.82, 0.95, 1.0, 1.0),
    "blue": (0.75, 0.35, 0.2, 0.3, 0.85, 0.95),
    "green": (0.25, 0.6, 0.25, 0.2, 0.25, 0.4),
}


def lines(rows=(40, 85, 140, 185), width=3, text="quod erat scriptum"):
    covered = np.zeros(SHAPE, np.uint8)
    for row in rows:
        cv2.putText(covered, text, (14, row), cv2.FONT_HERSHEY_SIMPLEX, 0.95, 255, width, cv2.LINE_AA)
    return covered / 255


def upper(**options):
    return lines((40, 85), **options)


def lower(**options):
    return lines((140, 185), text="et in altera manu", **options)


def reflectance(nm, writing, blue=0.55, seed=0):
    """`writing` is (ink, coverage) or (ink, coverage, thickness) for each passage."""
    grain = cv2.GaussianBlur(np.random.default_rng(seed).standard_normal(SHAPE), (0, 0), 1.5)
    page = np.interp(nm, (450, 900), (blue, 0.8)) * (1 + 0.1 * grain)
    for ink, covered, *thickness in writing:
        page = page * (1 - covered * (1 - np.interp(nm, CURVE_NM, CURVES[ink]) ** (thickness or [1])[0]))
    return page


def photograph(plane, exposure=1.0, seed=0):
    noise = np.random.default_rng(seed).normal(0, 0.002, plane.shape)
    return np.clip((cv2.GaussianBlur(plane, (0, 0), 0.6) + noise) * exposure * 12_000, 1, 65535).astype(
        np.uint16
    )


def page(*writing, bands=FIVE, change=lambda plane, nm: plane, **support):
    def band(name, seed):
        if name == "VIS":
            return np.dstack([band(str(nm), seed + nm) for nm in (615, 540, 460)])
        nm = 940 if name == "IR" else float(name)
        return photograph(change(reflectance(nm, writing, **support), nm), seed=seed)

    return {name: band(name, seed) for seed, name in enumerate(bands)}


def disc(centre, axes):
    return cv2.ellipse(np.zeros(SHAPE, np.uint8), centre, axes, 0, 0, 360, 1, -1) > 0


def labels(result):
    return [finding.label for finding in result.findings]


def save(bands, folder, name="leaf"):
    folder.mkdir(parents=True, exist_ok=True)
    for band, pixels in bands.items():
        cv2.imwrite(str(folder / f"{name}_{band}nm.png"), pixels)
    return folder
