import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.classify.decide import chosen_concerns, evidence_spans
from monitor.classify.profiles import PROFILES
from monitor.classify.tokens import token_batches


@pytest.mark.parametrize(
    ("scores", "chosen"),
    [
        ([0.9, 0.5, 0.1], [True, True, False]),
        ([0.2, 0.3, 0.1], [False, True, False]),
        ([0.9, 0.1, 0.8], [True, False, False]),
        ([0.6, 0.1, 0.8], [False, False, True]),
    ],
)
def test_an_anti_text_has_a_concern_and_none_stands_alone(scores, chosen):
    assert chosen_concerns(np.array([scores]), ["pharma", "rushed", "none"]).tolist() == [chosen]


def test_evidence_is_runs_of_whole_words():
    text = "myocarditis risk, and don't trust"
    offsets = np.array([(0, 0), (0, 3), (3, 11), (12, 16), (16, 17), (18, 21), (22, 25), (25, 26), (26, 27)])
    scores = np.array([1, 0.1, 0.8, 0.6, 0.1, 0.1, 0.5, 0.1, 0.1])
    assert [text[a:b] for a, b in evidence_spans(text, offsets, scores, 0.5)] == ["myocarditis risk", "don't"]


@pytest.mark.parametrize(
    ("profile", "cleaned"),
    [
        ("plain", "I'm NO 5G fan!"),
        ("alphanumeric", "I m 5G fan"),
        ("ct-bert", "twitteruser I'm NO 5G fan! syringe twitterurl"),
    ],
)
def test_profiles(profile, cleaned):
    assert PROFILES[profile].apply("@user I’m 𝐍𝐎 5G fan!💉 [link]").split() == cleaned.split()


@given(st.sampled_from(list(PROFILES.values())), st.text())
def test_every_cleaned_character_has_an_origin(profile, text):
    assert len(profile.origins(f"@user {text}")) == len(profile.apply(f"@user {text}"))


@given(st.lists(st.integers(1, 50)))
def test_batches_hold_each_row_once_within_the_budget(lengths):
    batches = list(token_batches(lengths, 64))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) * max(lengths[index] for index in batch) <= 64 for batch in batches)
