"""A trained fused model and its file."""

import io
from dataclasses import dataclass, field, replace
from typing import Self
from zipfile import BadZipFile

import numpy as np
import orjson
from scipy.special import expit

from monitor.errors import MonitorError
from monitor.hesitancy.network import Batch, Network, shapes
from monitor.hesitancy.text import TERMS, tf_idf
from monitor.records import EMBEDDING_WIDTH, Json

_AT_ONCE = 512  # users; few enough to stay in the processor's cache


@dataclass
class Model:
    weights: dict[str, np.ndarray]
    idf: np.ndarray
    about: Json = field(default_factory=dict)  # "encoder" is the id of the classifier that it belongs to

    def log_odds(self, batch: Batch) -> np.ndarray:
        """Of being hesitant. Users go through with others whose contexts are as long."""
        network, batch = Network(self.weights), replace(batch, terms=tf_idf(batch.terms, self.idf))
        lengths = batch.present.sum(axis=1).astype(int)
        order, odds = np.argsort(lengths), np.zeros(len(lengths))
        for start in range(0, len(order), _AT_ONCE):
            chosen = order[start : start + _AT_ONCE]
            logits = network.logits(batch.take(chosen))
            odds[chosen] = logits[:, 1] - logits[:, 0]
        return odds

    def scores(self, batch: Batch) -> np.ndarray:
        return expit(self.log_odds(batch))

    def dump(self) -> bytes:
        arrays = {
            name: array.astype(np.float16) for name, array in (self.weights | {"idf": self.idf}).items()
        }
        arrays["about"] = np.frombuffer(orjson.dumps(self.about), np.uint8)
        np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def load(cls, content: bytes) -> Self:
        expected = shapes(EMBEDDING_WIDTH) | {"idf": (TERMS,)}
        try:
            with np.load(io.BytesIO(content), allow_pickle=False) as file:
                arrays = {name: file[name].astype(np.float32).reshape(expected[name]) for name in expected}
                about = orjson.loads(file["about"].tobytes())
            about["encoder"] = str(about["encoder"])
        except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
            raise MonitorError(
                "That is not a hesitancy model of this version. Make one with `monitor train hesitancy`, "
                "or go back with `monitor score --hesitancy-model bundled`."
            ) from error
        idf = arrays.pop("idf")
        return cls(arrays, idf, about)
