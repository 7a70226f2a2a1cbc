"""Whether data is flowing, and if not, where it stops. Imports no Kafka client unless Kafka is asked."""

import secrets

from monitor.records import Json
from monitor.settings import Settings
from monitor.store import Store
from monitor.times import MINUTE, SECOND, iso, now

STATE = "stream"  # a table: the consumer group, the last batch and the last round
WORKERS = "workers"  # a table: each worker's last heartbeat
BEAT_SECONDS = 5
_SILENCE = 30 * SECOND  # after which a worker counts as gone
_QUIET = 5 * MINUTE  # without a batch, after which data no longer counts as flowing


def consumer_group(store: Store) -> str:
    """The group belongs to the store, so two stores never split a stream and a new one misses nothing."""
    state = store.table(STATE)
    state.put_new("group", f"monitor.{store.dataset}.{secrets.token_hex(4)}")
    return state.get("group")


def describe_flow(settings: Settings, store: Store | None) -> Json:
    """`stops_at` is null, `source`, `kafka` or `worker`. `store` is None where no worker has made one yet."""
    state = dict(store.table(STATE).items()) if store else {}
    beats = [{"name": name} | beat for name, beat in store.table(WORKERS).items()] if store else []
    workers = [beat for beat in beats if now() - beat["seen"] < _SILENCE]
    waiting = max(workers, key=lambda worker: worker["seen"])["lag"] if workers else None
    unreachable = None
    if settings.kafka:
        waiting, unreachable = _ask_kafka(settings, state.get("group"))

    last_batch = state.get("last_batch")
    troubles = [worker["trouble"] for worker in workers if worker["trouble"]]
    backlog = f"{waiting:,} record{' waits' if waiting == 1 else 's wait'} in Kafka" if waiting else ""
    running = f"{len(workers)} worker{' is' if len(workers) == 1 else 's are'} running"
    stops_at: str | None = "worker"
    if unreachable:
        stops_at, summary = "kafka", f"Data stops at Kafka. {unreachable}"
    elif not workers and not state and not settings.kafka:
        stops_at = None
        summary = "No worker has run on this dataset: posts come in only while `replay` or `follow` runs."
    elif not workers:
        failure = f" The last one stopped: {state['failure']}" if "failure" in state else ""
        summary = (
            f"Data stops at the worker: none is running{backlog and ', and ' + backlog}.{failure} "
            "Start `monitor worker`, with the same --dataset and --redis or --home as here."
        )
    elif len(troubles) == len(workers):
        stops_at = "kafka" if "Kafka" in troubles[0] else "worker"
        summary = f"Data is not flowing: the worker is {troubles[0]}."
    elif not waiting and (last_batch is None or now() - last_batch > _QUIET):
        stops_at = "source"
        since = f"nothing has come since {_second(last_batch)}" if last_batch else "nothing has come yet"
        summary = (
            f"Data stops at the source: {running}, but {since}. "
            "Start `monitor follow` or `monitor replay` with --kafka."
        )
    elif waiting and now() - max(last_batch or 0, *(worker["started"] for worker in workers)) > _QUIET:
        summary = f"Data stops at the worker: {running} and {backlog}, but none is read. See its log."
    else:
        stops_at = None
        summary = f"Data is flowing: {running} and {backlog or 'nothing waits in Kafka'}."
        if troubles:
            summary += f" One worker is {troubles[0]}."
    return {
        "summary": summary,
        "flowing": bool(workers) and not stops_at,
        "stops_at": stops_at,
        "waiting": waiting,
        "last_batch": _second(last_batch),
        "last_round": _second(state.get("round_ended")),
        "workers": [
            beat | {"seen": _second(beat["seen"]), "started": _second(beat["started"])} for beat in workers
        ],
    }


def _second(instant: int | None) -> str | None:
    return None if instant is None else iso(instant // SECOND * SECOND)


def _ask_kafka(settings: Settings, group: str | None) -> tuple[int | None, str | None]:
    from monitor.stream.broker import BrokerError
    from monitor.stream.topics import open_topics

    try:
        with open_topics(settings) as topics:
            return topics.backlog(group) if "posts" in topics.existing() else 0, None
    except BrokerError as error:
        return None, str(error)
