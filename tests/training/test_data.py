import pytest

from monitor.errors import MonitorError
from monitor.training import corpora
from monitor.training.examples import text_key
from monitor.training.material import Material
from monitor.training.own import read_labelled


@pytest.mark.parametrize("name", [*corpora.NAMES, "picked", "recombined", "other-vaccines"])
def test_no_corpus_trains_on_a_text_that_validates_or_tests(data, name):
    material = Material(data)
    reserved = [*vars(corpora.test(data)).values(), *vars(material.validation()).values()]
    keys = {text_key(example.text) for examples in reserved for example in examples}
    assert not keys & {text_key(example.text) for example in material.training(name)}


def test_reworded_copies_of_test_posts_leave_the_unlabelled_pool(data):
    texts = [example.text for example in corpora.training("unlabelled", data)]
    assert texts
    assert all(text.startswith(("So ", "The covid")) for text in texts)


def test_caves_spans_land_on_the_same_words_of_the_masked_text(data):
    example = corpora.caves("train", data)[0]
    assert [example.text[a:b] for a, b in example.evidence["side-effect"]] == ["My daughter was"]


def labels_in(tmp_path, content, name="labels.csv"):
    (tmp_path / name).write_text(content, encoding="utf-8-sig")
    return [(example.stance, example.concerns) for example in read_labelled(tmp_path / name)]


@pytest.mark.parametrize(
    "cell",
    [
        "rushed side-effect",
        '"Rushed, Side effects"',
        "rushed|side_effect",
        "\"['rushed', 'side-effect', 'none']\"",
    ],
)
def test_concerns_as_people_write_them(tmp_path, cell):
    assert labels_in(tmp_path, f"Tweet,Labels\r\nno thanks,{cell}\r\n") == [
        ("anti", ("rushed", "side-effect"))
    ]


def test_stances_with_and_without_concerns(tmp_path):
    content = (
        "text;Label;concerns\nyes;ProVax;none\nno; Anti ;\nnot yet;;\nno way;against;needle fear\n💉;pro;\n"
    )
    assert labels_in(tmp_path, content) == [("pro", None), ("anti", None), ("anti", ("needle-fear",))]


def test_json_lines(tmp_path):
    content = '{"text": "no", "concerns": ["pharma", "rushed"]}\n{"text": "yes", "stance": "pro"}\n'
    assert labels_in(tmp_path, content, "labels.jsonl") == [("anti", ("pharma", "rushed")), ("pro", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,stance\nno,anti\nhmm,maybe\n", "record 2: the stance must be"),
        ("text,label\nno,-1\n", "record 1: the stance must be"),
        ("text,verdict\nno,anti\n", "the columns text, verdict, and no labelled post"),
    ],
)
def test_unclear_files_are_refused(tmp_path, content, message):
    with pytest.raises(MonitorError, match=message):
        labels_in(tmp_path, content)
