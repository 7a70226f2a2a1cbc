"""Soft targets for a student: a teacher's labels, and a sentence encoder's sense of topic."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from monitor.classify import decide
from monitor.classify.folder import Settings, read_tokenizer
from monitor.classify.network import Network
from monitor.classify.tokens import Reader, padded, token_batches
from monitor.classify.torch_engine import TorchEngine, read_network
from monitor.records import EMBEDDING_WIDTH, STANCES
from monitor.training.examples import Example, digest
from monitor.training.fit import has_bfloat16, mixed_precision
from monitor.training.lessons import Lesson
from monitor.training.progress import progress

_CHUNK = 2000
_ABOUT_VACCINES = re.compile(
    r"v[a@*][ck]+[si!1]|v[a@*]x|jab|shot|inject|needle|syringe|dose|booster|immuni|in+oculat|mrna"
    r"|pfizer|moderna|zeneca|biontech|janssen|j ?[&n] ?j|johnson (?:&|and) j|sputnik|sinov|sinoph|covishield"
    r"|\baz\b|\bmmr|gardasil|\bhpv|[dt]{2}ap|measles|polio|gene therap|vaers|💉",
    re.IGNORECASE,
)
_NEUTRAL = np.eye(len(STANCES))[decide.NEUTRAL]


class Teacher:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self._folder, self._device = folder, device
        self._settings = Settings.read(folder)
        self._reader = Reader(read_tokenizer(folder), self._settings.profile, self._settings.max_tokens)

    @cached_property
    def _engine(self) -> TorchEngine:
        network = read_network(self._folder, self._settings)
        if has_bfloat16(self._device):
            network.encoder.bfloat16()
        return TorchEngine(network, self._device)

    def teach(
        self, examples: Sequence[Example], lessons: Sequence[Lesson], share: float, cache: Path
    ) -> None:
        """The teacher sets `share` of each target that a lesson has, and all of any other."""
        cache.mkdir(parents=True, exist_ok=True)
        for start in progress(range(0, len(examples), _CHUNK), f"Teacher labels {cache.name}"):
            texts = [example.text for example in examples[start : start + _CHUNK]]
            rows = [self._reader.windows(text)[0].ids for text in texts]
            stance, concerns, evidence = self._logits(rows, cache)
            stance = stance + np.array(self._settings.stance_offsets)
            by_text = np.split(decide.sigmoid(evidence), np.cumsum([len(row) for row in rows]))
            targets = zip(texts, decide.softmax(stance), decide.sigmoid(concerns), by_text, strict=False)
            for item, target in zip(lessons[start : start + _CHUNK], targets, strict=True):
                _blend(item, *target, share)

    def _logits(self, rows: list[list[int]], cache: Path) -> tuple[np.ndarray, ...]:
        path = cache / f"{digest((self._settings.weights, rows))}.npz"
        if not path.exists():
            np.savez(path.with_suffix(".part.npz"), *self._engine.run(rows)[:3])
            path.with_suffix(".part.npz").replace(path)
        with np.load(path) as saved:
            return tuple(saved.values())


def _blend(
    item: Lesson, text: str, stance: np.ndarray, concerns: np.ndarray, evidence: np.ndarray, share: float
) -> None:
    def mixed(own: np.ndarray | None, taught: np.ndarray) -> np.ndarray:
        return taught if own is None else share * taught + (1 - share) * own

    if item.concerns is None:  # concerns are only ever asked of anti posts
        item.concern_weight = 0.1 + 0.9 * float(stance[decide.ANTI])
    # The teacher has met few posts on other subjects, and takes their anger for a stance on vaccines.
    item.stance = mixed(item.stance, stance if _ABOUT_VACCINES.search(text) else _NEUTRAL)
    item.concerns = mixed(item.concerns, concerns)
    if len(evidence) == len(item.ids):  # else the two models split this text differently
        item.evidence = mixed(item.evidence, evidence)


@torch.no_grad()
def add_topics(encoder: Network, lessons: Sequence[Lesson]) -> None:
    """Aim each lesson's embedding at the main components of the encoder's, as it is before training.

    Left to the labels alone, the embedding could not tell two stories of one concern apart.
    """
    device = next(encoder.parameters()).device
    vectors = torch.empty(len(lessons), encoder.heads.embedding.in_features)
    for batch in progress(list(token_batches([len(item.ids) for item in lessons], 1024)), "Embedding topics"):
        ids, mask = (torch.from_numpy(part).to(device) for part in padded([lessons[i].ids for i in batch]))
        with mixed_precision(device):
            vectors[batch] = encoder.heads.pool(encoder.states(ids, mask), mask).cpu()
    vectors = torch.nn.functional.normalize(vectors)
    vectors -= vectors.mean(0)
    components = torch.linalg.eigh(vectors.T @ vectors).eigenvectors.flip(1)[:, :EMBEDDING_WIDTH]
    for item, target in zip(lessons, (vectors @ components).numpy(), strict=True):
        item.embedding = target
