"""The fused model against its own parts, on VaxxStance's human labels."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from monitor.hesitancy.baseline import baseline
from monitor.hesitancy.network import Batch
from monitor.hesitancy.text import inverse_frequencies, tf_idf
from monitor.records import Json
from monitor.training.hesitancy import vaxxstance
from monitor.training.hesitancy.encoder import MULTILINGUAL, embed_public
from monitor.training.hesitancy.figures import figures
from monitor.training.hesitancy.fit import fit
from monitor.training.hesitancy.trials import FOLDS, Trial, hesitant_users, trials
from monitor.training.progress import note

Contender = Callable[[Trial], np.ndarray]  # gives the test users' scores


def regression(trial: Trial, inputs: np.ndarray) -> np.ndarray:
    """Logistic regression on a row for each of the trial's accounts."""
    model = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
    return model.fit(inputs[trial.train], trial.hesitant).predict_proba(inputs[trial.test])[:, 1]


def terms(trial: Trial) -> np.ndarray:
    return tf_idf(trial.batch.terms, inverse_frequencies(trial.batch.terms[trial.train]))


def _fused(trial: Trial, batch: Batch | None = None) -> np.ndarray:
    batch = batch or trial.batch
    return fit(batch.take(trial.train), trial.hesitant, trial.seed).scores(batch.take(trial.test))


def _graph_bert(trial: Trial) -> np.ndarray:
    batch = trial.batch
    return _fused(
        trial,
        replace(batch, embedding=batch.embedding * 0, terms=type(batch.terms)(batch.terms.shape, dtype="f")),
    )


_SIMPLE: dict[str, Contender] = {
    "Baseline score": lambda trial: baseline(trial.users)[trial.nodes[trial.test]],
    "TF-IDF": lambda trial: regression(trial, terms(trial)),
    "Embedding": lambda trial: regression(trial, trial.batch.embedding),
}
_OURS: dict[str, Contender] = {
    "Graph-BERT alone": _graph_bert,
    "Fused": _fused,
    "Fused, shuffled edges": lambda trial: _fused(trial.with_shuffled_edges()),
}


def contest(language: str, data: Path | None, seeds: int, rivals: Mapping[str, Contender]) -> Json:
    """Each seed is another split into folds: every user is scored by a model that never saw their label."""
    corpus, contenders = vaxxstance.read(language, data), {**_SIMPLE, **rivals, **_OURS}
    accounts, hesitant = hesitant_users(corpus)
    scores = {name: np.zeros((seeds, len(accounts))) for name in contenders}
    for number, trial in enumerate(trials(corpus, embed_public(corpus.texts, MULTILINGUAL), seeds), start=1):
        note(f"{language.title()}: fold {number} of {seeds * FOLDS}")
        for name, contender in contenders.items():
            scores[name][trial.seed, trial.test] = contender(trial)
    return {
        "data": f"VaxxStance, {language.title()}",
        "labels": "by people: more tweets against than in favour",
        "method": f"{FOLDS} folds by user, mean of {seeds} seeds",
        "encoder": MULTILINGUAL,
        "users": len(accounts),
        "hesitant": int(hesitant.sum()),
        "models": [figures(name, [(hesitant, run) for run in runs]) for name, runs in scores.items()],
    }
