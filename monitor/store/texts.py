"""Each distinct masked text once, with its predictions by model. This is also the inference cache."""

import struct
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from monitor.records import EMBEDDING_WIDTH, STANCES, ModelInfo, Prediction
from monitor.store.keys import NUMBER, Shards

_EVIDENCE = struct.Struct("<BII")


class Predictions:
    """One model's predictions. Scores are kept in thousandths."""

    def __init__(self, shards: Shards, number: int, model: ModelInfo) -> None:
        self.number, self.model, self.family = number, model, _family(number)
        self._shards = shards
        self._head = struct.Struct(f"<{EMBEDDING_WIDTH}sBI{len(STANCES) + len(model.concerns)}H")

    def get(self, hashes: Iterable[int]) -> dict[int, Prediction]:
        return {text: self.unpack(data) for text, data in self._shards.gather(self.family, hashes).items()}

    def embeddings(self, hashes: Iterable[int]) -> np.ndarray:
        """An int8 row for each hash, in order; zeros for a text that this model has not read."""
        hashes = list(hashes)
        found, none = self._shards.gather(self.family, hashes), bytes(EMBEDDING_WIDTH)
        data = b"".join(found.get(text, none)[:EMBEDDING_WIDTH] for text in hashes)
        return np.frombuffer(data, np.int8).reshape(-1, EMBEDDING_WIDTH)

    def pack(self, said: Prediction) -> bytes:
        names = self.model.concerns
        scores = [said.stance_scores[name] for name in STANCES] + [
            said.concern_scores[name] for name in names
        ]
        concerns = sum(1 << names.index(name) for name in said.concerns)
        head = self._head.pack(
            said.embedding, STANCES.index(said.stance), concerns, *[round(score * 1000) for score in scores]
        )
        spans = (
            _EVIDENCE.pack(names.index(name), *span) for name, at in said.evidence.items() for span in at
        )
        return head + b"".join(spans)

    def unpack(self, data: bytes) -> Prediction:
        embedding, stance, concerns, *thousandths = self._head.unpack_from(data)
        names, scores = self.model.concerns, [score / 1000 for score in thousandths]
        evidence: dict[str, list[tuple[int, int]]] = {}
        for concern, start, end in _EVIDENCE.iter_unpack(data[self._head.size :]):
            evidence.setdefault(names[concern], []).append((start, end))
        stance_scores = dict(zip(STANCES, scores, strict=False))
        concern_scores = dict(zip(names, scores[len(STANCES) :], strict=True))
        found = [name for bit, name in enumerate(names) if concerns >> bit & 1] if concerns else []
        found.sort(key=lambda name: -concern_scores[name])
        return Prediction(STANCES[stance], stance_scores, found, concern_scores, evidence, embedding)


class Texts:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._client = shards.client

    def get(self, hashes: Iterable[int]) -> dict[int, str]:
        return {text: data.decode() for text, data in self._shards.gather("texts", hashes).items()}

    def put(self, texts: Mapping[int, str], packed: Mapping[int, bytes], by: Predictions) -> None:
        for shard, hashes in self._shards.split(texts).items():
            arguments: list[Any] = []
            for text in hashes:
                field = NUMBER.pack(text)
                arguments += ("texts", field, texts[text].encode())
                if text in packed:
                    arguments += (by.family, field, packed[text])
            self._shards.run("put", shard, *arguments)

    def suspect_unused(self, hashes: Iterable[int]) -> None:
        for shard, part in self._shards.split(hashes).items():
            self._client.sadd(self._shards.key(shard, "unused"), *map(NUMBER.pack, part))

    def suspects(self, most: int) -> set[int]:
        """Texts that lost their last use in some shard."""
        keys = (self._shards.key(shard, "unused") for shard in self._shards)
        return {NUMBER.unpack(text)[0] for key in keys for text in self._client.srandmember(key, most)}

    def unused(self, suspects: set[int]) -> set[int]:
        """Those that no shard uses. True only for as long as writers are paused."""
        return suspects.difference(*(self._shards.gather("uses", suspects, shard) for shard in self._shards))

    def drop(self, hashes: set[int], models: int) -> None:
        for shard, part in self._shards.split(hashes).items():
            self._shards.ask("drop", shard, part, "texts", *map(_family, range(models)))

    def acquit(self, suspects: set[int]) -> None:
        for shard in self._shards:
            self._client.srem(self._shards.key(shard, "unused"), *map(NUMBER.pack, suspects))


def _family(model: int) -> str:
    return f"said{model}"
