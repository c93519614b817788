"""Landmark Isomap to one dimension (de Silva and Tenenbaum, 2003).

Shortest paths are found from a few landmarks only. Each landmark stands for the points nearest
to it, so the scaling approximates that of the full distance matrix.
"""

import numpy as np
from scipy.sparse import csgraph, csr_array
from scipy.spatial import KDTree

from core.base import Floats, Ints

NEIGHBOURS = 10
_LANDMARKS = 16


def isomap(x: Floats, y: Floats) -> Floats:
    """Each point's position along the curve that the points follow, up to sign and shift."""
    # Copies of a point would use up each other's neighbours, so each is one weighted node.
    nodes, node_of_row, copies = np.unique(x + 1j * y, return_inverse=True, return_counts=True)
    graph = _neighbour_graph(np.column_stack([nodes.real, nodes.imag]))
    landmarks = _spread_landmarks(nodes.real.copy(), nodes.imag.copy())
    paths = csgraph.dijkstra(graph, indices=landmarks)
    weights = np.bincount(paths.argmin(axis=0), copies, len(landmarks)) / len(x)
    return _first_coordinate(paths**2, landmarks, weights)[node_of_row]


def _neighbour_graph(points: Floats) -> csr_array:
    """A connected, symmetric graph of each point's nearest neighbours."""
    size = len(points)
    count = min(NEIGHBOURS, size - 1)
    lengths, ends = KDTree(points).query(points, count + 1)
    starts = np.arange(size + 1) * count
    graph = csr_array((lengths[:, 1:].ravel(), ends[:, 1:].ravel(), starts), shape=(size, size))
    while True:
        graph = graph.maximum(graph.T)
        # In a symmetric graph the strong components are the components, and are found sooner.
        parts, part = csgraph.connected_components(graph, connection="strong")
        if parts == 1:
            return graph
        graph = graph.maximum(_bridges(points, part))


def _bridges(points: Floats, part: Ints) -> csr_array:
    """The shortest edge from each part of a graph to any other part."""
    size = len(points)
    length, end = np.full(size, np.inf), np.zeros(size, dtype=np.int64)
    # Two parts' numbers differ in some bit, so these few splits try every pair of parts.
    for bit in range(int(part.max()).bit_length()):
        side = (part >> bit) & 1
        halves = np.flatnonzero(side == 0), np.flatnonzero(side == 1)
        for here, there in (halves, halves[::-1]):
            distance, nearest = KDTree(points[there]).query(points[here])
            closer = distance < length[here]
            length[here[closer]], end[here[closer]] = distance[closer], there[nearest[closer]]
    by_length = np.argsort(length, kind="stable")
    start = by_length[np.unique(part[by_length], return_index=True)[1]]
    return csr_array((length[start], (start, end[start])), shape=(size, size))


def _spread_landmarks(x: Floats, y: Floats) -> Ints:
    """Points chosen in turn, each the farthest from those before it."""
    chosen = [int(np.argmax((x - x.mean()) ** 2 + (y - y.mean()) ** 2))]
    gap = np.full(len(x), np.inf)
    for _ in range(min(_LANDMARKS, len(x)) - 1):
        np.minimum(gap, (x - x[chosen[-1]]) ** 2 + (y - y[chosen[-1]]) ** 2, out=gap)
        chosen.append(int(gap.argmax()))
    return np.array(chosen)


def _first_coordinate(squared: Floats, landmarks: Ints, weights: Floats) -> Floats:
    """Weighted classical scaling of the landmarks, extended to all points."""
    centring = np.eye(len(weights)) - weights
    root = np.sqrt(weights)
    inner = -0.5 * centring @ squared[:, landmarks] @ centring.T
    axis = np.linalg.eigh(root[:, None] * inner * root).eigenvectors[:, -1]
    return np.asarray((root * axis) @ squared)
