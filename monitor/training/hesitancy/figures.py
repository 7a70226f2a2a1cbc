"""How well scores match labels."""

import numpy as np
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from monitor.hesitancy import HESITANT_FROM
from monitor.records import Json

_BINS = 10


def figures(model: str, runs: list[tuple[np.ndarray, np.ndarray]]) -> Json:
    """The mean over runs, each of labels and scores, and how much the AUC varies between them."""
    each = [_of_run(*run) for run in runs]
    means = {name: round(float(np.mean([run[name] for run in each])), 3) for name in each[0]}
    return {"model": model, **means, "auc_sd": round(float(np.std([run["auc"] for run in each])), 3)}


def _of_run(hesitant: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    flagged = scores >= HESITANT_FROM
    precision, recall, f1, _ = precision_recall_fscore_support(
        hesitant, flagged, average="binary", zero_division=0
    )
    gaps = np.bincount((scores * _BINS).astype(int).clip(max=_BINS - 1), scores - hesitant)
    return {
        "accuracy": np.mean(flagged == hesitant),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "auc": roc_auc_score(hesitant, scores),
        "calibration_error": np.abs(gaps).sum() / len(scores),
    }
