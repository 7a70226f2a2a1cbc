"""Writing a trained network into a model folder."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from safetensors.torch import save_file

from monitor.classify.engine import Row
from monitor.classify.folder import HEADS_FILE, ONNX_FILE, TOKENIZER_FILE
from monitor.classify.network import Network
from monitor.classify.tokens import Reader
from monitor.training.onnx_graph import int8_graph


def write_weights(network: Network, reader: Reader, folder: Path, int8_sample: Sequence[Row] | None) -> str:
    """As int8 ONNX if given a sample to set its ranges on, else for torch. Returns the files' checksum."""
    network.cpu().eval()
    reader.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    if int8_sample:
        (folder / ONNX_FILE).write_bytes(int8_graph(network, int8_sample))
    else:
        network.encoder.save_pretrained(folder)
        save_file(network.heads.state_dict(), folder / HEADS_FILE)
    checksum = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            checksum.update(hashlib.file_digest(file, "sha256").digest())
    return checksum.hexdigest()
