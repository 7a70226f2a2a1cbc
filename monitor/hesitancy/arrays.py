"""Hashing and searching whole arrays at once."""

import numpy as np
from scipy import sparse

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_SCRAMBLE = np.uint64(0xBF58476D1CE4E5B9)


def mix(*columns: np.ndarray | int) -> np.ndarray:
    """A 64-bit hash of each row of these integer columns, the same in every process."""
    state = np.zeros(np.shape(columns[0]), np.uint64)
    for column in columns:
        state ^= np.asarray(column).astype(np.uint64, copy=False)
        state += _GOLDEN
        state *= _SCRAMBLE
        state ^= state >> np.uint64(29)
        state *= _GOLDEN
        state ^= state >> np.uint64(32)
    return state


def positions(values: np.ndarray, in_sorted: np.ndarray) -> np.ndarray:
    """Where each value stands in a sorted array, or -1."""
    if not len(in_sorted):
        return np.full(len(values), -1)
    at = np.searchsorted(in_sorted, values).clip(max=len(in_sorted) - 1)
    return np.where(in_sorted[at] == values, at, -1)


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """The same entries with other values."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
