"""JSON as collectors write it, within the limits."""

import json
from typing import Any

import orjson

from monitor.errors import BadRecord
from monitor.records import Json
from monitor.sources import limits

NOT_JSON = "the record is not valid JSON"
NOT_AN_OBJECT = "the record is not a JSON object"


def parse_json(raw: str | bytes) -> Any:
    if len(raw) > limits.RECORD_SIZE:
        raise BadRecord(limits.TOO_LARGE)
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError:
        pass
    try:
        return json.loads(raw, strict=False)  # it also takes half an emoji, and pandas's NaN
    except RecursionError:
        raise BadRecord(limits.TOO_DEEP) from None
    except ValueError:
        raise BadRecord(NOT_JSON) from None


def flattened(message: Json, prefix: str = "", depth: int = 3) -> Json:
    """Nested keys as `author.userName`, the way tables name them."""
    flat = {}
    for key, value in message.items():
        if not isinstance(value, dict):
            flat[prefix + key] = value
        elif depth > 1:
            flat |= flattened(value, f"{prefix}{key[:100]}.", depth - 1)
    return flat
