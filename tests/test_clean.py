import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.clean import has_words, mask, reposted_handle


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("RT @bob: Vaccines  WORK\n", "Vaccines WORK"),
        ("RT @bob: RT @eve: no", "no"),
        ("so RT @bob: no", "so RT @user: no"),
        ("J&amp;J and J&amp;amp;J", "J&J and J&J"),
        ("vax&notsafe <3 a<b and c>d <sarcasm>", "vax&notsafe <3 a<b and c>d <sarcasm>"),
        ("it&#39;s &#x1F489; &bogus;", "it's 💉 &bogus;"),
        ("<p>one</p><p>two<br/>three</p>", "one two three"),
        ('<a href="https://m.social/@bob" class="mention">@<span>bob</span></a> hi', "@user hi"),
        ('<a href="x"><span class="invisible">https://</span><span>a.org/b</span></a>', "[link]"),
        ("@bob@mastodon.social, @eve.bsky.social. @Dr_X's", "@user, @user. @user's"),
        ("@bob.They lie", "@user.They lie"),
        (".@bob (@eve) @a@b thanks@mallory_99", ".@user (@user) @user thanks@user"),
        ("the v@ccine and the j@b cost $5 @ CVS", "the v@ccine and the j@b cost $5 @ CVS"),
        ("write to first.last+x@example.co.uk.", "write to [email]."),
        ("see https://t.co/abc?x=1&y=2 www.who.int/x pic.twitter.com/Ab1", "see [link] [link] [link]"),
        ("profile: bsky.app/profile/eve.bsky.social twitter.com/bob", "profile: [link] [link]"),
        ("awww.so cute and/or 1.5/10", "awww.so cute and/or 1.5/10"),
        ("a\ud83d\x00\x1b[31m\u202eb\u00a0c", "a[31mb c"),
        ("👩‍⚕️ टीका", "👩‍⚕️ टीका"),
    ],
)
def test_mask(text, masked):
    assert mask(text) == masked


PIECES = [
    "&",
    "amp;",
    "lt;",
    "gt;",
    "#64;",
    "<",
    ">",
    "p",
    "b",
    "@",
    "RT ",
    ":",
    " ",
    ".",
    "/",
    "com",
    "www.",
    "\0",
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=2), max_size=25).map("".join))
def test_masking_twice_changes_nothing_and_the_result_encodes(text):
    masked = mask(text)
    assert mask(masked) == masked
    assert masked.encode().decode() == " ".join(masked.split())


def test_nesting_made_on_purpose_still_hides_handles():
    masked = mask("<" * 20 + "b>" * 20 + " @bob https://a.org/bob")
    assert "bob" not in masked
    assert mask(masked) == masked


@pytest.mark.parametrize("masked", ["", "@user [link] [email]", "💉💉!!", "@user 100%"])
def test_texts_without_words(masked):
    assert not has_words(masked)


@pytest.mark.parametrize("masked", ["no", "@user #vax", "疫苗", "[link] user"])
def test_texts_with_words(masked):
    assert has_words(masked)


@pytest.mark.parametrize(
    ("text", "handle"),
    [
        ("RT @Bob_1: hi", "Bob_1"),
        (" RT @eve.bsky.social: hi", "eve.bsky.social"),
        ("RT @bob@mastodon.social: hi", "bob@mastodon.social"),
        ("so RT @bob: hi", None),
        ("RT if you agree", None),
    ],
)
def test_reposted_handle(text, handle):
    assert reposted_handle(text) == handle
