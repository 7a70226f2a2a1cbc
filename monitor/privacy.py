"""Keyed pseudonyms for accounts, and keyed hashes for posts and texts."""

import re
from hashlib import blake2b

_SHOWN = re.compile(r"u_[0-9a-f]{16}")
# Ids that name their author: a Bluesky DID or URI, or the address of a toot or a tweet.
_ACCOUNT_IN_ID = re.compile(
    r"(?<=at://)[^/]+|did:[a-z]+:[^/\s]+|(?<=/users/)[^/]+|(?<=/@)[^/]+|(?<=/profile/)[^/]+"
    r"|(?<=/)[^/]+(?=/status/\d)"
)


def pseudonym(account: int) -> str | None:
    """How a stored account is shown; 0 stands for no account."""
    return f"u_{account:016x}" if account else None


def shown_account(name: str) -> int | None:
    """The stored account behind a shown pseudonym, if `name` is one."""
    return int(name[2:], 16) if _SHOWN.fullmatch(name) else None


class Pseudonyms:
    """Turns names into positive 63-bit numbers that mean nothing without the key."""

    def __init__(self, key: str) -> None:
        self._keyed = blake2b(key=blake2b(key.encode()).digest(), digest_size=8)

    def account(self, name: str | None) -> int:
        """A handle, an account id or a pseudonym, as stored."""
        name = (name or "").strip().removeprefix("@").lower()
        if not name:
            return 0
        return shown_account(name) or self._number("a" + name)

    def post_id(self, post_id: str) -> str:
        """A post's id as it may be shown. Applying it twice changes nothing."""
        if ":" not in post_id and "/" not in post_id:
            return post_id
        return _ACCOUNT_IN_ID.sub(lambda match: pseudonym(self.account(match[0])) or "", post_id)

    def post(self, platform: str, post_id: str) -> int:
        return self._number(f"p{platform}\0{self.post_id(post_id)}")

    def text(self, text: str) -> int:
        return self._number("t" + text) if text else 0

    def opening(self, account: int, words: str) -> int:
        return self._number(f"o{account}\0{words}")

    def fingerprint(self) -> str:
        """Tells one key from another without revealing either."""
        return str(self._number("f"))

    def _number(self, name: str) -> int:
        state = self._keyed.copy()
        state.update(name.encode(errors="surrogatepass"))
        return int.from_bytes(state.digest()) >> 1
