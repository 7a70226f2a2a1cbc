"""Posts for the keyword model, whose labels are the concerns that they name."""

from itertools import count

from monitor.records import Post
from monitor.times import DAY, MINUTE

END = 1_700_000_000_000  # 14 Nov 2023 22:13 UTC
MARKUP = '<svg onload=alert(1)><marquee id="injected">{{ 7*7 }}</marquee>'
_NUMBERS = count(1)


def posts(text, how_many, weeks_ago=0, author=None, **fields):
    """Different texts, by different authors unless one is given, spread over the week."""
    numbers = [next(_NUMBERS) for _ in range(how_many)]
    times = (
        END - weeks_ago * 7 * DAY - at * 6 * DAY // how_many - MINUTE * weeks_ago for at in range(how_many)
    )
    return [
        Post(
            f"p{n}", f"{text} {n}", time, author or f"handle{n}", **{"lang": "en", "source": "made"} | fields
        )
        for n, time in zip(numbers, times, strict=True)
    ]


def two_weeks():
    """`rushed` rises, `side-effect` falls, and `pharma` moves by chance."""
    return [
        *posts("a side-effect again", 120, 1),
        *posts("rushed they say", 10, 1),
        *posts("pharma profits", 30, 1),
        *posts("good news", 100, 1),
        *posts("a side-effect again", 60),
        *posts("rushed trial skipped", 66),
        *posts("pharma profits", 34),
        *posts("good news", 80, repost_of="famous_doctor"),
        *posts("Is it safe to get the vaccine when pregnant, @my_midwife?", 20),
    ]
