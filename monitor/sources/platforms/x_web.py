"""Responses of X's web client, as Zeeschuimer and twscrape capture them."""

from collections.abc import Iterator
from typing import Any

from monitor.records import Json, Post
from monitor.sources.places import country_code, country_of_place
from monitor.sources.platforms.tweets import as_repost, as_version, tweet


def is_tweet(node: Json) -> bool:
    legacy = node.get("legacy")
    return isinstance(legacy, dict) and "full_text" in legacy


def tweets_in(response: Any) -> Iterator[Json]:
    """The tweets of any timeline, in order, without those they quote or repost and without advertisements."""
    waiting = [response]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting.extend(reversed(node))
        elif isinstance(node, dict):
            if is_tweet(node):
                yield node
            elif "promotedMetadata" not in node:
                waiting.extend(reversed(node.values()))


def post(result: Json) -> Post:
    read = _own_words(result)
    legacy, user = result["legacy"], _user(result)
    location = _at(user, "location", "location") or _at(user, "legacy", "location")
    read.country = country_code(_at(legacy, "place", "country_code")) or country_of_place(location)
    original = next(tweets_in(legacy.get("retweeted_status_result")), None)
    return as_repost(read, _own_words(original)) if original else read


def _own_words(result: Json) -> Post:
    legacy, user = result["legacy"], _user(result)
    read = tweet(
        result.get("rest_id") or legacy.get("id_str"),
        _at(result, "note_tweet", "note_tweet_results", "result", "text") or legacy["full_text"],
        legacy.get("created_at"),
        _at(user, "core", "screen_name") or _at(user, "legacy", "screen_name"),
        user.get("rest_id") or legacy.get("user_id_str"),
        legacy.get("lang"),
    )
    edits = _at(result, "edit_control", "edit_control_initial") or result.get("edit_control")
    return as_version(read, _at(edits, "edit_tweet_ids"))


def _user(result: Json) -> Json:
    return _at(result, "core", "user_results", "result") or {}


def _at(node: Any, *path: str) -> Any:
    for key in path:
        node = node.get(key) if isinstance(node, dict) else None
    return node
