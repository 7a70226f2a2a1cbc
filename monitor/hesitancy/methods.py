"""Which method scores a dataset, and what the scorer asks of one."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from monitor.hesitancy.arrays import mix
from monitor.hesitancy.baseline import baseline
from monitor.hesitancy.users import Users
from monitor.store import Store


class Method(Protocol):
    """Scores the nodes of one `Users`. Equal fingerprints mean equal scores."""

    name: str

    def surroundings(self) -> np.ndarray:
        """For every node, a quick fingerprint of all that could change its score."""

    def inputs(self, nodes: np.ndarray) -> np.ndarray:
        """A slower fingerprint of just what the score is made from."""

    def scores(self, nodes: np.ndarray) -> np.ndarray: ...


class Baseline:
    name = "baseline"

    def __init__(self, users: Users) -> None:
        self._scores = baseline(users)
        self._fingerprints = mix(np.round(self._scores * 1000), users.documents, users.posts)

    def surroundings(self) -> np.ndarray:
        return self._fingerprints

    def inputs(self, nodes: np.ndarray) -> np.ndarray:
        return self._fingerprints[nodes]

    def scores(self, nodes: np.ndarray) -> np.ndarray:
        return self._scores[nodes]


@dataclass
class Methods:
    store: Store
    id: str = "baseline"

    def choose(self, users: Users) -> tuple[Method, str | None]:
        """The method for these users and, if it is the baseline, why."""
        return Baseline(users), None
