"""How hesitant each user is, from their posts and the retweet graph. `docs/hesitancy.md` describes it."""

HESITANT_FROM = 0.5  # the score from which a user counts as hesitant
