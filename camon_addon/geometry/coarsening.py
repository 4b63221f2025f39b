"""A coarser mesh on some of a mesh's own vertices, so that it serves for every pose."""

import numpy as np

from .arrays import Floats, Ints, length
from .meshes import Mesh, edges_of

CELLS = 24  # along the longest side
WORTH_COARSENING = 1500  # triangles


def coarsened(mesh: Mesh) -> tuple[Ints, Mesh]:
    """Return the indices of the vertices that are kept, and the coarse mesh on them."""
    side = np.ptp(mesh.bounds, axis=0).max()
    if len(mesh.triangles) < WORTH_COARSENING or not side:
        return np.arange(len(mesh.vertices)), mesh
    places, firsts, welded = np.unique(mesh.vertices, axis=0, return_index=True, return_inverse=True)
    triangles = welded.ravel()[mesh.triangles]
    clusters = _clusters(((places - mesh.bounds[0]) / side * CELLS).astype(int), edges_of(triangles))
    triangles = clusters[triangles]
    corners = np.sort(triangles, axis=1)
    distinct = np.unique(corners, axis=0, return_index=True)[1]
    left = distinct[np.diff(corners[distinct]).all(axis=1)]
    if not len(left):  # nothing but specks
        return np.arange(len(mesh.vertices)), mesh
    kept, transparency = firsts[_most_central(places, clusters)], mesh.transparency and mesh.transparency.subset(left)
    return kept, Mesh(mesh.vertices[kept], triangles[left].astype(np.int32), transparency)


def _clusters(cells: Ints, edges: Ints) -> Ints:
    """Group the vertices that edges join within one cell. Legs that only touch in this pose must not merge."""
    from scipy.sparse import coo_array  # on first use, since most shots have one subject and need no coarse mesh
    from scipy.sparse.csgraph import connected_components

    starts, ends = edges[(cells[edges[:, 0]] == cells[edges[:, 1]]).all(axis=1)].T
    graph = coo_array((np.ones(len(starts)), (starts, ends)), shape=(len(cells), len(cells)))
    return connected_components(graph, directed=False)[1]


def _most_central(places: Floats, clusters: Ints) -> Ints:
    means = np.column_stack([np.bincount(clusters, column) for column in places.T]) / np.bincount(clusters)[:, None]
    order = np.lexsort((length(places - means[clusters]), clusters))
    return order[np.unique(clusters[order], return_index=True)[1]]
