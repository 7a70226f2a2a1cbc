"""Embeddings from a frozen pre-trained encoder, for data that the classifier cannot read."""

import hashlib
from collections.abc import Sequence

import numpy as np
import orjson
import torch
from platformdirs import user_cache_path

from monitor.errors import MonitorError
from monitor.training.progress import progress

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BERT_BASE = "google-bert/bert-base-uncased"
_BATCH = 32
_MOST_TOKENS = 128


def embed_public(texts: Sequence[str], encoder: str) -> np.ndarray:
    """As `embed`, kept on disk. Not for a dataset's own texts, which `forget` must be able to erase."""
    name = hashlib.sha256(orjson.dumps([encoder, list(texts)])).hexdigest()[:24]
    path = user_cache_path("monitor") / "embeddings" / f"{name}.npy"
    if not path.exists():
        vectors = embed(texts, encoder)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(partial := path.with_suffix(".part.npy"), vectors)
        partial.replace(path)
    return np.load(path)


@torch.inference_mode()
def embed(texts: Sequence[str], encoder: str) -> np.ndarray:
    """The mean of each text's token states, at unit length."""
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    precision = torch.bfloat16 if torch.ops.mkldnn._is_mkldnn_bf16_supported() else torch.float32
    try:
        tokenizer = AutoTokenizer.from_pretrained(encoder)
        model = AutoModel.from_pretrained(encoder, dtype=precision)
    except (OSError, ValueError) as error:
        raise MonitorError(
            f"Cannot load the encoder {encoder}. Check the name and the connection to huggingface.co."
        ) from error
    tokens = tokenizer(list(texts), truncation=True, max_length=_MOST_TOKENS)["input_ids"]
    order = np.argsort([len(ids) for ids in tokens])
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    for start in progress(range(0, len(texts), _BATCH), "Embedding"):
        chosen = order[start : start + _BATCH]
        batch = tokenizer.pad({"input_ids": [tokens[at] for at in chosen]}, return_tensors="pt")
        summed = (model(**batch).last_hidden_state.float() * batch["attention_mask"][..., None]).sum(1)
        vectors[chosen] = torch.nn.functional.normalize(summed).numpy()
    return vectors
