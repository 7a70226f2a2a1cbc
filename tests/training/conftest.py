"""A data folder in the public datasets' layouts, filled with model-written posts, and a tiny BERT."""

import csv
import json

import pytest

from monitor.classify.folder import BUNDLED, read_tokenizer
from monitor.paths import MODELS

NAMES = {"anti": "AntiVax", "neutral": "Neutral", "pro": "ProVax"}


def write_csv(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(), *rows])


@pytest.fixture(scope="session")
def posts():
    with (MODELS / "data" / "model-written.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="session")
def data(tmp_path_factory, posts):
    folder = tmp_path_factory.mktemp("data")
    anti = [post for post in posts if post["stance"] == "anti"]
    raw = []
    for split, start in (("train", 1000), ("val", 2000), ("test", 3000)):
        tweets = [(f"{n}t", f"@bob {split}: {p['text']}", p["concerns"]) for n, p in enumerate(anti, start)]
        raw += tweets
        write_csv(folder / f"caves/labelled_tweets/csv_labels/{split}.csv", "ID text labels", tweets)
        explained = [
            {
                "ID": number[:-1],
                "text_tokens": text.replace(":", " :").split(),
                "labels": {label: [{"start": 3, "end": 6}] for label in labels.split()},
            }
            for number, text, labels in tweets
        ]
        path = folder / f"caves/labelled_tweets/json_labels_explanations/{split}.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(explained))
    write_csv(folder / "caves/raw_text.csv", "ID tweet labels", raw)
    for name, some in (("our_labelled_data", posts), ("our_labelled_data_additional", posts[::4])):
        rows = [(f"{name[-4:]} {post['text']}", *[NAMES[post["stance"]]] * 3) for post in some]
        write_csv(folder / f"stance/{name}.csv", "tweet label1 label2 label3", rows)
    cotfas = [(f"News: {post['text']}", NAMES[post["stance"]]) for post in posts[::9]]
    write_csv(folder / "stance/cotfas_data.csv", "tweet label", cotfas)
    crowdbreaks = [("<user> vaccinate your kids <url>", "1.0", "1.0"), ("a broken row", "", "")]
    write_csv(folder / "stance/crowdbreaks.csv", "safe_text label agreement", crowdbreaks)
    leaks = [(f"RT @eve: {text.upper()} https://t.co/x",) for _, text, _ in raw[len(anti) :]]
    write_csv(folder / "stream/unlabelled.csv", "text", [*leaks, *((f"So {p['text']}",) for p in posts[::7])])
    write_csv(folder / "stream/april_2021.csv", "text", [("The covid vaccine clinic is open",)])
    write_csv(folder / "stream/three_languages.csv", "tweet_lang tweet_text", [("es", "la vacuna")])
    return folder


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """Saved as CT-BERT is: pre-training heads in `pytorch_model.bin`, and `vocab.txt` for a tokenizer."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("bert")
    vocabulary = read_tokenizer(BUNDLED).get_vocab()
    (folder / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)), encoding="utf-8")
    config = transformers.BertConfig(
        hidden_size=64, num_hidden_layers=2, num_attention_heads=2, intermediate_size=96
    )
    config.save_pretrained(folder)
    torch.manual_seed(0)
    torch.save(transformers.BertForPreTraining(config).state_dict(), folder / "pytorch_model.bin")
    return folder
