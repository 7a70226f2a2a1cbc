"""Masked texts in, predictions out."""

from pathlib import Path

from monitor.classify.classifier import Classifier
from monitor.classify.engine import Engine
from monitor.classify.folder import ONNX_FILE, Settings, find_model, read_tokenizer
from monitor.errors import MonitorError, needs_extra

__all__ = ["Classifier", "load"]


def load(model: str | None = None, device: str = "auto") -> Classifier:
    """The bundled model, or one that `monitor train concerns` made, from a folder or by its hub name."""
    folder = find_model(model)
    settings = Settings.read(folder)
    return Classifier(_engine(folder, settings, device), read_tokenizer(folder), settings)


def _engine(folder: Path, settings: Settings, device: str) -> Engine:
    if not (folder / ONNX_FILE).exists():
        with needs_extra("torch", f"The model {settings.name}"):
            from monitor.classify.torch_engine import TorchEngine, choose_device, read_network
        return TorchEngine(read_network(folder, settings), choose_device(device))
    if device not in ("auto", "cpu"):
        raise MonitorError(
            f"The model {settings.name} is an int8 file for the CPU. Leave out --device {device}, "
            "or give --model a torch model such as the one that `make ct-bert` trains."
        )
    from monitor.classify.onnx_engine import OnnxEngine

    return OnnxEngine(folder / ONNX_FILE)
