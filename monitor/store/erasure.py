"""Taking data away: forgotten accounts and posts, retention, and texts that nothing uses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from monitor.store.connection import rewrite_files
from monitor.store.dataset import Store
from monitor.store.graph import ACCOUNT_COLUMNS, Aliases
from monitor.store.rows import Fact, Gone, Rows
from monitor.store.writer import Written
from monitor.times import HOUR, now

_BATCH = 2048


@dataclass
class Erased:
    posts: list[str] = field(default_factory=list)  # shown ids
    reposts: list[int] = field(default_factory=list)  # keys of others' reposts, which lost the text
    accounts: list[int] = field(default_factory=list)

    def add(self, written: Written) -> None:
        for key, state in written.after.items():
            if isinstance(state, Fact):
                self.reposts.append(key)
            elif isinstance(held := written.before.get(key), Fact):
                self.posts.append(held.id)


def forget_account(store: Store, name: str) -> Erased:
    """Erase an account under every name it is known by, and refuse its posts from now on."""
    named = store.catalog.pseudonyms.account(name)
    rows = store.facts.rows(columns=ACCOUNT_COLUMNS)
    aliases = Aliases(rows)
    account = int(aliases.resolve(np.array([named]))[0])
    erased = Erased(accounts=sorted({named, account, *aliases.handles[aliases.accounts == account].tolist()}))
    store.catalog.add_forgotten(erased.accounts)
    store.writer.begin_epoch()

    def involved(rows: Rows) -> np.ndarray:
        return np.any([np.isin(rows[column], erased.accounts) for column in ACCOUNT_COLUMNS[1:]], axis=0)

    for written in _reapply_rules(store, involved):
        erased.add(written)
    return erased


def forget_post(store: Store, post_id: str) -> Erased:
    """Erase the post with this id, on whichever platform, and refuse it from now on."""
    keys = [store.catalog.pseudonyms.post(platform, post_id) for platform in {"", *store.catalog.platforms()}]
    erased = Erased()
    erased.add(store.writer.write([(key, Gone.DELETED) for key in keys], {}))
    return erased


def adopt(store: Store, retain: int | None, no_users: bool) -> None:
    """Make a command's choices the dataset's own, so that they hold for every writer."""
    if retain is not None:
        store.catalog.set_retention(retain)
    if no_users:
        store.catalog.drop_users()
    if retain is not None or no_users:
        store.writer.begin_epoch()
    if no_users and sum(
        1 for _ in _reapply_rules(store, lambda rows: (rows["author"] | rows["target"]) != 0)
    ):
        purge(store)


def upkeep(store: Store) -> None:
    """Apply the retention, by the clock and in whole hours, and erase the texts of posts that are gone."""
    expired = False
    if retain := store.catalog.rules().retain:
        horizon = (now() - retain) // HOUR * HOUR
        store.catalog.set_expired_before(horizon)
        for keys in _batches(store.facts.scan(end=horizon), lambda rows: rows["key"] != 0):
            store.writer.write([(key, Gone.EXPIRED) for key in keys], {})
            expired = True
    if expired:
        purge(store)
    else:
        _sweep_texts(store)


def purge(store: Store) -> None:
    """Finish an erasure: drop the unused texts, and leave no trace in the embedded store's files."""
    _sweep_texts(store)
    if not store.settings.redis:
        rewrite_files(store.client)


def _sweep_texts(store: Store) -> None:
    while suspects := store.texts.suspects(_BATCH):
        with store.writer.paused():
            unused = store.texts.unused(suspects)
            store.texts.drop(unused, len(store.catalog.models()))
            store.corrections.delete(*map(str, unused))
            store.texts.acquit(suspects)


def _reapply_rules(store: Store, chosen: Callable[[Rows], np.ndarray]) -> Iterator[Written]:
    for keys in _batches(store.facts.scan(), chosen):
        yield store.writer.write(list(store.facts.lookup(keys).items()), {})


def _batches(scan: Iterator[Rows], chosen: Callable[[Rows], np.ndarray]) -> Iterator[list[int]]:
    for rows in scan:
        keys = rows["key"][chosen(rows)].tolist()
        yield from (keys[at : at + _BATCH] for at in range(0, len(keys), _BATCH))
