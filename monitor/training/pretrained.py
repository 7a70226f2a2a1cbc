"""A network to start training from: a pre-trained encoder, cut to size, under fresh heads."""

from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from monitor.classify.engine import Row
from monitor.classify.network import Heads, Network
from monitor.classify.tokens import Reader
from monitor.errors import MonitorError
from monitor.training.quantise import layer_inputs
from monitor.training.recipe import Recipe


def pretrained(recipe: Recipe, frequencies: np.ndarray) -> tuple[Network, Reader]:
    """`frequencies` is each concern's share of the labelled examples."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    torch.manual_seed(recipe.seed)
    try:
        config = AutoConfig.from_pretrained(recipe.encoder)
        if recipe.encoder_dropout is not None:
            config.hidden_dropout_prob, config.attention_probs_dropout_prob = recipe.encoder_dropout, 0.0
        encoder = AutoModel.from_pretrained(recipe.encoder, config=config, dtype=torch.float32)
        tokenizer = Tokenizer.from_str(
            AutoTokenizer.from_pretrained(recipe.encoder).backend_tokenizer.to_str()
        )
    except (OSError, ValueError) as error:
        raise MonitorError(
            f"Cannot load the encoder {recipe.encoder}. Check the name and the connection to huggingface.co, "
            "or give a downloaded folder with --encoder."
        ) from error
    heads = Heads(config.hidden_size, len(frequencies), recipe.pooling, recipe.head_dropout)
    # Starting at the base rates saves the first steps from learning them.
    heads.concerns.bias.data = torch.tensor(frequencies, dtype=torch.float32).logit(1e-3)
    heads.evidence.bias.data = torch.tensor(frequencies / 6, dtype=torch.float32).logit(1e-4)
    return Network(encoder, heads).eval(), Reader(tokenizer, recipe.profile, recipe.max_tokens)


def shorten(network: Network, layers: Sequence[int]) -> None:
    stack = network.encoder.encoder
    stack.layer = nn.ModuleList(layer for index, layer in enumerate(stack.layer) if index in layers)
    network.encoder.config.num_hidden_layers = len(stack.layer)


@torch.no_grad()
def narrow(network: Network, units: int, sample: Sequence[Row]) -> None:
    """Keep each layer's busiest feed-forward units, refitted to stand in for the others on the sample."""
    inputs = layer_inputs(network, sample)
    for layer in network.encoder.encoder.layer:
        widen, shrink = layer.intermediate.dense, layer.output.dense
        active = inputs[shrink]
        kept = (active.std(0) * shrink.weight.norm(dim=0)).topk(units).indices.sort().values
        lost = active @ shrink.weight.T - active[:, kept] @ shrink.weight[:, kept].T
        centred = active[:, kept] - active[:, kept].mean(0)
        spread = centred.T @ centred
        refit = torch.linalg.solve(spread + 0.1 * spread.diag().mean() * torch.eye(units), centred.T @ lost)
        shrink.bias += (lost - active[:, kept] @ refit).mean(0)
        shrink.weight = nn.Parameter(shrink.weight[:, kept] + refit.T)
        widen.weight, widen.bias = nn.Parameter(widen.weight[kept]), nn.Parameter(widen.bias[kept])
    network.encoder.config.intermediate_size = units
