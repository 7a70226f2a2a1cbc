"""What one run learns from: the recipe's corpora, and the user's own examples."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from monitor.errors import MonitorError
from monitor.records import CONCERNS
from monitor.training import augment, corpora
from monitor.training.examples import Example, Labelled, held_out, text_key

OWN = "own"  # the corpus of the user's examples
_OWN_VALIDATION_SHARE = 0.2
_MOST_CONCERNS = 32  # what the store can hold
_ENOUGH = 150  # of the user's validation examples to stand in for the public ones


@dataclass
class Material:
    data: Path | None = None
    own: list[Example] = field(default_factory=list)
    public: bool = True
    languages: tuple[str, ...] = ("en",)

    def __post_init__(self) -> None:
        named = {concern for example in self.own for concern in example.concerns or ()}
        self.concerns = CONCERNS if named <= set(CONCERNS) else tuple(sorted(named))
        if len(self.concerns) > _MOST_CONCERNS:
            raise MonitorError(
                f"The labelled posts name {len(self.concerns)} different concerns, and a model can have "
                f"{_MOST_CONCERNS}. Merge spellings, and separate a post's concerns with commas."
            )
        self._held = [example for example in self.own if held_out(example.text, _OWN_VALIDATION_SHARE)]

    def training(self, name: str) -> list[Example]:
        held = {text_key(example.text) for example in self._held}
        if name == OWN:
            examples = corpora.unreserved(self.own, self.data) if self.public else self.own
        elif name in augment.NAMES:
            examples = augment.examples(name, self.data)
        elif name in corpora.NAMES:
            examples = corpora.training(name, self.data)
        else:
            known = ", ".join((*corpora.NAMES, *augment.NAMES))
            raise MonitorError(f"The recipe names an unknown corpus, {name}. Use some of: {known}.")
        if name != OWN and self.concerns != CONCERNS:  # under another label set, they teach only the stance
            examples = [replace(example, concerns=None, evidence=None) for example in examples]
        return [example for example in examples if not held or text_key(example.text) not in held]

    def validation(self) -> Labelled:
        """The user's held-out examples where they are enough, else the public ones."""
        own = Labelled.of(self._held)
        if not self.public:
            return own
        caves = corpora.validation("caves", self.data)
        concerns = own.concerns if len(own.concerns) >= _ENOUGH or self.concerns != CONCERNS else caves
        if min(len(own.anti), len(own.stance) - len(own.anti)) >= _ENOUGH:
            return replace(own, concerns=concerns)
        return Labelled(concerns, Labelled.of(corpora.validation("poddar", self.data)).stance, caves)
