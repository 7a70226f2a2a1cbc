"""Texts for a teacher to label, beyond the labelled ones."""

import random
import re
from pathlib import Path

import numpy as np

from monitor.clean import has_words
from monitor.training import corpora
from monitor.training.baselines import BagOfWords
from monitor.training.examples import Example

_ANTI_LIKE, _OTHERS = 17_000, 11_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_COVID_VACCINE = re.compile(
    r"\b(?:(?:covid(?:[- ]?19)?|corona(?:virus)?|mrna|pfizer|moderna|astra ?zeneca) )+(?=vac|vax|jab|shot)",
    re.IGNORECASE,
)
_COVID = re.compile(r"\b(?:covid(?:[- ]?19)?|corona(?:virus)?)\b", re.IGNORECASE)
_MAKER = re.compile(r"\b(?:pfizer|moderna|astra ?zeneca)\b", re.IGNORECASE)
_OTHER_VACCINES = (
    ("MMR", "measles"),
    ("measles", "measles"),
    ("flu", "flu"),
    ("HPV", "HPV"),
    ("Gardasil", "cervical cancer"),
    ("polio", "polio"),
    ("RSV", "RSV"),
    ("shingles", "shingles"),
    ("hep B", "hepatitis"),
    ("Tdap", "whooping cough"),
    ("mpox", "mpox"),
)
_OTHER_MAKERS = ("Merck", "GSK", "Sanofi", "Novavax")


def _picked(data: Path | None) -> list[str]:
    """A teacher is slow and most of a stream is plain news, so favour the posts that sound anti."""
    pool = [example.text for example in corpora.training("unlabelled", data)]
    known = [example for name in ("caves", "poddar", "cotfas") for example in corpora.training(name, data)]
    words = BagOfWords([e.text for e in known], np.array([[example.stance == "anti"] for example in known]))
    ranked = [pool[index] for index in np.argsort(-words.logits(pool)[0][:, 0], kind="stable")]
    rest = ranked[_ANTI_LIKE:]
    return ranked[:_ANTI_LIKE] + random.Random(0).sample(rest, min(_OTHERS, len(rest)))


def _recombined(data: Path | None) -> list[str]:
    """Single sentences of CAVES tweets, and sentences of two tweets joined. Rare concerns are drawn more."""
    tweets = corpora.training("caves", data)
    counts = dict(
        zip(*np.unique([c for e in tweets for c in e.concerns or ()], return_counts=True), strict=True)
    )
    weights = [min(counts[concern] for concern in example.concerns or ()) ** -0.5 for example in tweets]
    chance = random.Random(0)

    def part(example: Example) -> str:
        sentences = _SENTENCE_END.split(example.text)
        start = chance.randrange(len(sentences))
        return " ".join(sentences[start : start + chance.randint(1, 2)])

    pairs = (chance.choices(tweets, weights, k=2) for _ in tweets)
    return [*map(part, tweets), *(f"{part(one)} {part(other)}" for one, other in pairs)]


def _other_vaccines(data: Path | None) -> list[str]:
    """Posts on COVID-19, of every stance, rewritten to be about other vaccines."""
    chance = random.Random(0)
    texts = []
    for name, count in (("caves", 1200), ("poddar", 700), ("cotfas", 700)):
        about_covid = [e.text for e in corpora.training(name, data) if _COVID_VACCINE.search(e.text)]
        for text in chance.sample(about_covid, min(count, len(about_covid))):
            vaccine, disease = chance.choice(_OTHER_VACCINES)
            text = _COVID.sub(disease, _COVID_VACCINE.sub(f"{vaccine} ", text))
            texts.append(_MAKER.sub(chance.choice(_OTHER_MAKERS), text))
    return texts


_MAKERS = {"picked": _picked, "recombined": _recombined, "other-vaccines": _other_vaccines}
NAMES = tuple(_MAKERS)


def examples(name: str, data: Path | None) -> list[Example]:
    return corpora.unreserved((Example(text) for text in _MAKERS[name](data) if has_words(text)), data)
