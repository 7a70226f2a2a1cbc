"""The score that needs no training: a user's smoothed anti share, blended with the neighbours'."""

import numpy as np

from monitor.hesitancy.users import Users

PRIOR = 0.2  # counts as one post
_NEIGHBOURS_PART = 0.3
_STEPS = 50  # neighbours are read coarsely, so that one more post by a hub seldom moves its reposters


def own_share(users: Users) -> np.ndarray:
    return (users.total(users.rows["anti"]) / 255 + PRIOR) / (users.texts + 1)


def baseline(users: Users) -> np.ndarray:
    own, has_text = own_share(users), users.texts > 0
    weight = users.adjacency @ has_text
    around = users.adjacency @ (np.round(own * _STEPS) * has_text) / _STEPS / weight.clip(min=1)
    part = np.where(weight == 0, 0, np.where(has_text, _NEIGHBOURS_PART, 1))
    return own * (1 - part) + around * part
