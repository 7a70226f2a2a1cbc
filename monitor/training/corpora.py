"""The public datasets and the project's own model-made ones, as examples."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from monitor.clean import LINK, USER, has_words, mask
from monitor.paths import MODELS
from monitor.records import Span
from monitor.sources.datasets import dataset_file
from monitor.training.examples import Example, Labelled, held_out, text_key

_STANCE_NAMES = {"AntiVax": "anti", "Neutral": "neutral", "ProVax": "pro"}
_CROWDBREAKS_NAMES = {"-1.0": "anti", "0.0": "neutral", "1.0": "pro"}
# The stance sets come without a validation split, so a share of each is held out.
_VALIDATION_SHARES = {"poddar": 0.3, "cotfas": 0.1, "crowdbreaks": 0.06, "model-labelled": 0.15}
_POOL_FILES = {
    "stream/unlabelled.csv": "text",
    "stream/april_2021.csv": "text",
    "stream/three_languages.csv": "tweet_text",
}


@cache
def training(name: str, data: Path | None) -> list[Example]:
    """A corpus's training examples."""
    return unreserved((example for example in _READERS[name](data) if not _validates(name, example)), data)


def unreserved(examples: Iterable[Example], data: Path | None) -> list[Example]:
    """Each text once, without any that validates or tests."""
    seen = set(_reserved_keys(data))
    kept = []
    for example in examples:
        key = text_key(example.text)
        if key not in seen and has_words(example.text):
            seen.add(key)
            kept.append(example)
    return kept


def validation(name: str, data: Path | None) -> list[Example]:
    """The part of a corpus that chooses epochs and thresholds."""
    if name == "caves":
        examples = caves("val", data)
    else:
        examples = [example for example in _READERS[name](data) if _validates(name, example)]
    tested = _test_keys(data)
    return [example for example in examples if text_key(example.text) not in tested]


def test(data: Path | None) -> Labelled:
    tweets = caves("test", data)
    return Labelled(tweets, Labelled.of([*_poddar(data, "our_labelled_data_additional")]).stance, tweets)


def as_posted(data: Path | None) -> dict[str, str]:
    """CAVES's tweets by id, if the data folder has that form, which cannot be downloaded."""
    raw = data and data / "caves" / "raw_text.csv"
    return {row["ID"]: row["tweet"] for row in _rows(raw)} if raw and raw.is_file() else {}


@cache
def caves(split: str, data: Path | None) -> list[Example]:
    """A CAVES split: as posted if the data folder has that form, else as its makers tokenised it."""
    posted = as_posted(data)
    explained = dataset_file(f"caves/labelled_tweets/json_labels_explanations/{split}.json", data)
    explanations = {f"{tweet['ID']}t": tweet for tweet in json.loads(explained.read_bytes())}
    examples = []
    for row in _rows(dataset_file(f"caves/labelled_tweets/csv_labels/{split}.csv", data)):
        text = mask(posted.get(row["ID"], row["text"]))
        evidence = _evidence(text, explanations[row["ID"]]) if row["ID"] in explanations else None
        examples.append(Example(text, ("anti",), tuple(row["labels"].split()), evidence))
    return examples


def _evidence(text: str, tweet: dict) -> dict[str, list[Span]]:
    """Move spans from CAVES's tokens to the masked text, by matching their characters without spaces."""
    places = [index for index, character in enumerate(text) if character != " "]
    solid = text.replace(" ", "")
    tokens = [mask(token).replace(" ", "") for token in tweet["text_tokens"]]
    evidence: dict[str, list[Span]] = {}
    for concern, spans in tweet["labels"].items():
        for span in spans if concern != "none" else ():
            words = "".join(tokens[span["start"] : span["end"]])
            expected = sum(map(len, tokens[: span["start"]]))
            starts = [(abs(at.start() - expected), at.start()) for at in re.finditer(re.escape(words), solid)]
            if words and starts:
                start = min(starts)[1]
                evidence.setdefault(concern, []).append((places[start], places[start + len(words) - 1] + 1))
    return evidence


def _poddar(data: Path | None, name: str = "our_labelled_data") -> Iterator[Example]:
    for row in _rows(dataset_file(f"stance/{name}.csv", data)):
        votes = (_STANCE_NAMES.get(row[f"label{number}"], "neutral") for number in (1, 2, 3))
        yield Example(mask(row["tweet"]), tuple(votes))


def _cotfas(data: Path | None) -> Iterator[Example]:
    for row in _rows(dataset_file("stance/cotfas_data.csv", data)):
        yield Example(mask(row["tweet"]), (_STANCE_NAMES[row["label"]],))


def _crowdbreaks(data: Path | None) -> Iterator[Example]:
    for row in _rows(dataset_file("stance/crowdbreaks.csv", data)):
        if row["label"] in _CROWDBREAKS_NAMES and float(row["agreement"] or 0) > 0.5:
            text = row["safe_text"].replace("<user>", USER).replace("<url>", LINK)
            yield Example(mask(text), (_CROWDBREAKS_NAMES[row["label"]],))


@cache
def _unlabelled(data: Path | None) -> list[Example]:
    texts = dict.fromkeys(
        row[column]
        for name, column in _POOL_FILES.items()
        for row in _rows(dataset_file(name, data))
        if row.get("tweet_lang", "en") == "en"
    )
    # Longest first, so that of two copies of a post the one that is not cut off stays.
    return [Example(text) for text in sorted(map(mask, texts), key=len, reverse=True)]


def _model_labelled(name: str, data: Path | None) -> Iterator[Example]:
    """Unlabelled posts to which a language model gave a stance. The file names them by key alone."""
    stances = {row["key"]: row["stance"] for row in _rows(MODELS / "data" / f"{name}.csv")}
    for example in _unlabelled(data):
        if stance := stances.pop(text_key(example.text), None):
            yield Example(example.text, (stance,))


def _model_written(_: Path | None) -> Iterator[Example]:
    for row in _rows(MODELS / "data" / "model-written.csv"):
        yield Example(mask(row["text"]), (row["stance"],), tuple(row["concerns"].split()) or None)


_READERS: dict[str, Callable[[Path | None], Iterable[Example]]] = {
    "caves": lambda data: caves("train", data),
    "poddar": _poddar,
    "cotfas": _cotfas,
    "crowdbreaks": _crowdbreaks,
    "model-labelled": partial(_model_labelled, "model-labelled"),
    "model-reviewed": partial(_model_labelled, "model-reviewed"),
    "model-written": _model_written,
    "unlabelled": _unlabelled,
}
NAMES = tuple(_READERS)


def _validates(name: str, example: Example) -> bool:
    return held_out(example.text, _VALIDATION_SHARES.get(name, 0))


@cache
def _test_keys(data: Path | None) -> frozenset[str]:
    tests = [*caves("test", data), *_poddar(data, "our_labelled_data_additional")]
    return frozenset(text_key(example.text) for example in tests)


@cache
def _reserved_keys(data: Path | None) -> frozenset[str]:
    validating = [
        example for name in ("caves", "poddar", "cotfas", "crowdbreaks") for example in validation(name, data)
    ]
    return _test_keys(data) | {text_key(example.text) for example in validating}


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
