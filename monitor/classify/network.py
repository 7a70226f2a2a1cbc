"""The classifier in torch: any transformers encoder under heads for stance, concerns and evidence."""

import torch
from torch import Tensor, nn

from monitor.records import EMBEDDING_WIDTH, STANCES


class Heads(nn.Module):
    """Token states to stance logits, concern logits, evidence logits (per token) and an embedding.

    With `cls` pooling a text is its first token. With `evidence` pooling it is the mean of its tokens, and
    each concern also reads the tokens that its evidence head points at.
    """

    def __init__(self, width: int, concerns: int, pooling: str, dropout: float = 0.0) -> None:
        super().__init__()
        self.pooling = pooling
        self.dropout = nn.Dropout(dropout)
        self.stance = nn.Linear(width, len(STANCES))
        self.concerns = nn.Linear(width, concerns)
        self.evidence = nn.Linear(width, concerns)
        self.embedding = nn.Linear(width, EMBEDDING_WIDTH)
        if pooling == "evidence":
            self.support = nn.Linear(width, concerns, bias=False)

    def pool(self, states: Tensor, mask: Tensor) -> Tensor:
        if self.pooling == "cls":
            return states[:, 0]
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        pooled = self.dropout(self.pool(states, mask))
        concerns, evidence = self.concerns(pooled), self.evidence(states)
        if self.pooling == "evidence":
            attention = evidence.masked_fill(~mask[..., None], -torch.inf).softmax(1)
            concerns = concerns + (attention * self.support(states)).sum(1)
        return self.stance(pooled), concerns, evidence, self.embedding(pooled)


class Network(nn.Module):
    def __init__(self, encoder: nn.Module, heads: Heads) -> None:
        super().__init__()
        self.encoder = encoder
        self.heads = heads

    def states(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float()

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        states = self.states(ids, mask)
        with torch.autocast(ids.device.type, enabled=False):  # half precision is too coarse for scores
            return self.heads(states, mask)
