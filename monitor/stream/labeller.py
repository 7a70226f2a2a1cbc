"""Messages from the posts topic in, messages for the output topics out. Runs off the event loop."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Event
from typing import TypeVar

from aiokafka import ConsumerRecord

from monitor.errors import MonitorError
from monitor.pipeline import Pipeline
from monitor.records import Record
from monitor.sources import decode
from monitor.sources.checks import rejected
from monitor.store import UNAVAILABLE
from monitor.store.connection import connect, reason
from monitor.stream.producer import encode
from monitor.stream.vitals import Vitals

UPKEEP_SECONDS = 60

Outputs = dict[str, dict[bytes, bytes | None]]  # by role, then by key; None is a tombstone
Result = TypeVar("Result")


class Stopped(Exception):
    """The worker was told to stop while it waited for Redis or Kafka."""


class Labeller:
    def __init__(self, pipeline: Pipeline, vitals: Vitals, stopping: Event) -> None:
        self._pipeline, self._vitals, self._stopping = pipeline, vitals, stopping
        self._upkeep_due = time.monotonic()

    def label(self, messages: Sequence[ConsumerRecord], again: bool = False) -> Outputs:
        records = [record for message in messages for record in _records(message)]
        outcome = self._patiently(lambda: self._pipeline.step(records))
        if not again:
            self._vitals.count(outcome)
        labels = dict(encode(label.id, label.wire()) for label in outcome.labels)
        return {
            "labels": labels | dict(encode(post, None) for post in outcome.deleted),
            "rejected": dict(encode(bad.digest, bad.wire()) for bad in outcome.rejected),
        }

    def upkeep_is_due(self) -> bool:
        return time.monotonic() >= self._upkeep_due

    def upkeep(self) -> None:
        self._patiently(self._pipeline.upkeep)
        self._upkeep_due = time.monotonic() + UPKEEP_SECONDS

    def _patiently(self, work: Callable[[], Result]) -> Result:
        """Wait for as long as Redis is away or full. Any other failure would hit every record: let it out."""
        store = self._pipeline.store
        while True:
            try:
                result = work()
            except UNAVAILABLE as error:
                self._vitals.wait_for("Redis", f"waiting for {store.place} ({reason(error)})", "agent")
            else:
                self._vitals.carry_on("Redis", "agent")
                return result
            if self._stopping.wait(0.5):
                raise Stopped
            if not store.settings.redis:
                with suppress(MonitorError):
                    connect(store.settings)  # starts the embedded server again


def _records(message: ConsumerRecord) -> list[Record]:
    where = f"{message.topic}, partition {message.partition}, offset {message.offset}"
    if not message.value or message.value.isspace():
        return [rejected("the message is empty", b"", where)]
    return decode(message.value, where, message.topic)
