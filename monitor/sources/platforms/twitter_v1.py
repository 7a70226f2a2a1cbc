"""Twitter's API v1.1: tweets, and the notices in its streams."""

from monitor.records import Coverage, Deletion, Json, Post, Record
from monitor.sources.checks import check_time
from monitor.sources.dates import platform_time
from monitor.sources.ids import identifier
from monitor.sources.places import country_code, country_of_place
from monitor.sources.platforms.tweets import as_repost, as_version, tweet

NOTICES = frozenset(
    ["delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends"]
)


def post(status: Json) -> Post:
    user = status.get("user") or {}
    read = _own_words(status)
    place = status.get("place") or {}
    read.country = country_code(place.get("country_code")) or country_of_place(user.get("location"))
    original = status.get("retweeted_status")
    return as_repost(read, _own_words(original)) if original else read


def notice(message: Json, latest: int) -> list[Record]:
    """`latest` stands in for the time of a limit notice that has none."""
    if "delete" in message:
        status = message["delete"].get("status")
        return [Deletion(identifier(status.get("id_str") or status["id"]) or "")] if status else []
    if "limit" in message:
        time = check_time(platform_time(message["limit"].get("timestamp_ms") or latest))
        return [Coverage("", time, time, gap=True)]
    return []


def _own_words(status: Json) -> Post:
    user = status.get("user") or {}
    extended = status.get("extended_tweet") or {}
    note = status.get("note_tweet") or {}
    read = tweet(
        status.get("id_str") or status.get("id"),
        note.get("text") or extended.get("full_text") or status.get("full_text") or status["text"],
        status.get("created_at"),
        user.get("screen_name"),
        user.get("id_str") or user.get("id"),
        status.get("lang"),
    )
    return as_version(read, (status.get("edit_history") or {}).get("edit_tweet_ids"))
