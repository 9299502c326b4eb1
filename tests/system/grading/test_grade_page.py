"""The grader's page in real Chromium, opened as a file."""

import json

import pytest
from playwright.sync_api import expect, sync_playwright

from graders import Cohort, row, with_no_runs
from support import require, write_files

pytestmark = pytest.mark.xdist_group("chromium")
ATTACK = "</textarea></script><img src=x onerror=\"document.title='ran'\">"


@pytest.fixture(scope="module")
def browser():
    program = require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """Fails the test if the page throws, or breaks its own Content-Security-Policy."""
    with browser.new_context() as context:
        page = context.new_page()
        page.problems = []
        page.on("pageerror", lambda error: page.problems.append(str(error)))
        page.on("console", lambda message: page.problems.append(message.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        assert page.problems == []


@pytest.fixture
def cohort(new_packet):
    return Cohort(with_no_runs(new_packet("contract-check")))


def save(page, cohort):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save points").click()
    path = cohort.root / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_points_entered_on_the_page_reach_the_total_and_go_stale(page, cohort):
    prompt = (cohort.packet / "handout/PROMPT.md").read_text() + "Be brief.\n"
    notes = f"I added to the prompt. {ATTACK}\n"
    repo = cohort.clone("número", {"PROMPT.md": prompt, "NOTES.md": notes})
    assert cohort.grade("número")["número"]["pending"] == 1
    page.goto((cohort.out / "index.html").as_uri())
    total, points = page.locator("#cohort .total"), page.get_by_label("Points for notes_md")
    page.get_by_role("link", name="número").click()
    points.fill("5")
    page.get_by_role("button", name="Save points").click()
    expect(points).to_be_focused()  # the row is worth 1, so nothing is saved
    points.fill("0.5")
    page.get_by_label("Comment on notes_md").fill(f"Fair.\n{ATTACK}")
    page.get_by_label("Overall comment").fill("Well done.")
    expect(total).to_have_text("9.5")
    page.reload()
    expect(points).to_have_value("0.5")

    card = cohort.grade("--points", save(page, cohort))["número"]
    assert (card["total"], card["pending"], row(card, "notes_md")["status"]) == (9.5, 0, "manual")
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(total).to_have_text("9.5")
    expect(page.get_by_label("Comment on notes_md")).to_have_value(f"Fair.\n{ATTACK}")

    repo.commit({"NOTES.md": "I added one line to the prompt.\n"})
    cohort.grade("número")
    page.reload()
    page.get_by_label("Comment on notes_md").fill(ATTACK)
    cohort.grade("--points", save(page, cohort))
    assert "notes_md" in cohort.said
    page.reload()
    page.get_by_role("button", name="Keep").click()
    assert cohort.grade("--points", save(page, cohort))["número"]["total"] == 9.5
    assert "notes_md" not in cohort.said

    page.reload()
    expect(page.get_by_role("button", name="Save points")).to_be_disabled()
    points.fill("")
    assert cohort.grade("--points", save(page, cohort))["número"]["pending"] == 1
    page.get_by_role("link", name="Feedback page").click()
    expect(page.locator("blockquote")).to_have_text(["Well done.", ATTACK])


def test_200_candidates_sort_filter_and_step(page, cohort):
    """It finds things by CSS, as a search by role or label takes seconds in so large a page."""
    cohort.clone("c0")
    card = cohort.grade("c0")["c0"]
    patch = f"--- a/x.py\n+++ b/x.py\n@@ -0,0 +1 @@\n+return 1  # {ATTACK}\n"
    card["proposals"] = [{"id": "shortcut", "path": "proposals/x.patch", "patch": patch}]
    for number in range(1, 200):
        card["rows"][0]["points"] = None if number == 7 else number / 50
        write_files(cohort.out, {f"c{number}/score.json": json.dumps(card)})
    cohort.grade()
    page.goto((cohort.out / "index.html").as_uri())
    names = page.locator("#cohort tbody tr:not([hidden]) th")

    def sort_by(title):
        page.locator("#cohort thead button", has_text=title).click()
        return names.all_text_contents()

    assert sort_by("Submission") == [f"c{number}" for number in range(200)]
    assert sort_by("Total")[:2] == ["c0", "c199"]
    assert sort_by("Total")[:2] == ["c7", "c1"]
    assert sort_by("contract honored")[-2:] == ["c1", "c7"]
    page.locator("#filter").fill("c19")
    expect(names).to_have_count(11)
    names.first.locator("a").click()
    page.locator(".card:target button", has_text="Next").click()
    expect(page.locator(".card:visible h2")).to_have_text(["c198"])
    proposed = page.locator(".card:visible h3:has-text('shortcut') + .file .added")
    expect(proposed.locator("i")).to_have_text(["return", "1", f"# {ATTACK}"])
    pair = page.locator(".card:visible .pair").first.locator(".file")
    ours, reference = (side.bounding_box() for side in pair.all())
    assert ours["y"] == reference["y"]
    assert ours["x"] + ours["width"] <= reference["x"]

    page.evaluate(
        """() => document.body.append(
            Object.assign(document.createElement("script"), {textContent: "window.ran = true"}))"""
    )
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in page.problems.pop()


@pytest.fixture
def marking(page, cohort):
    """Three cards whose one row awaits a person. The page is open at the first."""
    (cohort.packet / "handout/rubric.yaml").write_text("style: 4\n")
    cohort.clone("ann")
    card = json.dumps(cohort.grade("ann")["ann"])
    write_files(cohort.out, {"bob/score.json": card, "cy/score.json": card})
    cohort.grade()
    open_card(page, cohort)
    return cohort


def open_card(page, cohort, name="ann"):
    page.goto(f"{(cohort.out / 'index.html').as_uri()}#card-{name}")


def box(page, label="Points for style"):
    return page.locator(".card:target").get_by_label(label)


def applied(page, cohort):
    return cohort.grade("--points", save(page, cohort))


def test_typing_points(page, marking):
    box(page).focus()
    box(page).hover()
    page.keyboard.press("ArrowDown")
    page.mouse.wheel(0, 100)
    expect(box(page)).to_have_value("")
    page.keyboard.type("0,2")
    page.keyboard.press("ArrowDown")
    assert applied(page, marking)["ann"]["total"] == 0.2

    page.reload()
    box(page).select_text()
    page.keyboard.type("33")
    expect(page.locator(".card:target .fault")).not_to_be_empty()
    expect(page.locator(".card:target .total")).to_have_text("0.2")
    page.reload()
    comment = "\U0001f469\u200d\U0001f4bb 10\u00a0ms"
    box(page, "Comment on style").fill(comment)
    assert applied(page, marking)["ann"]["total"] == 0.2
    assert comment in (marking.out / "ann/feedback.html").read_text()


def test_one_graders_points_and_anothers_comment_both_count(page, marking):
    box(page).fill("3")
    points = save(page, marking).rename(marking.root / "first.json")
    page.evaluate("localStorage.clear()")
    page.reload()
    box(page, "Comment on style").fill("Clear.")
    card = marking.grade("--points", points, "--points", save(page, marking))["ann"]
    assert (card["total"], card["comments"]) == (3, {"style": "Clear."})


def test_two_tabs_and_an_emptied_box_from_manual_yaml(page, marking):
    write_files(marking.out, {"cy/manual.yaml": "style: 1\n"})
    marking.grade()
    page.reload()
    other = page.context.new_page()
    open_card(other, marking, "cy")
    box(page).fill("3")
    box(other).fill("")
    expect(other.locator(".card:target .total")).to_have_text("0")
    page.reload()
    expect(box(page)).to_have_value("3")
    cards = applied(page, marking)
    assert (cards["ann"]["total"], cards["cy"]["total"], cards["cy"]["pending"]) == (3, 0, 4)


def test_enter_steps_on_and_the_table_outlasts_a_feedback_page(page, marking):
    page.locator(".card:target").get_by_role("button", name="Next").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator(".card:visible h2")).to_have_text(["cy"])

    page.locator(".card:target").get_by_role("link", name="All submissions").click()
    for _ in range(2):
        page.locator("#cohort thead").get_by_role("button", name="Submission").click()
    names = page.locator("#cohort tbody tr:not([hidden]) th")
    expect(names).to_have_text(["cy", "bob", "ann"])
    page.get_by_label("Filter").fill("bob")
    names.get_by_role("link").click()
    page.locator(".card:target").get_by_role("link", name="Feedback page").click()
    page.go_back()
    expect(names).to_have_text(["bob"])
    expect(page.locator("#cohort tbody th")).to_have_text(["cy", "bob", "ann"])
