"""Choosing the few posts that best stand for many."""

from collections.abc import Iterator

import numpy as np

from monitor.insights.corpus import Corpus, common_phrases, incidence

_SAMPLE = 600
_SHORT = 12  # words: a shorter post costs as much room as this
_REPEAT = 0.3  # what a phrase is still worth once a chosen post has it


def typical(corpus: Corpus, texts: np.ndarray) -> Iterator[int]:
    """Texts in order of merit, so that any number of the first make a summary.

    Each is near the centre of the embeddings, and for its length says the most of what is often said and
    has not been said yet.
    """
    texts = texts[:_SAMPLE]
    own = corpus.phrases(texts)
    uses = incidence(own, common_phrases(own, 2))
    worth = np.sqrt(uses.sum(axis=0))
    vectors = corpus.embeddings(texts)
    central = (vectors @ vectors.sum(axis=0) / max(len(texts), 1)).clip(0.01)
    wording = [corpus.wording.texts[at] for at in texts.tolist()]
    lengths = np.array([max(text.count(" ") + 1, _SHORT) for text in wording])
    whole = np.array([0.5 if text.endswith(("…", "… [link]")) else 1 for text in wording])
    merit = np.sqrt(central) * whole / lengths
    for _ in texts:
        best = int(np.argmax((uses @ worth + 1e-3) * merit))
        yield int(texts[best])
        merit[best] = -1
        worth[uses.indices[uses.indptr[best] : uses.indptr[best + 1]]] *= _REPEAT
