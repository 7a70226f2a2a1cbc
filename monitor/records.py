"""The records that every part shares. Times are milliseconds since the epoch, UTC."""

from dataclasses import dataclass

STANCES = ("anti", "neutral", "pro")
CONCERNS = (
    "unnecessary",
    "mandatory",
    "pharma",
    "conspiracy",
    "political",
    "country",
    "rushed",
    "ingredients",
    "side-effect",
    "ineffective",
    "religious",
    "none",
)
EMBEDDING_WIDTH = 64

Span = tuple[int, int]


@dataclass(slots=True)
class Prediction:
    """What a model says of one masked text. Only an anti text has concerns and evidence."""

    stance: str
    stance_scores: dict[str, float]
    concerns: list[str]
    concern_scores: dict[str, float]
    evidence: dict[str, list[Span]]  # character offsets into the masked text, end exclusive
    embedding: bytes  # EMBEDDING_WIDTH int8 values: a unit vector times 127
