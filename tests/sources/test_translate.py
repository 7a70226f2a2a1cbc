import pytest

from monitor.errors import MonitorError

pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def translator():
    from monitor.classify.translate import Translator

    try:
        return Translator("google/flan-t5-small", "cpu")
    except MonitorError:
        pytest.skip("google/flan-t5-small cannot be downloaded here")


def test_each_text_is_translated_whole_and_in_order(translator):
    texts = ["@user Ich habe Angst vor dem Arzt. Das Haus ist sehr klein. [link]", "Das Wasser ist kalt."]
    first, second = translator.translate(texts, ["de", "de"])
    assert "doctor" in first and "house" in first and "user" not in first
    assert "water" in second


def test_a_language_that_the_model_does_not_know_is_not_read(translator):
    assert translator.reads("de") and not translator.reads("hi")


def test_a_folder_without_a_model_is_a_clear_error(tmp_path):
    from monitor.classify.translate import Translator

    with pytest.raises(MonitorError, match="as a translation model"):
        Translator(str(tmp_path), "cpu")
