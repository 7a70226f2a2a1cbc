"""The GPU engine beside a length-sorted half-precision transformers loop, on BERT-large with random weights.

    python -m benchmarks.gpu --data DIR

Both start from token ids and end with results on the host. `--device cpu --layers 1` only tries the script.
"""

import time
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import torch
from transformers import BertConfig, BertModel

from benchmarks.peers.__main__ import write_test_tweets
from benchmarks.peers.contestants import BERT_LARGE, texts_of
from monitor.classify.engine import Row
from monitor.classify.folder import BUNDLED, read_tokenizer
from monitor.classify.gpu_engine import GpuEngine, checked_engine
from monitor.classify.network import Heads, Network
from monitor.classify.tokens import Reader, padded
from monitor.classify.torch_engine import choose_device
from monitor.clean import mask
from monitor.cli.options import option
from monitor.records import CONCERNS

_LONGEST = 96


@torch.inference_mode()
def _loop(model: BertModel, size: int, rows: list[Row]) -> None:
    rows = sorted(rows, key=len)
    for start in range(0, len(rows), size):
        ids, real = (torch.from_numpy(part).to(model.device) for part in padded(rows[start : start + size]))
        model(input_ids=ids, attention_mask=real).last_hidden_state[:, 0].cpu()


def _rate(run: Callable[[list[Row]], object], rows: list[Row], repeats: int) -> float:
    began = time.perf_counter()
    for _ in range(repeats):
        run(rows)
    return repeats * len(rows) / (time.perf_counter() - began)


@click.command(help=__doc__)
@option("--data", type=click.Path(path_type=Path), help="The folder that holds caves/; else it downloads.")
@click.option("--device", "device_name", default="cuda", show_default=True)
@click.option("--layers", default=24, show_default=True)
@click.option("--tweets", default=2048, show_default=True, help="At a time, as in a worker's batch.")
@click.option("--rounds", default=5, show_default=True)
def main(data: Path | None, device_name: str, layers: int, tweets: int, rounds: int) -> None:
    device, reader = choose_device(device_name), Reader(read_tokenizer(BUNDLED), "ct-bert", _LONGEST)
    with TemporaryDirectory() as folder:
        write_test_tweets(data, path := Path(folder, "tweets.csv"))
        rows = [reader.windows(mask(text))[0].ids for text in texts_of(path)[:tweets]]
    encoder = BertModel(BertConfig(**BERT_LARGE | {"num_hidden_layers": layers})).eval()
    network = Network(encoder, Heads(encoder.config.hidden_size, len(CONCERNS), "cls")).eval()
    peer = deepcopy(encoder).to(device, torch.float16 if device.type == "cuda" else torch.float32)
    engine = checked_engine(network, device, reader, _LONGEST)
    if not isinstance(engine, GpuEngine):
        raise click.ClickException("The GPU engine failed its own check.")

    runs = {"monitor": engine.run} | {
        f"loop of {size}": partial(_loop, peer, size) for size in (32, 128, 512)
    }
    repeats = 10 if device.type == "cuda" else 1
    rates = [{name: _rate(run, rows, repeats) for name, run in runs.items()} for _ in range(rounds + 1)][1:]
    where = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
    click.echo(f"Tweets a second on {where}, at {sum(map(len, rows)) / len(rows):.0f} tokens a tweet:")
    for name in runs:
        leads = [rate["monitor"] / rate[name] for rate in rates]
        lead = f"{median(leads):.2f}x ({min(leads):.2f} to {max(leads):.2f})" * (name != "monitor")
        click.echo(f"{name:>12} {median(rate[name] for rate in rates):>9,.0f}  {lead}")


if __name__ == "__main__":
    main()
