"""The one path from masked texts to predictions, whatever the engine."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from monitor.classify import decide
from monitor.classify.engine import Engine
from monitor.classify.folder import Settings
from monitor.classify.tokens import Reader
from monitor.records import STANCES, ModelInfo, Prediction

_CHUNK = 2048  # texts in memory as tokens at once


class Classifier:
    """Holds no state between calls, so threads may share it."""

    def __init__(self, engine: Engine, tokenizer: Tokenizer, settings: Settings) -> None:
        self.engine = engine
        self.settings = settings
        self.reader = Reader(tokenizer, settings.profile, settings.max_tokens)
        self.info = ModelInfo(
            id=settings.id,
            concerns=tuple(settings.concerns),
            languages=tuple(settings.languages),
            false_anti=settings.false_anti,
            anti_recall=settings.anti_recall,
            figures=settings.figures,
            checked=settings.checked and (settings.checked[0], settings.checked[1]),
        )

    def predict(self, masked_texts: Sequence[str], assume_anti: bool = False) -> list[Prediction]:
        """One prediction a text, in input order. Equal texts share one prediction object."""
        distinct = list(dict.fromkeys(masked_texts))
        found: dict[str, Prediction] = {}
        for start in range(0, len(distinct), _CHUNK):
            texts = distinct[start : start + _CHUNK]
            found.update(zip(texts, self._predict(texts, assume_anti), strict=True))
        return [found[text] for text in masked_texts]

    def _predict(self, texts: list[str], assume_anti: bool) -> list[Prediction]:
        settings, names = self.settings, self.settings.concerns
        windows = [self.reader.windows(text) for text in texts]
        logits = self.engine.run([window.ids for parts in windows for window in parts])
        stance, concerns, embedding = decide.merge_windows(
            decide.softmax(logits.stance + np.array(settings.stance_offsets)),
            decide.sigmoid(logits.concerns + np.array(settings.concern_offsets)),
            logits.embedding,
            np.cumsum([0, *map(len, windows[:-1])]),
        )
        stance, concerns = stance.round(3), concerns.round(3)
        stances = np.full(len(texts), decide.ANTI) if assume_anti else stance.argmax(1)
        lengths = np.linalg.norm(embedding, axis=1, keepdims=True).clip(1e-9)
        embedding = (127 * embedding / lengths).round().astype(np.int8)
        predictions = [
            Prediction(
                stance=STANCES[winner],
                stance_scores=dict(zip(STANCES, stance_scores, strict=True)),
                concerns=[],
                concern_scores=dict(zip(names, concern_scores, strict=True)),
                evidence={},
                embedding=vector.tobytes(),
            )
            for winner, stance_scores, concern_scores, vector in zip(
                stances.tolist(), stance.tolist(), concerns.tolist(), embedding, strict=True
            )
        ]

        chosen = decide.chosen_concerns(concerns, names)
        bounds = np.cumsum([0, *(sum(map(len, parts)) for parts in windows)])
        for row in np.flatnonzero(stances == decide.ANTI):
            prediction = predictions[row]
            offsets = self.reader.offsets(texts[row], windows[row])
            for column in sorted(np.flatnonzero(chosen[row]), key=lambda column: -concerns[row, column]):
                prediction.concerns.append(names[column])
                if names[column] != decide.NO_REASON:
                    scores = decide.sigmoid(logits.evidence[bounds[row] : bounds[row + 1], column])
                    spans = decide.evidence_spans(texts[row], offsets, scores, settings.evidence_ratio)
                    prediction.evidence[names[column]] = spans
        return predictions
