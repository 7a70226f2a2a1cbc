"""Reads an output topic with kafka-python."""

from collections.abc import Callable, Iterator
from contextlib import closing

import orjson
from kafka import KafkaConsumer

from monitor.settings import Settings
from monitor.stream.broker import Broker
from monitor.stream.topics import open_topics


def subscribe(
    settings: Settings,
    role: str,
    *,
    from_beginning: bool = False,
    follow: bool = True,
    on_listening: Callable[[], None] = lambda: None,
) -> Iterator[list[bytes]]:
    """Yield JSON lines as they arrive. Joins no group, so every reader sees every record."""
    with open_topics(settings) as topics:
        # The reader may come before the first worker.
        topics.create()
        partitions = topics.partitions(role)
    broker = Broker.of(settings)
    with broker.connecting():
        consumer = KafkaConsumer(
            **broker.client_options(),
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            allow_auto_create_topics=False,
            max_poll_records=2000,
            metrics_enabled=False,
        )
    with closing(consumer), broker.explaining(f"serve {settings.topic(role)}"):
        consumer.assign(partitions)
        ends = consumer.end_offsets(partitions)
        for partition, offset in (consumer.beginning_offsets(partitions) if from_beginning else ends).items():
            consumer.seek(partition, offset)
        on_listening()
        while follow or any(consumer.position(partition) < end for partition, end in ends.items()):
            fetched = consumer.poll(timeout_ms=1000)
            if not fetched and not follow:
                broker.knock()
            for messages in fetched.values():
                yield [message.value or _tombstone(role, message.key) for message in messages]


def _tombstone(role: str, key: bytes) -> bytes:
    return orjson.dumps({"user" if role == "scores" else "id": key.decode(), "deleted": True})
