from itertools import permutations

import pytest

from monitor.records import Deletion, Post
from tests.store.snapshot import snapshot, texts_held

T = 1_618_400_000_000
WHOLE = "They tell us that all is well with this thing, but I say that it was rushed"
CUT = "They tell us that all is well with this thing, but I sa…"


def shown(pipeline, records):
    """By id, the last label published, which must also be the one stored."""
    published = {}
    for record in records:
        outcome = pipeline.step([record])
        published |= {label.id: label.wire() for label in outcome.labels}
        for gone in outcome.deleted:
            published.pop(gone, None)
    assert {label["id"]: label for label in snapshot(pipeline.store)["labels"].values()} == published
    return published


@pytest.mark.parametrize(
    "repost",
    [
        Post("2", "", T, "bob", "ann", original_id="1"),
        Post("2", f"RT @ann: {CUT}", T, "bob", lang="en", original_id="1"),
        Post("2", f"RT @Ann: {CUT}", T, "bob", lang="en"),
    ],
    ids=["no text", "cut, by id", "cut, by its opening"],
)
def test_a_repost_gets_its_originals_text_in_either_order(new_pipeline, repost):
    for order in permutations([Post("1", WHOLE, T, "ann", lang="en"), repost]):
        label = shown(new_pipeline(), order)["2"]
        assert (label["text"], label["concerns"]) == (WHOLE, ["rushed"])


@pytest.mark.parametrize(
    "other",
    [Post("1", WHOLE, T, "eve"), Post("1", WHOLE.replace("thing, but", "thing, and"), T, "ann")],
    ids=["by another author", "that goes on differently"],
)
def test_a_cut_repost_does_not_take_a_lookalike(pipeline, other):
    assert shown(pipeline, [other, Post("2", f"RT @ann: {CUT}", T, "bob")])["2"]["text"] == CUT


def test_a_repost_without_its_original_is_an_edge_but_not_analysed(pipeline):
    label = shown(pipeline, [Post("2", "", T, "bob", "ann", original_id="1")])["2"]
    assert label["stance"] is None
    assert label["repost_of"] not in (None, label["author"])


def test_a_deleted_originals_words_leave_its_reposts(new_pipeline):
    records = [Post("1", WHOLE, T, "ann"), Post("2", WHOLE, T, "bob", "ann", original_id="1"), Deletion("1")]
    for order in permutations(records):
        pipeline = new_pipeline()
        assert [(label["text"], label["stance"]) for label in shown(pipeline, order).values()] == [("", None)]
        pipeline.upkeep()
        assert texts_held(pipeline.store) == []
