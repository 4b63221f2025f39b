"""The cheapest way to part the nodes of a graph into those that stay and those that go."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from ...geometry.arrays import Bools, Floats, Ints

PRECISION = 100  # the flow's capacities are integers


def nodes_that_go(going: Floats, first: Ints, second: Ints, parting: Floats) -> Bools:
    """Return the nodes on the sink's side of the minimum cut.

    `going` is each node's cost for leaving, and `parting` that for a `second` node leaving without its `first`.
    """
    count = len(going)
    nodes, source, sink = np.arange(count), np.full(count, count), np.full(count, count + 1)
    tails = np.concatenate([source, nodes, first]).astype(np.int32)
    heads = np.concatenate([nodes, sink, second]).astype(np.int32)
    capacities = np.round(PRECISION * np.concatenate([going.clip(min=0), (-going).clip(min=0), parting]))
    graph = csr_array((capacities.astype(np.int32), (tails, heads)), shape=(count + 2, count + 2))
    residual = graph - maximum_flow(graph, count, count + 1).flow
    residual.eliminate_zeros()
    return ~np.isin(nodes, breadth_first_order(residual, count, return_predecessors=False))
