"""The retweet graph's shape: the study's measures, and its communities."""

import numpy as np
from scipy import sparse

from monitor.hesitancy.arrays import with_values
from monitor.records import Json

_ROWS_AT_ONCE = 50_000
_MOST_LOUVAIN_EDGES = 125_000
_CENTRES = 500  # which can have no more edges than that among them


def measures(adjacency: sparse.csr_array) -> Json:
    """As networkx defines them, unweighted, over the accounts that have an edge."""
    degree = np.diff(adjacency.indptr).astype(np.int64)
    nodes, edges = int(np.count_nonzero(degree)), adjacency.nnz // 2
    closed, pairs = _triangles(adjacency, degree), degree * (degree - 1) / 2
    return {
        "nodes": nodes,
        "edges": edges,
        "average_degree": 2 * edges / max(nodes, 1),
        "clustering": float((closed / pairs.clip(min=1)).sum() / max(nodes, 1)),
        "density": 2 * edges / max(nodes * (nodes - 1), 1),
        "transitivity": float(closed.sum() / max(pairs.sum(), 1)),
    }


def _triangles(adjacency: sparse.csr_array, degree: np.ndarray) -> np.ndarray:
    """At each node. With every edge pointing to its end of higher degree, hubs cost no more than others."""
    rank = np.argsort(np.argsort(degree))
    up = with_values(adjacency, (np.repeat(rank, degree) < rank[adjacency.indices]).astype(np.int32)).copy()
    up.eliminate_zeros()
    down, closed = up.T.tocsr(), np.zeros(len(degree))
    for start in range(0, len(degree), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        as_lowest, as_middle = (((side[part] @ up) * up[part]) for side in (up, down))
        closed[part] += as_lowest.sum(axis=1) + as_middle.sum(axis=1)
        closed += as_lowest.sum(axis=0)
    return closed


def communities(adjacency: sparse.csr_array) -> np.ndarray:
    """Each node's community by the Louvain method, from 0 for the largest; -1 for a node without edges."""
    import networkx as nx

    group = _groups(adjacency)
    between = contracted(adjacency, group)
    linked = np.flatnonzero(np.diff(between.indptr) > (between.diagonal() > 0))
    community = np.arange(between.shape[0])
    if len(linked):
        core = between[linked][:, linked]
        # networkx counts a loop twice, and would not count the edges of the groups that stand alone.
        graph = nx.from_scipy_sparse_array(sparse.triu(core - sparse.diags_array(core.diagonal() / 2)))
        for members in nx.community.louvain_communities(graph, resolution=core.sum() / between.sum(), seed=0):
            community[linked[list(members)]] = linked[min(members)]
    joined = np.diff(adjacency.indptr) > 0
    by_size = np.argsort(-np.bincount(community[group], joined), kind="stable")
    return np.where(joined, np.argsort(by_size)[community[group]], -1)


def _groups(adjacency: sparse.csr_array) -> np.ndarray:
    """Nodes folded into their nearest centre, or into their component if it has none.

    Every node with two edges is a centre, which loses nothing. In a large graph only the biggest hubs are.
    """
    from scipy.sparse import csgraph

    degree = np.diff(adjacency.indptr)
    centres = np.flatnonzero(degree > 1)
    if adjacency[centres][:, centres].nnz > 2 * _MOST_LOUVAIN_EDGES:
        centres = np.argsort(-degree, kind="stable")[:_CENTRES]
    group = len(degree) + csgraph.connected_components(adjacency, directed=False)[1]
    if len(centres):
        lengths = with_values(adjacency, 1 / adjacency.data)
        nearest = csgraph.dijkstra(lengths, indices=centres, min_only=True, return_predecessors=True)[2]
        group = np.where(nearest >= 0, nearest, group)
    return np.unique(group, return_inverse=True)[1]


def contracted(adjacency: sparse.csr_array, group: np.ndarray) -> sparse.csr_array:
    """The weights between groups of nodes; on the diagonal, twice the weight within each."""
    edges, size = adjacency.tocoo(), int(group.max(initial=-1)) + 1
    return sparse.csr_array((edges.data, (group[edges.row], group[edges.col])), shape=(size, size))


def modularity(between: sparse.csr_array) -> float:
    """Of the partition that was `contracted` to this."""
    total = max(between.sum(), 1)
    return float(between.diagonal().sum() / total - ((between.sum(axis=1) / total) ** 2).sum())
