"""Twitter's API v2 and twarc: pages, streamed tweets and flattened tweets."""

from dataclasses import dataclass, field

from monitor.clean import reposted_handle
from monitor.records import Json, Post
from monitor.sources.ids import identifier
from monitor.sources.places import country_code, country_of_place
from monitor.sources.platforms.tweets import as_repost, as_version, tweet


@dataclass(slots=True)
class Includes:
    """The users, tweets and places that a page's tweets refer to, by id. A flattened tweet holds its own."""

    users: dict[str, Json] = field(default_factory=dict)
    tweets: dict[str, Json] = field(default_factory=dict)
    places: dict[str, Json] = field(default_factory=dict)

    @classmethod
    def of(cls, page: Json) -> "Includes":
        included = page.get("includes") or {}
        kinds = ("users", "tweets", "places")
        return cls(*({item["id"]: item for item in included.get(kind) or ()} for kind in kinds))

    def author(self, status: Json) -> Json:
        author = status.get("author") or self.users.get(status.get("author_id", "")) or {}
        return author if isinstance(author, dict) else {"username": author}


def post(status: Json, includes: Includes) -> Post:
    read = _own_words(status, includes)
    geo = status.get("geo") or {}
    place = includes.places.get(geo.get("place_id", ""), geo)
    location = includes.author(status).get("location")
    read.country = country_code(place.get("country_code")) or country_of_place(location)
    for reference in status.get("referenced_tweets") or ():
        if reference["type"] == "retweeted":
            original = includes.tweets.get(reference["id"], reference)
            if "text" in original:
                return as_repost(read, _named(_own_words(original, includes, status), status))
            read.original_id = identifier(reference["id"])
    return read


def _own_words(status: Json, includes: Includes, repost: Json | None = None) -> Post:
    author = includes.author(status)
    read = tweet(
        status.get("id"),
        (status.get("note_tweet") or {}).get("text") or status["text"],
        status.get("created_at") or (repost or {}).get("created_at"),
        author.get("username") or status.get("username"),
        status.get("author_id") or author.get("id"),
        status.get("lang"),
    )
    return as_version(read, status.get("edit_history_tweet_ids"))


def _named(original: Post, repost: Json) -> Post:
    """A page may leave out the original's author, whose handle is then only in the repost's prefix."""
    if original.author == original.author_id:
        original.author = reposted_handle(repost["text"]) or original.author
    return original
