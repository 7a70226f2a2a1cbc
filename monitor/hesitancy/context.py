"""Each user's context: the nodes most intimate with them by personalised PageRank."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from monitor.hesitancy.arrays import mix, with_values

SIZE = 7
RESTART = 0.15
# The push goes two steps and never through a hub, so a user's context changes only when something near does.
STEPS = 2
TOLERANCE = 0.005
PRECEDENCE_BITS = 24
_VALUE_BITS = 26
_SEEDS_AT_ONCE = 2 ** (63 - PRECEDENCE_BITS - _VALUE_BITS)


def pagerank(
    adjacency: sparse.csr_array, seeds: np.ndarray, steps: int = STEPS, tolerance: float = TOLERANCE
) -> sparse.csr_array:
    """A row for each seed, by local push (Andersen, Chung and Lang, 2006), all seeds in step.

    After the seed, a node passes its residual on only if that is at least `tolerance` for each of its edges.
    """
    shape = (len(seeds), adjacency.shape[0])
    starts = np.arange(len(seeds) + 1, dtype=np.int32)
    residual = sparse.csr_array((np.ones(len(seeds)), seeds.astype(np.int32), starts), shape=shape)
    settled = sparse.csr_array(shape)
    for step in range(steps):
        degree = adjacency.indptr[residual.indices + 1] - adjacency.indptr[residual.indices]
        pushed = residual.copy()
        pushed.data *= residual.data >= tolerance * degree * (step > 0)
        pushed.eliminate_zeros()
        settled, residual = settled + pushed, residual - pushed
        nodes, column = np.unique(pushed.indices, return_inverse=True)
        edges = adjacency[nodes]
        shares = (1 - RESTART) * pushed.data / edges.sum(axis=1).clip(min=1)[column]
        moving = sparse.csr_array((shares, column.astype(np.int32), pushed.indptr), (len(seeds), len(nodes)))
        residual = residual + moving @ edges
    return RESTART * (settled + residual)


@dataclass
class Contexts:
    """A row for each user: the user, then up to `SIZE` others by falling intimacy, then -1."""

    nodes: np.ndarray
    hops: np.ndarray


def contexts(adjacency: sparse.csr_array, seeds: np.ndarray, precedence: np.ndarray) -> Contexts:
    """Among equally intimate nodes, those with the lower `precedence` come first."""
    found = Contexts(np.full((len(seeds), SIZE + 1), -1, np.int32), np.zeros((len(seeds), SIZE + 1), np.int8))
    found.nodes[:, 0] = seeds
    for start in range(0, len(seeds), _SEEDS_AT_ONCE):
        part = seeds[start : start + _SEEDS_AT_ONCE]
        row, rank, node = _best(pagerank(adjacency, part), part, precedence)
        if len(row):
            found.nodes[start + row, 1 + rank] = node
            found.hops[start + row, 1 + rank] = np.where(adjacency[part][row, node] > 0, 1, STEPS)
    return found


def _best(ranks: sparse.csr_array, seeds: np.ndarray, precedence: np.ndarray) -> tuple[np.ndarray, ...]:
    row = np.repeat(np.arange(len(seeds)), np.diff(ranks.indptr))
    others = ranks.indices != seeds[row]
    row, node = row[others], ranks.indices[others]
    # One integer key sorts far sooner than three. Rounding also makes equal ranks equal.
    remoteness = np.round((1 - ranks.data[others]) * (2**_VALUE_BITS - 1)).astype(np.int64)
    order = np.argsort((row << _VALUE_BITS | remoteness) << PRECEDENCE_BITS | precedence[node])
    sizes = np.bincount(row, minlength=len(seeds))
    rank = np.arange(len(row)) - (np.cumsum(sizes) - sizes)[row]
    return row[rank < SIZE], rank[rank < SIZE], node[order[rank < SIZE]]


def surroundings(adjacency: sparse.csr_array, marks: np.ndarray) -> np.ndarray:
    """A fingerprint for each node of the `marks` and edge weights that a push from it can reach."""
    edges = with_values(adjacency, adjacency.data.astype(np.uint64))
    passes_on = np.diff(adjacency.indptr) * TOLERANCE <= 1
    seen = mix(marks)
    for _ in range(STEPS - 1):
        seen = mix(marks, (edges @ seen) * passes_on)
    return mix(marks, edges @ seen)
