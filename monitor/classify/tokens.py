"""Masked texts to token ids, and token ids to batches."""

from collections.abc import Iterator, Sequence

import numpy as np
from tokenizers import Encoding, Tokenizer

from monitor.classify.profiles import PROFILES


class Reader:
    """Cleans and tokenises texts. A text longer than the model's length is read in overlapping windows."""

    def __init__(self, tokenizer: Tokenizer, profile: str, max_tokens: int) -> None:
        self.tokenizer = tokenizer
        self._profile = PROFILES[profile]
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens, stride=max_tokens // 8)
        tokenizer.encode_special_tokens = True  # "[SEP]" in a post is text

    def windows(self, masked: str) -> list[Encoding]:
        first = self.tokenizer.encode(self._profile.apply(masked))
        return [first, *first.overflowing]

    def offsets(self, masked: str, windows: Sequence[Encoding]) -> np.ndarray:
        """Start and end in the masked text of each token of the windows. A special token is (0, 0)."""
        spans = np.array([span for window in windows for span in window.offsets])
        real = spans[:, 1] > spans[:, 0]
        spans[real] = self._profile.origins(masked)[spans[real] - (0, 1)] + (0, 1)
        return spans


def token_batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices, shortest first, in batches that hold at most `budget` tokens once padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded(rows: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """Token ids as one rectangle, and the mask that is true for real tokens."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, dtype=np.int64)
    ids[mask] = np.concatenate(rows)
    return ids, mask
