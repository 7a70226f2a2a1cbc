"""The short form of benchmarks/faults.py, and several workers on a cluster."""

from dataclasses import replace

from monitor.stream.producer import Publisher
from tests.kafka_broker import require, wait_until
from tests.stream import faults, workload
from tests.stream.rig import redis_cluster, wait_until_read


def test_one_fault_of_each_kind_changes_nothing(tmp_path):
    require("java", "mvn")
    calm, troubled = faults.run(tmp_path, 4500, faults.FAULTS, score_every="1s")
    assert len(calm["labels topic"]) == len(calm["rows"]) > 4000
    assert calm["edges"] and calm["rejected"] and calm["scores topic"]
    assert not workload.differences(calm, troubled)


def test_three_workers_on_a_cluster_end_as_one_on_one_redis(streamed, start_worker, tmp_path):
    ((first, second),) = workload.rounds(3000, 1, seed=1, texts=100)
    with redis_cluster(tmp_path) as nodes, Publisher(streamed) as publisher:
        # Each store has its own consumer group, so both read the same posts topic.
        outputs = {role: f"{streamed.dataset}.cluster-{role}" for role in ("labels", "scores", "rejected")}
        scaled = replace(streamed, redis=nodes[0].url, topics=outputs)
        alone = start_worker(streamed, "--score-every", "1")
        several = [start_worker(scaled, "--score-every", "1") for _ in range(3)]
        for worker in several:
            worker.ready()
        publisher.publish("posts", first)
        wait_until(lambda: nodes[1].client.dbsize() > 50, "the workers are writing")
        nodes[1].kill()
        publisher.publish("posts", second)
        nodes[1].start()
        wait_until(lambda: nodes[1].client.cluster("info")["cluster_state"] == "ok", "the node is back")
        for settings, workers in ((streamed, [alone]), (scaled, several)):
            wait_until_read(settings, *workers)
            workload.wait_for_scoring(settings)
        assert all(worker.metrics()["monitor_records_total stored"] for worker in several)
        assert all(node.client.dbsize() for node in nodes)
        assert not workload.differences(workload.end_state(streamed), workload.end_state(scaled))
