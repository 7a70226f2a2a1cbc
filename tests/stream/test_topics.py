"""What needs a broker but no worker."""

import subprocess
import sys
from dataclasses import replace

import orjson

from monitor.pipeline import Pipeline
from monitor.records import Post
from monitor.store import open_store
from monitor.stream.jobs import run_round
from monitor.stream.producer import Publisher
from monitor.stream.topics import open_topics
from monitor.times import DAY, WEEK
from tests.kafka_broker import wait_until
from tests.keyword_model import KeywordAnalyser
from tests.stream.rig import command, compacted, environment, topic_records
from tests.stream.workload import START


def test_forgetting_sends_tombstones_at_once_with_kafka_and_else_in_the_next_round(streamed):
    posts = [Post(name, f"so rushed, says {name}", START, name) for name in ("ann", "bob", "cy")]
    labels = Pipeline(open_store(streamed, create=True), KeywordAnalyser()).step(posts).labels
    users = {label.id: label.author for label in labels}
    with Publisher(streamed) as publisher:
        publisher.publish("labels", ((label.id, label.wire()) for label in labels))
    run_round(streamed, ())
    assert set(compacted(streamed, "scores", "user")) == set(users.values())

    assert command(streamed, "forget", "ann").returncode == 0
    assert topic_records(streamed, "labels")[-1] == {"id": "ann", "deleted": True}
    assert {"user": users["ann"], "deleted": True} in topic_records(streamed, "scores")

    assert command(replace(streamed, kafka=None), "forget", "bob").returncode == 0
    run_round(streamed, ())
    assert set(compacted(streamed, "labels")) == {"cy"}
    assert set(compacted(streamed, "scores", "user")) == {users["cy"]}


def test_a_retention_reaches_the_topics_and_can_be_lifted(streamed):
    def kept(role):
        policy = topics.policy(role)
        return int(policy["retention.ms"]) if "delete" in policy["cleanup.policy"] else None

    with open_topics(streamed) as topics:
        topics.create()
        assert (kept("posts"), kept("labels"), topics.uncompacted()) == (WEEK, None, [])
        topics.expire_after(90 * DAY)
        wait_until(lambda: (kept("posts"), kept("labels")) == (WEEK, 90 * DAY), "labels expire", 20)
        topics.expire_after(2 * DAY)
        wait_until(lambda: (kept("posts"), kept("labels")) == (2 * DAY, 2 * DAY), "both expire", 20)
        topics.expire_after(None)
        wait_until(lambda: kept("labels") is None, "labels stay", 20)


def test_the_posts_topic_can_get_more_partitions_but_never_fewer(streamed):
    with open_topics(streamed) as topics:
        for asked, has in ((2, 2), (None, 2), (4, 4), (3, 4)):
            topics.create(asked)
            wait_until(lambda has=has: len(topics.partitions("posts")) == has, f"it has {has}", 20)


def test_a_subscriber_that_comes_before_its_topic_misses_nothing(streamed):
    assert "no topic" in command(streamed, "subscribe", "alerts", "--no-follow").stderr
    arguments = [sys.executable, "-m", "monitor", "subscribe", "alerts", "--limit", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(arguments, env=environment(streamed), **pipes) as subscriber:
        try:
            assert b"Waiting" in subscriber.stderr.readline()
            with Publisher(streamed) as publisher:
                publisher.publish("alerts", [(name, {"id": name}) for name in "abc"])
            lines = subscriber.communicate(timeout=60)[0].splitlines()
        finally:
            subscriber.kill()
    assert [orjson.loads(line) for line in lines] == [{"id": "a"}, {"id": "b"}]
