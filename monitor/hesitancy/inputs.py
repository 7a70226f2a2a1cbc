"""From users to what the fused model reads."""

from functools import cached_property

import numpy as np

from monitor.hesitancy import context
from monitor.hesitancy.arrays import mix
from monitor.hesitancy.network import Batch
from monitor.hesitancy.nodes import LEANS, STEP, Nodes
from monitor.hesitancy.text import Library, documents
from monitor.hesitancy.users import Users


class Inputs:
    def __init__(self, users: Users, library: Library) -> None:
        self.users, self.library = users, library
        self.nodes = Nodes(users)
        self._context = np.full((users.count, context.SIZE + 1), -1, np.int32)
        self._hops = np.zeros(self._context.shape, np.int8)

    def surroundings(self) -> np.ndarray:
        marks = mix(self.users.graph.accounts, self.nodes.marks)
        return mix(context.surroundings(self.users.adjacency, marks), self._own)

    def fingerprints(self, nodes: np.ndarray) -> np.ndarray:
        members, hops = self._contexts(nodes)
        return mix(
            self._own[nodes], hops.view(np.uint64)[:, 0], *(self.nodes.marks[members] * (members >= 0)).T
        )

    def batch(self, nodes: np.ndarray) -> Batch:
        """With term counts, which the model turns into TF-IDF."""
        members, hops = self._contexts(nodes)
        present = members >= 0
        features = self.nodes.levels[members] * present[..., None] * np.float32(STEP)
        own = features[:, 0, LEANS]  # without the counts, which have no limit
        own[:, :2] = self.nodes.own_leans[nodes]
        roles = (self.nodes.roles[members] * present).astype(np.int64)
        text = documents(self.users, nodes, self.library)
        return Batch(features, roles, hops.astype(np.int64), present.astype(np.float32), own, *text)

    @cached_property
    def _own(self) -> np.ndarray:
        return mix(self.users.documents, self.users.posts)

    def _contexts(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        new = nodes[self._context[nodes, 0] < 0]
        found = context.contexts(self.users.adjacency, new, self.nodes.precedence)
        self._context[new], self._hops[new] = found.nodes, found.hops
        return self._context[nodes], self._hops[nodes]
