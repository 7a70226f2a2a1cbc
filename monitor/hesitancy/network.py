"""Graph-BERT (Zhang et al., 2020) fused with a user's text.

Written once for two array libraries: torch trains it, numpy serves it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

import numpy as np

from monitor.hesitancy.context import SIZE, STEPS
from monitor.hesitancy.nodes import FEATURES, LEANS, ROLES
from monitor.hesitancy.text import TERMS

HIDDEN = 32
HEADS = 2
LAYERS = 2
FUSED = 16
HIDDEN_DROPOUT = 0.5
ATTENTION_DROPOUT = 0.4

Array = Any  # of numpy or of torch


@dataclass
class Batch:
    """A row for each user. The first four have a column for each place in the context."""

    features: Array
    roles: Array
    hops: Array
    present: Array  # 1, or 0 where the context is short
    own: Array  # the user's own leans, which also skip the layers (Graph-BERT's "raw residual")
    embedding: Array
    terms: Array  # sparse

    def take(self, rows: np.ndarray) -> Self:
        """These rows, without the places that none of them fills."""
        width = int(self.present[rows].sum(1).max(initial=1))
        places = (part[rows, :width] for part in (self.features, self.roles, self.hops, self.present))
        return type(self)(*places, *(part[rows] for part in (self.own, self.embedding, self.terms)))


def shapes(embedding_width: int) -> dict[str, tuple[int, ...]]:
    """Each weight's shape."""
    linear = {"features": (len(FEATURES), HIDDEN), "graph": (HIDDEN, FUSED), "out": (FUSED, 2)}
    norms = ["input_norm"]
    for layer in range(LAYERS):
        linear |= {
            f"{layer}.{name}": (HIDDEN, HIDDEN) for name in ("query", "key", "value", "join", "up", "down")
        }
        norms += [f"{layer}.attention_norm", f"{layer}.output_norm"]
    return {
        **linear,
        **{f"{name}.bias": shape[1:] for name, shape in linear.items()},
        **{f"{name}.{part}": (HIDDEN,) for name in norms for part in ("gain", "bias")},
        "role": (ROLES, HIDDEN),
        "rank": (SIZE + 1, HIDDEN),
        "hop": (STEPS + 1, HIDDEN),
        "embedding": (embedding_width, FUSED),
        "terms": (TERMS, FUSED),
        "residual": (len(LEANS), 2),
    }


@dataclass
class Network:
    weights: Mapping[str, Array]
    xp: ModuleType = np
    dropout: Callable[[Array, float], Array] = lambda values, rate: values

    def logits(self, batch: Batch) -> Array:
        """Not hesitant, then hesitant. Summing three products is one layer over the concatenated parts."""
        fused = self._linear("graph", self._graph_bert(batch))
        fused = fused + batch.embedding @ self.weights["embedding"] + batch.terms @ self.weights["terms"]
        return self._linear("out", self._gelu(fused)) + batch.own @ self.weights["residual"]

    def _graph_bert(self, batch: Batch) -> Array:
        weights, present = self.weights, batch.present[..., None]
        places = (
            weights["role"][batch.roles] + weights["rank"][: present.shape[1]] + weights["hop"][batch.hops]
        )
        states = self._norm("input_norm", self._linear("features", batch.features) + places)
        states = self.dropout(states, HIDDEN_DROPOUT)
        for layer in range(LAYERS):
            attended = self._linear(f"{layer}.join", self._attention(layer, states, batch.present))
            states = self._norm(f"{layer}.attention_norm", states + self.dropout(attended, HIDDEN_DROPOUT))
            change = self._linear(f"{layer}.down", self._gelu(self._linear(f"{layer}.up", states)))
            states = self._norm(f"{layer}.output_norm", states + self.dropout(change, HIDDEN_DROPOUT))
        return (states * present).sum(1) / present.sum(1)

    def _attention(self, layer: int, states: Array, present: Array) -> Array:
        query, key, value = (
            self._linear(f"{layer}.{name}", states).reshape(*present.shape, HEADS, -1).swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        affinity = query @ key.swapaxes(2, 3) / (HIDDEN / HEADS) ** 0.5
        shares = self.xp.exp(affinity.clip(-30, 30)) * present[:, None, None, :]
        shares = self.dropout(shares / shares.sum(-1)[..., None], ATTENTION_DROPOUT)
        return (shares @ value).swapaxes(1, 2).reshape(states.shape)

    def _linear(self, name: str, values: Array) -> Array:
        flat = values.reshape(-1, values.shape[-1]) @ self.weights[name] + self.weights[f"{name}.bias"]
        return flat.reshape(*values.shape[:-1], -1)

    def _norm(self, name: str, states: Array) -> Array:
        centred = states - states.mean(-1)[..., None]
        scale = ((centred * centred).mean(-1)[..., None] + 1e-5) ** -0.5
        return centred * scale * (1 + self.weights[f"{name}.gain"]) + self.weights[f"{name}.bias"]

    def _gelu(self, values: Array) -> Array:
        return 0.5 * values * (1 + self.xp.tanh(0.851 * values))  # x times sigmoid(1.702 x)
