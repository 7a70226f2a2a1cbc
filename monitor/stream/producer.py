"""Sends records to a dataset's topics with kafka-python."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Self

import orjson
from kafka import KafkaProducer

from monitor.records import Coverage, Json, Record, Rejected
from monitor.settings import Settings
from monitor.stream.broker import MESSAGE_LIMIT, Broker
from monitor.stream.topics import open_topics
from monitor.times import DAY

_UNACKNOWLEDGED = 5000  # messages; the client's own buffer has no limit
_PATIENCE = 60_000  # milliseconds; enough for a broker to restart


def encode(key: str, record: Json | None) -> tuple[bytes, bytes | None]:
    return key.encode(), None if record is None else orjson.dumps(record)


def key_of(record: Record) -> str:
    """A post, its edits and its deletion share a key, and so a partition and a worker."""
    if isinstance(record, Rejected):
        return record.digest
    return record.source if isinstance(record, Coverage) else record.id


class Publisher:
    """A context manager that creates the dataset's topics and sends to them."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._broker = Broker.of(settings)

    def __enter__(self) -> Self:
        with open_topics(self._settings) as topics:
            topics.create()
        with self._broker.connecting():
            self._producer = KafkaProducer(
                **self._broker.client_options(),
                acks="all",
                # A post counts once anyway. One request at a time keeps the order through retries.
                enable_idempotence=False,
                max_in_flight_requests_per_connection=1,
                linger_ms=1000,  # every call ends with a flush
                batch_size=2**18,
                max_request_size=MESSAGE_LIMIT,
                delivery_timeout_ms=_PATIENCE,
                allow_auto_create_topics=False,
                metrics_enabled=False,
            )
        return self

    def __exit__(self, *_: object) -> None:
        self._producer.close(timeout=1)

    def send_records(self, records: Sequence[Record]) -> None:
        """Send to the posts topic, and return once Kafka has acknowledged every record."""
        self.publish("posts", ((key_of(record), record.wire()) for record in records))

    def publish(self, role: str, items: Iterable[tuple[str, Json | None]]) -> None:
        """Send keyed records, where None is a tombstone, and return once Kafka has acknowledged them all."""
        topic = self._settings.topic(role)
        messages = (encode(key, record) for key, record in items)
        with self._broker.explaining(f"take records for {topic}"):
            while sent := [
                self._producer.send(topic, value, key) for key, value in islice(messages, _UNACKNOWLEDGED)
            ]:
                self._producer.flush(timeout=_PATIENCE / 1000)
                for delivery in sent:
                    delivery.get(timeout=0)

    def stir_quiet_topics(self, quiet_for: int = DAY) -> None:
        """Kafka compacts a segment only after a later record has closed it, so a last tombstone would wait
        for ever. A tombstone with an empty key, which names nothing, closes it."""
        with open_topics(self._settings) as topics, self._broker.explaining("close a segment"):
            for at in topics.quiet(quiet_for):
                self._producer.send(at.topic, None, b"", partition=at.partition).get(_PATIENCE / 1000)
