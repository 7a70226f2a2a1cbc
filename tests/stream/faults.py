"""Injects faults while real workers label a seeded stream, then compares the end with a calm run's."""

import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

import psutil
import redis

from monitor.settings import Settings
from monitor.stream.app import SESSION
from monitor.stream.broker import BrokerError
from monitor.stream.producer import Publisher
from tests.kafka_broker import KafkaServer, wait_until
from tests.stream import workload
from tests.stream.rig import Proxy, RedisServer, WorkerProcess, wait_until_read


class Rig:
    """Kafka, Redis and two workers. Each fault is a context manager: posts keep coming while it lasts."""

    def __init__(self, stack, folder, seed, score_every):
        self.stack, self.folder, self.draw = stack, folder, random.Random(seed)
        self.kafka, self.redis = KafkaServer(folder / "kafka"), RedisServer(folder / "redis")
        self.kafka_wire = stack.enter_context(Proxy(self.kafka.port))
        self.redis_wire = stack.enter_context(Proxy(self.redis.port))
        address = f"127.0.0.1:{self.kafka_wire.port}"
        self.kafka.properties.append(f"advertised.listeners=PLAINTEXT://{address}")
        stack.enter_context(self.kafka)
        stack.enter_context(self.redis)
        self.settings = Settings("faults", folder, self.redis.url, address, key="the same in both runs")
        self._score_every = score_every
        self.workers = []

    def new_worker(self, name, dataset="faults"):
        settings = replace(self.settings, dataset=dataset, redis=f"redis://127.0.0.1:{self.redis_wire.port}")
        log = self.folder / f"{name}.log"
        return self.stack.enter_context(WorkerProcess(settings, log, "--score-every", self._score_every))

    @contextmanager
    def worker_killed(self):
        worker = self.draw.choice(self.workers)
        worker.kill()
        yield
        worker.start().ready()

    @contextmanager
    def worker_paused(self):
        """For longer than its session, so that it wakes up holding a batch that is no longer its own."""
        worker = self.draw.choice(self.workers)
        worker.process.send_signal(signal.SIGSTOP)
        yield
        time.sleep(SESSION + 3)
        worker.process.send_signal(signal.SIGCONT)

    @contextmanager
    def rebalance(self):
        leaving = self.draw.choice(self.workers)
        assert leaving.stop() == 0, leaving.log
        yield
        leaving.start().ready()

    @contextmanager
    def broker_restarted(self):
        self.kafka.kill()
        yield
        self.kafka.start()

    @contextmanager
    def redis_restarted(self):
        self.redis.kill()
        yield
        time.sleep(1)
        self.redis.start()

    @contextmanager
    def redis_out_of_memory(self):
        self.redis.client.config_set("maxmemory", 1)
        yield
        time.sleep(2)
        self.redis.client.config_set("maxmemory", 0)

    @contextmanager
    def redis_connection_cut(self):
        self.redis_wire.cut()
        yield

    @contextmanager
    def kafka_connection_cut(self):
        self.kafka_wire.after(self.draw.randrange(1, 50_000)).wait(5)  # into the labels
        self.kafka_wire.cut()
        yield

    @contextmanager
    def killed_while_scoring(self):
        worker, child = wait_until(self._scoring, "a round is publishing", 300)
        worker.kill()
        yield
        wait_until(lambda: _gone(child), "the round has died with its worker", 30)
        worker.start().ready()

    def _scoring(self):
        for worker in self.workers:
            for child in psutil.Process(worker.process.pid).children():
                with suppress(psutil.Error):
                    if any(
                        link.raddr and link.raddr.port == self.kafka_wire.port
                        for link in child.net_connections()
                    ):
                        return worker, child
        return None


FAULTS = (
    Rig.worker_killed,
    Rig.worker_paused,
    Rig.rebalance,
    Rig.broker_restarted,
    Rig.redis_restarted,
    Rig.redis_out_of_memory,
    Rig.redis_connection_cut,
    Rig.kafka_connection_cut,
    Rig.killed_while_scoring,
)


def _gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def run(folder, posts, faults, seed=0, score_every="2s", tell=print):
    """The end states of a run with no faults and of one with these, in a seeded order."""
    parts = list(workload.rounds(posts, len(faults), seed))
    with ExitStack() as stack:
        rig = Rig(stack, folder, seed, score_every)
        calm = _calm_run(rig, parts)
        tell("The run with no faults has ended.")

        rig.workers = [rig.new_worker(name) for name in ("first", "second")]
        publisher = stack.enter_context(Publisher(rig.settings))
        sender = stack.enter_context(ThreadPoolExecutor(1))
        for worker in rig.workers:
            worker.ready()
        for fault, (first, second) in zip(rig.draw.sample(faults, len(faults)), parts, strict=True):
            began = time.monotonic()
            under_way = rig.redis_wire.after(rig.draw.randrange(10, 60) * len(first))
            publisher.publish("posts", first)
            assert under_way.wait(120), "no worker took the posts"
            with fault(rig):
                sent = sender.submit(_send, publisher, second)
            sent.result()
            _settle(rig)
            tell(f"{fault.__name__.replace('_', ' ')}: caught up after {time.monotonic() - began:.1f} s")
        workload.wait_for_scoring(rig.settings)
        for worker in rig.workers:
            assert worker.stop() == 0 and "Traceback" not in worker.log, worker.log
        return calm, workload.end_state(rig.settings)


def _send(publisher, messages):
    """On a slow machine a broker's restart can outlast the publisher's patience. A user would send again."""
    try:
        publisher.publish("posts", messages)
    except BrokerError:
        time.sleep(30)
        publisher.publish("posts", messages)


def _calm_run(rig, parts):
    settings = replace(rig.settings, dataset="calm")
    with Publisher(settings) as publisher:
        publisher.publish("posts", (message for first, second in parts for message in first + second))
    worker = rig.new_worker("calm", "calm")
    wait_until_read(settings, worker, seconds=900)
    workload.wait_for_scoring(settings)
    worker.stop()
    return workload.end_state(settings)


def _settle(rig):
    wait_until(lambda: _answers(rig.redis.client), "Redis has loaded")
    wait_until_read(rig.settings, *rig.workers, seconds=400)


def _answers(client):
    with suppress(redis.ConnectionError):
        return client.exists("anything") == 0
    return False
