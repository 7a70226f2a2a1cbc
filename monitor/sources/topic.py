"""Messages of the posts topic."""

from monitor.errors import BadRecord
from monitor.records import Record
from monitor.sources import limits
from monitor.sources.checks import rejected
from monitor.sources.json_values import parse_json
from monitor.sources.messages import POST_KEYS, MessageReader, from_source
from monitor.sources.rows import RowReader

_TOPIC_ROWS = RowReader()  # remembers the layouts that it has seen


def decode(raw: bytes, where: str, source: str = "") -> list[Record]:
    """The records in one message of the posts topic. Never raises: a bad message becomes `Rejected`."""
    if not raw or raw.isspace():
        return []  # a keep-alive
    try:
        message = parse_json(raw)
    except BadRecord as error:
        return [rejected(error, raw, where)]
    records = MessageReader(_TOPIC_ROWS).records(message, where)
    _TOPIC_ROWS.dates.order = None  # one producer's dates say nothing about another's
    if isinstance(message, dict) and "source" in message and POST_KEYS.issuperset(message):
        named = message["source"]
        source = named[: limits.NAME_LENGTH] if isinstance(named, str) and named.isprintable() else source
    return from_source(records, source)
