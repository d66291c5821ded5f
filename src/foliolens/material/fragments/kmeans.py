"""The published way to find fragments (Reynolds et al., section II-B).

The paper works by k-means "and by hand". Here the network does the hand's part: it says which clusters are
ground, and where the rulers, charts and labels lie.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture, Pixels
from foliolens.material.fragments.fragment import Fragment
from foliolens.material.fragments.hinges import without_hinges
from foliolens.material.fragments.pieces import separate_pieces
from foliolens.material.fragments.survey import survey_of

CLUSTERS = 8
"""The paper gives no number. Fewer leave a dark skin in one cluster with its black ground."""
SAMPLE_STEP = 6
SURE_SURFACE = 0.9


def find_fragments_by_kmeans(picture: Picture, network: Network | None = None) -> list[Fragment]:
    """As `find_fragments`, but the edges are those of the colour clusters."""
    survey = survey_of(picture, network)
    clusters = cluster_colours(survey.pixels)
    votes = np.bincount(clusters[~survey.furniture], survey.surface[~survey.furniture] - 0.5, CLUSTERS)
    in_surface_cluster = (votes > 0)[clusters] & (survey.surface > 1 - SURE_SURFACE) & ~survey.furniture
    # Ink falls into a dark ground's cluster, and a pale margin into a light one's.
    surface = in_surface_cluster | (survey.surface > SURE_SURFACE)
    ground = (survey.surface < 1 - SURE_SURFACE) & ~survey.furniture
    return separate_pieces(without_hinges(surface, survey.pixels, ground), survey).fragments


def cluster_colours(pixels: Pixels, count: int = CLUSTERS) -> NDArray[np.intp]:
    """The k-means cluster of each RGB pixel, by its Lab colour."""
    lab = cv2.cvtColor(cv2.medianBlur(pixels, 3), cv2.COLOR_RGB2Lab).astype(np.float32)
    lab[..., 0] *= 100 / 255
    sample = lab[::SAMPLE_STEP, ::SAMPLE_STEP].reshape(-1, 3)
    count = min(count, len(sample))
    # Starts from equal shares of lightness, so the answer depends on no random state.
    start = (sample[:, 0].argsort().argsort() * count // len(sample)).astype(np.int32)[:, None]
    until = (cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS, 20, 0.2)
    centres = np.asarray(cv2.kmeans(sample, count, start, until, 1, cv2.KMEANS_USE_INITIAL_LABELS)[2])
    return np.asarray(np.argmax(lab @ centres.T - (centres**2).sum(1) / 2, axis=2))
