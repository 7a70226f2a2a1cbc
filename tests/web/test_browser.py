"""The real server in a real browser."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect
from xlsxwriter import Workbook

from tests.web.made_up import MARKUP, posts, two_weeks

WORRIES = [
    "I will never take this vaccine, it causes blood clots and people are dying from it",
    "This vaccine was rushed and never tested, I refuse to be a guinea pig",
    "Just got my second dose, so grateful to the nurses. Get vaccinated!",
]


@pytest.fixture(scope="module")
def address(serving, new_settings, browser):
    with serving(new_settings()) as address:
        yield address


@pytest.fixture
def visit(page, address, settings):
    def go(path):
        page.goto(f"{address}{path}{'&' if '?' in path else '?'}dataset={settings.dataset}")
        expect(page.locator("[aria-busy]")).to_have_count(0)

    return go


def spreadsheet(path):
    with Workbook(path, {"remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        rows = [("What they wrote", "Date", "Author")]
        for n in range(30):
            rows.append(
                (f"{WORRIES[n % 3]} ({n})", datetime(2021, 3, 8 + n % 7, 12, tzinfo=UTC), f"person{n}")
            )
        for n in range(5):
            rows.append((f"Is it safe to get the vaccine? {MARKUP}", datetime(2021, 3, 9), f"asker{n}"))
        rows.append(("A post without a date", "soon", "person0"))
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    return path


def test_from_a_spreadsheet_to_a_report(page, serving, settings, tmp_path):
    with serving(replace(settings, home=tmp_path / "new")) as address:
        page.goto(address)
        expect(page.get_by_role("heading", name="Start with a file of posts")).to_be_visible()
        page.locator("input[type=file]").set_input_files(spreadsheet(tmp_path / "week 10.xlsx"))
        expect(page.get_by_role("button", name="Import the posts")).to_be_disabled()
        page.get_by_label("Text of the post").select_option(label="What they wrote")
        expect(page.locator(".preview")).to_contain_text("blood clots")
        page.get_by_role("button", name="Import the posts").click()
        expect(page.get_by_text("The import is finished")).to_be_visible()
        expect(page.locator(".tiles dd")).to_have_text(["36", "35", "0", "1"])
        expect(page.locator(".reasons")).to_contain_text("week 10.xlsx")

        page.get_by_role("link", name="See the overview").click()
        page.locator("#concerns").get_by_role("link", name="Side effects").click()
        expect(page.locator(".post mark").first).to_be_visible()
        page.get_by_role("link", name="Report", exact=True).click()
        expect(page.locator(".briefing")).to_contain_text(MARKUP)
        with page.expect_download() as download:
            page.get_by_role("link", name="Web page").click()
        download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    page.goto(saved.as_uri())
    expect(page.locator("ol li")).to_have_count(5)
    expect(page.locator("main")).to_contain_text("Of 35 posts analysed")
    expect(page.locator("main")).to_contain_text(MARKUP)
    assert page.locator("#injected").count() == 0 and "person1" not in page.content()


def test_on_a_phone_every_page_fits_and_markup_stays_text(page, visit, keyword_pipeline):
    keyword_pipeline.step([*two_weeks(), *posts(f"mandatory {MARKUP} {'w' * 90}", 30, source=MARKUP)])
    page.set_viewport_size({"width": 360, "height": 700})
    with_posts = ("/topic?name=mandatory", "/narratives", "/posts?concern=mandatory")
    for path in ("/", "/trends", "/people", "/report", "/check", "/import", *with_posts):
        visit(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.locator("#injected, .problem:visible").count() == 0, path
        if path in with_posts:
            expect(page.locator("blockquote", has_text=MARKUP).first).to_be_visible()


def test_the_overview_follows_new_posts(page, visit, keyword_pipeline):
    visit("/")
    expect(page.get_by_text("No posts here")).to_be_visible()
    keyword_pipeline.step(posts("rushed", 7))
    expect(page.locator("#totals dd").first).to_have_text("7")
    page.get_by_role("link", name="Rushed").first.focus()
    keyword_pipeline.step(posts("rushed", 5))
    expect(page.locator("#totals dd").first).to_have_text("12")
    expect(page.locator(":focus")).to_have_text("Rushed")


def test_filters_go_into_the_address_and_a_chart_leads_to_its_posts(page, visit, keyword_pipeline):
    keyword_pipeline.step([*two_weeks(), *posts("rushed here", 36, country="IE")])
    visit("/topic?name=rushed")
    page.get_by_text("Dates and filters").click()
    page.get_by_role("checkbox", name="Ireland").check()
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("**/topic?name=rushed*country=IE")
    expect(page.locator(".post")).to_have_count(8)
    page.locator("canvas").click(position={"x": 700, "y": 100})
    page.wait_for_url("**/posts?*window=24h*")
    expect(page.locator(".post")).to_have_count(6)


def test_a_label_is_corrected_in_place(page, visit, keyword_pipeline, store):
    keyword_pipeline.step(posts(f"rushed {MARKUP}", 1))
    visit("/posts")
    page.get_by_role("button", name="Correct the label").press("Enter")
    expect(page.locator("dialog blockquote")).to_contain_text(MARKUP)
    page.get_by_role("checkbox", name="Mandates").check()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".own")).to_have_text("Your label: Anti-vaccine, Mandates, Rushed")
    assert [label["concerns"] for _, label in store.corrections.items()] == [["mandatory", "rushed"]]
    page.get_by_role("button", name="Correct the label").click()
    page.get_by_role("button", name="Remove my label").click()
    expect(page.locator(".own")).to_be_empty()
    assert len(store.corrections) == 0


def test_a_sample_is_labelled_by_keyboard(page, visit, keyword_pipeline, store):
    keyword_pipeline.step(posts("pharma", 3))
    visit("/check")
    page.get_by_role("button", name="Draw a sample").press("Enter")
    for position, keys in ((1, "2 Enter"), (2, "Backspace"), (1, "e Enter"), (2, "1 Enter"), (3, "3 Enter")):
        expect(page.locator("form:focus")).to_contain_text(f"Post {position} of 3")
        for key in keys.split():
            page.keyboard.press(key)
    expect(page.get_by_text("The sample is finished")).to_be_visible()
    expect(page.get_by_role("row", name="The stance is right")).to_contain_text("67%21–94%")
    assert sorted(label["concerns"] for _, label in store.corrections.items()) == [[], ["none"], ["pharma"]]


def test_signing_in_leads_to_the_shared_view(page, serving, settings, keyword_pipeline):
    keyword_pipeline.step(posts("rushed", 3))
    with serving(settings, env={"MONITOR_TOKEN": (token := "a-long-enough-token")}) as address:
        page.goto(f"{address}/posts?concern=rushed")
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("missing or wrong")
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator(".post")).to_have_count(3)


def test_a_column_chosen_before_the_script_loads_still_counts(page, serving, settings, tmp_path):
    held = []
    page.route("**/columns.js", lambda route: held.append(route))
    with serving(settings) as address:
        page.goto(f"{address}/import?dataset={settings.dataset}")
        with page.expect_request("**/columns.js"):
            page.locator("input[type=file]").set_input_files(spreadsheet(tmp_path / "week 10.xlsx"))
        page.get_by_label("Text of the post").select_option(label="What they wrote")
        held[0].continue_()
        expect(page.locator(".preview")).to_contain_text("blood clots")
