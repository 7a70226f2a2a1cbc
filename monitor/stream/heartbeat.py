"""Every few seconds a worker asks Kafka for its lag, and tells the store that it is alive."""

import os
import socket
from contextlib import suppress
from threading import Event, Thread

from monitor.store import Store
from monitor.store.connection import FAILURES, reason
from monitor.stream.broker import BrokerError
from monitor.stream.flow import BEAT_SECONDS, STATE, WORKERS
from monitor.stream.topics import open_topics
from monitor.stream.vitals import Vitals, log
from monitor.times import HOUR, now

_REPORT_EVERY = 12  # beats


class Heartbeat(Thread):
    def __init__(self, store: Store, vitals: Vitals, group: str, metrics: str) -> None:
        super().__init__(name=f"{socket.gethostname()}:{os.getpid()}", daemon=True)
        self._store, self._vitals, self._group, self._metrics = store, vitals, group, metrics
        self._state, self._workers = store.table(STATE), store.table(WORKERS)
        self._began, self._ended, self._hurry = now(), False, Event()
        self._lag: int | None = None
        self._last_batch: int | None = None

    def run(self) -> None:
        beats = reported = 0
        with suppress(*FAILURES):
            self._state.delete("failure")
            self._workers.delete(
                *(name for name, beat in self._workers.items() if now() - beat["seen"] > HOUR)
            )
        while not self._ended:
            self._hurry.clear()
            self._ask_kafka()
            self._tell_store()
            if (beats := beats + 1) % _REPORT_EVERY == 0 and self._vitals.tally.read != reported:
                reported = self._vitals.tally.read
                log.info("%s; %s waiting.", self._vitals.summary(), f"{self._lag or 0:,}")
            self._hurry.wait(BEAT_SECONDS)

    def hurry(self) -> None:
        self._hurry.set()

    def end(self, failure: str | None) -> None:
        self._ended = True
        self.hurry()
        self.join(timeout=1)
        with suppress(*FAILURES):
            # Leave nothing behind in a dataset that was deleted.
            if self._workers.delete(self.name) and self._store.catalog.exists():
                self._note_last_batch()
                self._state.update({"failure": failure} if failure else {})

    def _ask_kafka(self) -> None:
        try:
            with open_topics(self._store.settings) as topics:
                self._lag = topics.backlog(self._group)
        except BrokerError:
            self._vitals.wait_for("Kafka", f"waiting for Kafka at {self._store.settings.kafka}", "heartbeat")
        else:
            self._vitals.lag.set(self._lag)
            self._vitals.carry_on("Kafka", "heartbeat")

    def _tell_store(self) -> None:
        vitals = self._vitals
        try:
            if self._store.catalog.exists() and not self._ended:
                vitals.carry_on("Redis", "heartbeat")
                beat = {"seen": now(), "started": self._began, "read": vitals.tally.read, "lag": self._lag}
                self._workers.put(self.name, beat | {"trouble": vitals.trouble, "metrics": self._metrics})
                self._note_last_batch()
                vitals.last_scored = self._state.get("round_ended")
        except FAILURES as error:
            vitals.wait_for("Redis", f"waiting for {self._store.place} ({reason(error)})", "heartbeat")

    def _note_last_batch(self) -> None:
        if (last_batch := self._vitals.last_batch) != self._last_batch:
            self._state.put("last_batch", last_batch)
            self._last_batch = last_batch
