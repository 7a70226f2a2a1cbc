"""A user's document as two vectors of unit length: its mean embedding and its TF-IDF."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from scipy import sparse

from monitor.hesitancy.users import Users
from monitor.records import EMBEDDING_WIDTH
from monitor.store import Store

TERMS = 2**14  # words are hashed, so a growing vocabulary changes no shape
_TEXTS_AT_ONCE = 65_536


class Library(Protocol):
    """Gives what is known of texts, by their hashes, in order."""

    def texts(self, hashes: list[int]) -> list[str]: ...

    def embeddings(self, hashes: list[int]) -> np.ndarray: ...


class StoredTexts:
    def __init__(self, store: Store, models: Sequence[int]) -> None:
        """`models` share an encoder: they differ at most in their translator."""
        self._store = store
        self._predictions = [store.predictions(number) for number in models]

    def texts(self, hashes: list[int]) -> list[str]:
        found = self._store.texts.get(hashes)
        return [found.get(text, "") for text in hashes]

    def embeddings(self, hashes: list[int]) -> np.ndarray:
        vectors = np.zeros((len(hashes), EMBEDDING_WIDTH), np.float32)
        for predictions in self._predictions:
            missing = np.flatnonzero(~vectors.any(axis=1))
            vectors[missing] = predictions.embeddings(np.array(hashes)[missing].tolist())
        return vectors


def documents(users: Users, nodes: np.ndarray, library: Library) -> tuple[np.ndarray, sparse.csr_array]:
    """The unit mean embedding and the term counts of each node's document."""
    place = np.full(users.count, -1, np.int32)
    place[nodes] = np.arange(len(nodes))
    owner = place[users.owner]
    hashes, text = np.unique(users.rows["text"][users.entry[owner >= 0]], return_inverse=True)
    ones = np.ones(len(text), np.float32)
    uses = sparse.csc_array((ones, (owner[owner >= 0], text)), shape=(len(nodes), len(hashes)))
    embeddings, counts = np.float32(0), sparse.csr_array((len(nodes), TERMS), dtype=np.float32)
    for start in range(0, max(len(hashes), 1), _TEXTS_AT_ONCE):
        part, used = hashes[start : start + _TEXTS_AT_ONCE].tolist(), uses[:, start : start + _TEXTS_AT_ONCE]
        embeddings = embeddings + used @ library.embeddings(part)
        counts = counts + used.tocsr() @ term_counts(library.texts(part))
    return embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True).clip(min=1e-9), counts


def term_counts(texts: list[str]) -> sparse.csr_array:
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(n_features=TERMS, alternate_sign=False, norm=None, dtype=np.float32)
    return sparse.csr_array(hasher.transform(texts or [""]))[: len(texts)]


def inverse_frequencies(counts: sparse.csr_array) -> np.ndarray:
    holding = np.bincount(counts.indices, minlength=TERMS)
    return (np.log((1 + counts.shape[0]) / (1 + holding)) + 1).astype(np.float32)


def tf_idf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    weighted = counts.copy()
    weighted.data = (1 + np.log(weighted.data)) * idf[weighted.indices]
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    weighted.data /= np.repeat(lengths, np.diff(weighted.indptr))
    return weighted
