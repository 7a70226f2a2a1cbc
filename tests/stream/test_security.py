"""TLS, SASL and passwords, against real servers. The same broker shows that tombstones erase."""

import subprocess
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import pytest
from kafka import KafkaAdminClient
from kafka.admin import ConfigResource, ConfigResourceType

from monitor.errors import MonitorError
from monitor.records import Post
from monitor.store import open_store
from monitor.stream import broker
from monitor.stream.producer import Publisher
from monitor.stream.topics import open_topics
from tests.kafka_broker import KafkaServer, free_ports, listening, require, wait_until
from tests.stream import workload
from tests.stream.rig import RedisServer, compacted, topic_records, wait_until_read

PASSWORD = "correct-horse"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """Self-signed, so that it serves as authority, server and client."""
    require("openssl")
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", "key.pem", "-out", "cert.pem"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    files = SimpleNamespace(**{name: folder / f"{name}.pem" for name in ("key", "cert", "both")})
    files.both.write_text(files.key.read_text() + files.cert.read_text())
    return files


@pytest.fixture(scope="module")
def secured(tmp_path_factory, certificate):
    require("java", "mvn")
    server = KafkaServer(tmp_path_factory.mktemp("secured"))
    ports = free_ports(2)
    server.sasl, server.mutual = (f"127.0.0.1:{port}" for port in ports)
    module = "org.apache.kafka.common.security"
    server.environment["KAFKA_SCRAM_USER"] = f"SCRAM-SHA-512=[name=analyst,password={PASSWORD}]"
    server.properties += [
        f"listeners=PLAINTEXT://{server.address},SASL_SSL://{server.sasl},SSL://{server.mutual},"
        f"CONTROLLER://127.0.0.1:{server.controller_port}",
        "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,CONTROLLER:PLAINTEXT",
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={certificate.both}",
        "ssl.truststore.type=PEM",
        f"ssl.truststore.location={certificate.cert}",
        "listener.name.ssl.ssl.client.auth=required",
        "sasl.enabled.mechanisms=SCRAM-SHA-512,PLAIN",
        f"listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config={module}.scram.ScramLoginModule required;",
        f"listener.name.sasl_ssl.plain.sasl.jaas.config={module}.plain.PlainLoginModule required "
        f'user_analyst="{PASSWORD}";',
        "log.cleaner.backoff.ms=200",
    ]
    with server:
        wait_until(lambda: all(map(listening, ports)), "every listener is open")
        yield server


@pytest.fixture
def log_in(monkeypatch):
    def set_variables(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"MONITOR_KAFKA_{name.upper()}", str(value))

    return set_variables


@pytest.fixture
def secured_redis(tmp_path, certificate):
    server = RedisServer(tmp_path / "redis", "--requirepass", PASSWORD, "--tls-auth-clients", "no")
    server.binary = require("redis-server")  # the embedded build has no TLS
    server.options += ["--tls-port", server.second_port, "--tls-cert-file", certificate.cert]
    server.options += ["--tls-key-file", certificate.key]
    with server:
        yield f"rediss://:{PASSWORD}@127.0.0.1:{server.second_port}?ssl_ca_certs={certificate.cert}"


def test_the_whole_path_with_scram_and_tls_for_kafka_and_a_password_and_tls_for_redis(
    secured, secured_redis, certificate, log_in, settings, start_worker
):
    log_in(ca=certificate.cert, username="analyst", password=PASSWORD)
    settings = replace(settings, kafka=secured.sasl, redis=secured_redis)
    with Publisher(settings) as publisher:
        publisher.send_records([Post("1", "Vaccines are poison", workload.START, "ann")])
    worker = start_worker(settings, "--score-every", "1")
    wait_until_read(settings, worker)
    assert set(compacted(settings, "labels")) == {"1"}
    wait_until(lambda: compacted(settings, "scores", "user"), "a score is published")
    assert PASSWORD not in worker.log + str(open_store(settings).table("workers").items())


def test_a_client_certificate(secured, certificate, log_in, settings, start_worker):
    log_in(ca=certificate.cert, cert=certificate.cert, key=certificate.key)
    settings = replace(settings, kafka=secured.mutual)
    with Publisher(settings) as publisher:
        publisher.send_records([Post("1", "Vaccines are poison", workload.START)])
    wait_until_read(settings, start_worker(settings))
    assert set(compacted(settings, "labels")) == {"1"}


def test_sasl_plain(secured, certificate, log_in, settings):
    log_in(ca=certificate.cert, username="analyst", password=PASSWORD, mechanism="plain")
    with open_topics(replace(settings, kafka=secured.sasl)) as topics:
        topics.create()
        assert "posts" in topics.existing()


@pytest.mark.parametrize(
    ("listener", "given", "named"),
    [
        ("sasl", {"ca": True, "username": "analyst", "password": "wrong-horse"}, "MONITOR_KAFKA_PASSWORD"),
        ("sasl", {"username": "analyst", "password": PASSWORD}, "MONITOR_KAFKA_CA"),
        ("sasl", {}, "MONITOR_KAFKA_TLS=1"),
        ("address", {"username": "analyst", "password": PASSWORD}, "did not answer in TLS"),
        ("mutual", {"ca": True}, "MONITOR_KAFKA_CERT"),
    ],
)
def test_a_wrong_way_in_names_its_fix(
    secured, certificate, log_in, settings, monkeypatch, listener, given, named
):
    monkeypatch.setattr(broker, "CONNECT_SECONDS", 1)
    log_in(**given | {"ca": certificate.cert if "ca" in given else ""})
    with pytest.raises(MonitorError, match=named) as caught:
        Publisher(replace(settings, kafka=getattr(secured, listener))).__enter__()
    assert "horse" not in str(caught.value)


def test_redis_refuses_a_wrong_password_and_an_unknown_certificate(secured_redis, settings):
    for url, named in [
        (secured_redis.replace("correct", "wrong"), "password"),
        (secured_redis.partition("?")[0], "certificate"),
    ]:
        with pytest.raises(MonitorError, match=named) as caught:
            open_store(replace(settings, redis=url), create=True)
        assert "horse" not in str(caught.value)


def test_a_tombstone_erases_a_label_from_the_files_of_a_quiet_topic(secured, settings):
    settings = replace(settings, kafka=secured.address)

    def on_disk(words):
        held = b""
        for file in (secured.folder / "data").glob(f"{settings.topic('labels')}-*/*.log*"):
            with suppress(FileNotFoundError):
                held += file.read_bytes()
        return words in held

    with Publisher(settings) as publisher:
        publisher.publish("labels", [("1", {"text": "erase me"}), ("2", {"text": "keep me"}), ("1", None)])
    assert on_disk(b"erase me")
    # Only the clock is hurried: a day becomes a second.
    hurried = dict.fromkeys(("max.compaction.lag.ms", "segment.ms", "file.delete.delay.ms"), "1000")
    with KafkaAdminClient(bootstrap_servers=secured.address) as admin:
        admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, settings.topic("labels"), hurried)])
    with Publisher(settings) as publisher:
        wait_until(lambda: publisher.stir_quiet_topics(1000) or not on_disk(b"erase me"), "it is erased", 30)
    assert on_disk(b"keep me")
    assert topic_records(settings, "labels")[0] == {"text": "keep me"}
    assert all(record.get("id") != "" for record in topic_records(settings, "labels"))
