"""Training the fused model: cross-entropy, Adam and L2, with the study's settings for Graph-BERT."""

from dataclasses import replace

import numpy as np
import torch
from scipy import optimize, sparse
from scipy.special import expit
from torch.nn import functional

from monitor.hesitancy.model import Model
from monitor.hesitancy.network import Batch, Network, shapes
from monitor.hesitancy.nodes import FEATURES, LEANS
from monitor.hesitancy.text import inverse_frequencies, tf_idf

LEARNING_RATE = 5e-4
WEIGHT_DECAY = 0.01
_BATCH = 64
_LEAST_STEPS = 150
_USERS_A_STEP = 10
_TERMS_SCALE = 2.0  # words are many and each is rare, so they are penalised less
_WORD_UNITS = {0: 1, 1: -1}  # gelu(x) - gelu(-x) = x: two hidden units, by sign, carry a sum unchanged
_SIGNS = {"anti": (0, None), "pro": (None, 0)}


def fit(batch: Batch, hesitant: np.ndarray, seed: int, weight: np.ndarray | None = None) -> Model:
    """`weight` makes a user who gives several examples count once."""
    torch.manual_seed(seed)
    weight = np.ones(len(hesitant)) if weight is None else weight
    idf = inverse_frequencies(batch.terms)
    weighted = replace(batch, terms=tf_idf(batch.terms, idf))
    weights = _initial(weighted, hesitant, weight)
    torch.set_flush_denormal(True)  # weights that L2 drives to zero would slow every step
    try:
        _descend(weights, weighted, hesitant, weight, seed)
    finally:
        torch.set_flush_denormal(False)  # it holds for all of the thread's arithmetic
    model = Model({name: tensor.detach().numpy() for name, tensor in weights.items()}, idf)
    _fit_words(model.weights, weighted, hesitant, weight, model.log_odds(batch))
    return model


def as_tensors(batch: Batch) -> Batch:
    dense = {name: torch.from_numpy(part) for name, part in vars(batch).items() if name != "terms"}
    terms = batch.terms.tocoo()
    entries = (np.array(terms.coords), terms.data, terms.shape)
    return Batch(**dense, terms=torch.sparse_coo_tensor(*entries, check_invariants=False))


def _initial(batch: Batch, hesitant: np.ndarray, weight: np.ndarray) -> dict[str, torch.Tensor]:
    """The residual starts as a logistic regression, which this learning rate would take long to find."""
    weights = {name: torch.zeros(shape) for name, shape in shapes(batch.embedding.shape[1]).items()}
    for name, tensor in weights.items():
        # Tables start at zero, so a role or word that training never saw adds nothing.
        if f"{name}.bias" in weights and tensor.dim() == 2:
            torch.nn.init.normal_(tensor, std=0.5 * len(tensor) ** -0.5)
    for unit in _WORD_UNITS:
        weights["graph"][:, unit] = weights["out"][unit] = 0  # so they get no gradient
    signs = [_SIGNS[FEATURES[lean].rpartition("_")[2]] for lean in LEANS]
    slopes, weights["out.bias"][1] = logistic(batch.own, hesitant, weight, bounds=signs)
    weights["residual"][:, 1] = torch.from_numpy(slopes)
    return {name: tensor.requires_grad_(name != "residual") for name, tensor in weights.items()}


def _descend(
    weights: dict[str, torch.Tensor], batch: Batch, hesitant: np.ndarray, weight: np.ndarray, seed: int
) -> None:
    rest = [tensor for name, tensor in weights.items() if name != "residual"]
    optimiser = torch.optim.Adam(rest, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    network, labels = Network(weights, torch, functional.dropout), torch.from_numpy(hesitant.astype(np.int64))
    steps = _LEAST_STEPS + round(weight.sum() / _USERS_A_STEP)
    for rows in np.random.default_rng(seed).choice(len(labels), (steps, _BATCH), p=weight / weight.sum()):
        optimiser.zero_grad()
        functional.cross_entropy(network.logits(as_tensors(batch.take(rows))), labels[rows]).backward()
        optimiser.step()


def _fit_words(
    weights: dict[str, np.ndarray], batch: Batch, hesitant: np.ndarray, weight: np.ndarray, odds: np.ndarray
) -> None:
    """Fit the text to what the network leaves unexplained, as Adam's L2 erases a rare word's weight.

    It comes last because words can memorise the training users, which would mislead the graph's layers.
    """
    text = sparse.hstack([batch.embedding, batch.terms * _TERMS_SCALE], "csr")
    slopes, shift = logistic(text, hesitant, weight, offset=odds)
    embedding, terms = np.split(slopes, [batch.embedding.shape[1]])
    weights["out.bias"][1] += shift
    for unit, sign in _WORD_UNITS.items():
        weights["embedding"][:, unit] = sign * embedding
        weights["terms"][:, unit] = sign * terms * _TERMS_SCALE
        weights["out"][unit] = 0, sign


def logistic(
    inputs: np.ndarray | sparse.csr_array,
    hesitant: np.ndarray,
    weight: np.ndarray,
    offset: np.ndarray | float = 0,
    bounds: list | None = None,
) -> tuple[np.ndarray, float]:
    """Slopes and intercept under a unit L2 penalty. scikit-learn's takes no offset and no bounds."""

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, odds = values[:-1], inputs @ values[:-1] + values[-1] + offset
        errors = weight * (expit(odds) - hesitant)
        total = weight @ (np.logaddexp(0, odds) - hesitant * odds) + slopes @ slopes / 2
        return total, np.append(inputs.T @ errors + slopes, errors.sum())

    start, limits = np.zeros(inputs.shape[1] + 1), bounds and [*bounds, (None, None)]
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=limits, tol=1e-7).x
    return best[:-1], float(best[-1])
