"""The paper's way to find fragments (Reynolds et al., section II-B)."""

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Picture
from foliolens.material.fragments.fragment import Fragment


def find_fragments_by_kmeans(picture: Picture) -> list[Fragment]:
    scale = min(1.0, 400 / max(picture.width, picture.height))
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    whole = [Fragment.filling(Box(0, 0, picture.width, picture.height))]
    if min(size) < 16:
        return whole
    small = cv2.resize(picture.colour(scale).pixels, size, interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(cv2.medianBlur(small, 5), cv2.COLOR_RGB2Lab).astype(np.float32) * np.float32(
        [0.5, 2, 2]
    )
    cv2.setRNGSeed(0)
    _, labels, centres = cv2.kmeans(lab.reshape(-1, 3), 2, None, (3, 10, 1.0), 1, cv2.KMEANS_PP_CENTERS)
    labels = labels.reshape(lab.shape[:2])
    rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]]).mean()
    surface = (labels != round(rim)).astype(np.uint8)
    if np.linalg.norm(centres[0] - centres[1]) < 22:
        return whole
    count, parts, stats, _ = cv2.connectedComponentsWithStats(surface)
    found = []
    for part in range(1, count):
        x, y, w, h, area = stats[part]
        if (
            area > max(0.01 * surface.size, 0.15 * stats[1:, 4].max())
            and lab[parts == part][:, 1:].std(0).max() < 16
        ):
            box = Box.from_edges(x / scale, y / scale, (x + w) / scale, (y + h) / scale)
            coverage = (parts[y : y + h, x : x + w] == part).astype(np.uint8) * np.uint8(255)
            found.append(Fragment(box.clipped(picture.width, picture.height), coverage))
    return sorted(found, key=lambda fragment: -fragment.area) or whole
