"""From logits to scores, labels and evidence."""

from collections.abc import Sequence

import numpy as np

from monitor.records import NO_REASON, STANCES, Span

ANTI, NEUTRAL = STANCES.index("anti"), STANCES.index("neutral")
_MOST_SPANS = 3


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


def chosen_concerns(scores: np.ndarray, concerns: Sequence[str]) -> np.ndarray:
    """For anti texts: each concern from 0.5 up, else the likeliest. `none` stands alone."""
    best = scores.argmax(1)
    chosen = scores >= 0.5
    if NO_REASON in concerns:
        none = concerns.index(NO_REASON)
        chosen[:, none] = False
        chosen[best == none] = False
    chosen[np.arange(len(best)), best] = True
    return chosen


def merge_windows(
    stance: np.ndarray, concerns: np.ndarray, embedding: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One row a text from one a window. `starts` holds each text's first window."""
    counts = np.diff(starts, append=len(stance))
    # A long post's pages on other things must not outvote the one paragraph that takes a side.
    say = np.where(np.repeat(counts, counts) > 1, (1.01 - stance[:, NEUTRAL]) ** 2, 1.0)[:, None]
    merged = np.add.reduceat(stance * say, starts) / np.add.reduceat(say, starts)
    # Concern scores assume an anti text, so they mean little in windows that are far less anti than the rest.
    anti = stance[:, ANTI]
    counted = anti >= np.repeat(np.maximum.reduceat(anti, starts), counts) / 2
    strongest = np.maximum.reduceat(concerns * counted[:, None], starts)
    return merged, strongest, np.add.reduceat(embedding * say, starts)


def evidence_spans(text: str, offsets: np.ndarray, scores: np.ndarray, ratio: float) -> list[Span]:
    """The strongest runs of whole words whose tokens score near the best one, in reading order."""
    real = offsets[:, 1] > offsets[:, 0]
    if not real.any():
        return []
    picked = np.flatnonzero(real & (scores >= ratio * scores[real].max()))
    runs: list[tuple[int, int, float]] = []
    for (start, end), score in sorted(zip(offsets[picked].tolist(), scores[picked].tolist(), strict=True)):
        if runs and start <= runs[-1][1] + 1:
            start, reached, strength = runs.pop()
            end, score = max(end, reached), score + strength
        else:
            while start and _inside_word(text, start):
                start -= 1
        while end < len(text) and _inside_word(text, end):
            end += 1
        runs.append((start, end, score))
    return sorted(run[:2] for run in sorted(runs, key=lambda run: -run[2])[:_MOST_SPANS])


def _inside_word(text: str, place: int) -> bool:
    before, after = text[place - 1], text[place]
    return (before.isalnum() or before in "'’") and (after.isalnum() or after in "'’")
