"""Criminisi's inpainting written plainly, with every patch searched: the yardstick for the pruned search."""

import cv2
import numpy as np

from foliolens.material.published.spectra import centred_spectrum, grid_means, log_spectrum, saturation

PATCH, RADIUS = 9, 4


def fill_exhaustively(pixels, gaps):
    image = np.pad(pixels, ((RADIUS, RADIUS), (RADIUS, RADIUS), (0, 0))).astype(np.float32)
    known, gaps = np.pad(~gaps, RADIUS), np.pad(gaps, RADIUS)
    is_source = np.lib.stride_tricks.sliding_window_view(known, (PATCH, PATCH)).all(axis=(2, 3))
    original, squares = image.copy(), (image**2).sum(axis=2)
    confidence = known.astype(np.float32)
    while gaps.any():
        trust = cv2.blur(confidence, (PATCH, PATCH), borderType=cv2.BORDER_CONSTANT)
        y, x = _most_urgent(image, known, gaps, trust)
        patch = np.s_[y - RADIUS : y + RADIUS + 1, x - RADIUS : x + RADIUS + 1]
        # The sum of squared differences over the known pixels, less the target's own constant part.
        distances = cv2.matchTemplate(squares, known[patch].astype(np.float32), cv2.TM_CCORR)
        distances -= 2 * cv2.matchTemplate(original, image[patch] * known[patch][..., None], cv2.TM_CCORR)
        top, left = np.unravel_index(np.where(is_source, distances, np.inf).argmin(), distances.shape)
        new = gaps[patch].copy()
        image[patch][new] = original[top : top + PATCH, left : left + PATCH][new]
        confidence[patch][new], known[patch][new], gaps[patch][new] = trust[y, x], True, False
    return image[RADIUS:-RADIUS, RADIUS:-RADIUS].astype(np.uint8)


def _most_urgent(image, known, gaps, trust):
    surface, around = known.astype(np.uint8), np.ones((3, 3), np.uint8)
    ys, xs = np.nonzero(gaps & (cv2.dilate(surface, around) > 0))
    slope_y, slope_x = np.gradient(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)) * cv2.erode(surface, around)
    down, across = np.mgrid[-2:3, -2:3].reshape(2, -1)
    near = ys[:, None] + down, xs[:, None] + across
    steepest = np.hypot(slope_x[near], slope_y[near]).argmax(axis=1)
    at = ys + down[steepest], xs + across[steepest]
    normal_x, normal_y = (cv2.Sobel(surface, cv2.CV_32F, *order)[ys, xs] for order in ((1, 0), (0, 1)))
    flow = np.abs(slope_x[at] * normal_y - slope_y[at] * normal_x) / np.maximum(
        np.hypot(normal_x, normal_y), 1
    )
    best = (trust[ys, xs] * (flow / 255 + 1e-3)).argmax()
    return ys[best], xs[best]


def hidden_strokes(side, seed, share=0.16):
    """Pen-like strokes that cover a share of a square."""
    random, strokes = np.random.default_rng(seed), np.zeros((side, side), np.uint8)
    while strokes.mean() < share:
        start = random.integers(0, side, 2)
        cv2.line(strokes, start.tolist(), (start + random.integers(-30, 31, 2)).tolist(), 1, 8)
    return strokes > 0


def spectrum_errors(filled, truth):
    """Root mean square error of the log spectrum: frequency by frequency, and of its 7x7 grid means."""
    ours, theirs = (log_spectrum(centred_spectrum(saturation(image))) for image in (filled, truth))
    return np.sqrt([np.mean((ours - theirs) ** 2), np.mean(grid_means(ours - theirs, 7) ** 2)])
