"""Tweets as snscrape and twscrape save them."""

from monitor.records import Json, Post
from monitor.sources.places import country_code, country_of_place
from monitor.sources.platforms.tweets import as_repost, tweet


def post(status: Json) -> Post:
    read = _own_words(status)
    place, user = status.get("place") or {}, status.get("user") or {}
    read.country = country_code(place.get("countryCode")) or country_of_place(user.get("location"))
    original = status.get("retweetedTweet")
    return as_repost(read, _own_words(original)) if original else read


def _own_words(status: Json) -> Post:
    user = status.get("user") or {}
    text = status.get("rawContent") or status.get("content") or ""
    return tweet(
        status.get("id"), text, status.get("date"), user.get("username"), user.get("id"), status.get("lang")
    )
