from itertools import count

import pytest

from monitor.records import Post

START = 1_617_235_200_000  # 1 April 2021


@pytest.fixture
def post():
    """Makes posts with distinct ids and texts, a minute apart unless `at` is given."""
    numbers = count(1)

    def make(author, text, repost_of=None, at=None, **more):
        number = next(numbers)
        more = {"lang": "en"} | more
        return Post(str(number), f"{text} {number}", at or START + number * 60_000, author, repost_of, **more)

    return make
