"""The page as a reader uses it, in Chromium."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path
from urllib.parse import urlencode

import pytest

from mlm_clwe.report.page import write_report
from mlm_clwe.run.run import load
from tests.evaluation.planted import numbered_pair, write_run
from tests.report.words import AWKWARD, SOURCE, TARGET

STORED = Path(__file__).parents[1] / "stored" / "format-1"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 320, "height": 568}
HEADWORDS = ".entry td:first-child bdi"


@pytest.fixture(scope="module")
def tab(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    return browser.new_context(offline=True, permissions=permissions).new_page()


@pytest.fixture
def visit(tab):
    """Opens a report. No test may cause an error, a refusal by the page's policy or a request."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_report(path, size=DESKTOP, **view):
        tab.set_viewport_size(size)
        is_open = tab.url.startswith(path.as_uri())
        tab.goto(f"{path.as_uri()}#{urlencode(view)}")
        if is_open:
            settle(tab)
            tab.evaluate("scrollTo(0, 0)")
        return tab

    yield open_report
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


@pytest.fixture
def page(visit, report):
    return visit(report)


@pytest.fixture(scope="module")
def three_languages(tmp_path_factory):
    """A run from vectors alone, so noisy that it has entries of every confidence."""
    first, second = numbered_pair(150, noise=1.0)
    third = replace(first, language="cc", words=[f"c{row}" for row in range(150)])
    run = write_run(tmp_path_factory.mktemp("three") / "run", [first, second, third])
    return run, write_report(run, words=120, map_words=2)


def settle(page):
    """A change of address is handled after the click that caused it."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


def texts(page, selector):
    return page.eval_on_selector_all(selector, "nodes => nodes.map(node => node.textContent)")


def boxes(page, selector):
    script = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
    return page.eval_on_selector_all(selector, script)


def search(page, query):
    page.fill("#search", query)
    return texts(page, HEADWORDS)


def is_in_view(page, selector):
    box, (bar,) = boxes(page, selector)[0], boxes(page, "#bar")
    return bar["bottom"] - 1 <= box["top"] < box["bottom"] <= page.viewport_size["height"]


def assert_labels_are_clear(page):
    (frame,), labels = boxes(page, "#map"), boxes(page, "#labels a")
    ends = (("left", "right"), ("top", "bottom"))
    for box in labels:
        assert all(frame[low] <= box[low] < box[high] <= frame[high] for low, high in ends)
    for one, other in combinations(labels, 2):
        assert any(one[high] <= other[low] or other[high] <= one[low] for low, high in ends)


def test_the_top_says_what_to_trust(page, run):
    assert run.pair()["reason"] in page.inner_text(".trust")
    assert "chance that a translation is right" in page.inner_text("header")


def test_words_stay_text(page):
    assert texts(page, HEADWORDS)[:3] == AWKWARD[:3]
    for word in AWKWARD:
        assert search(page, word)[0] == word
        assert texts(page, "#about h2 bdi, #labels .chosen") == [word, word]
        assert word in texts(page, "#examples mark")
    search(page, "<img src=x onerror=document.title=1>")
    assert "<img src=x" in page.inner_text("#missing")
    assert page.locator("img").count() == 0 and page.title() == "run: mlm-clwe report"


def test_a_later_candidate_is_found(page, run):
    last = run.translate("horse", top=5)[-1].target
    found = search(page, last)
    assert found[0] == last and "horse" in found


def test_a_word_is_found_however_it_is_typed(page):
    typed = {"MADCHEN": "mädchen", "ma\u0308dchen": "mädchen", "ngong": "ŋɔŋ", "q’ij": "q'ij"}
    typed |= {"qij": "q'ij", "IŞIK": "ışık", "isik": "ışık", "dom": "дом", "ንጉሥ": "ንጉሥ"}
    typed |= {"كَلْب": "كلب", "שָׁלוֹם": "שלום", "사람": "사람"}
    for query, word in typed.items():
        assert search(page, query)[0] == word
        assert not texts(page, "#missing")
    assert search(page, "사라")[0] == "사람"  # on the way to its last letter
    search(page, "कातिब")  # a vowel sign is no accent
    assert set(texts(page, ".entry mark")) == {"कातिब"}


def test_a_missing_word_is_named_with_near_spellings(page):
    for query, near in {"hrose": "horse", "the horse": "horse", "किताबें": "किताब"}.items():
        assert search(page, query) == []
        assert f"This run has no word “{query}”" in page.inner_text("#missing")
        assert texts(page, "#missing a")[0] == near
    page.click("#missing a")
    settle(page)
    assert texts(page, HEADWORDS)[0] == "किताब"
    search(page, "zzzzzz")
    assert "No word is spelt much like it" in page.inner_text("#missing")


def test_results_come_into_view(page):
    page.evaluate("scrollTo(0, 700)")
    assert not is_in_view(page, ".entry")
    search(page, "word")
    assert is_in_view(page, ".entry") and is_in_view(page, "#map")


def test_a_link_restores_the_view(page):
    search(page, "d#e")
    page.select_option("#sort", "rare")
    page.click(".entry >> nth=2")
    seen = texts(page, f"{HEADWORDS}, #about")
    page.click("#share")
    link = page.evaluate("navigator.clipboard.readText()")
    page.goto("about:blank")
    page.goto(link)
    assert texts(page, f"{HEADWORDS}, #about") == seen
    page.click("#translations a")
    settle(page)
    assert texts(page, f"{HEADWORDS}, #about") != seen
    page.go_back()
    settle(page)
    assert texts(page, f"{HEADWORDS}, #about") == seen


def test_a_damaged_link_still_opens(visit, report):
    page = visit(report, search="horse", sort="constructor", band="x", word="zz:none")
    assert texts(page, HEADWORDS)[0] == "horse"


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_word_stands_out_on_the_map(visit, report, run, size):
    page = visit(report, size)
    assert len(texts(page, "#labels a")) > 5
    assert_labels_are_clear(page)
    for word in ("horse", SOURCE[0], AWKWARD[-1]):
        search(page, word)
        assert texts(page, "#labels .chosen") == [word]
        translations = [each.target for each in run.translate(word, top=5)]
        assert texts(page, "#labels .translation") == translations
        assert texts(page, "#labels .neighbour") == texts(page, "#neighbours a") != []
        assert_labels_are_clear(page)


def test_the_map_can_be_dragged_and_its_words_clicked(page):
    search(page, "horse")
    (frame,), before = boxes(page, "#map"), boxes(page, "#map .point")[0]
    page.mouse.move(frame["x"] + 5, frame["y"] + 5)
    page.mouse.down()
    page.mouse.move(frame["x"] + 20, frame["y"] + 5)
    page.mouse.up()
    assert boxes(page, "#map .point")[0]["x"] == pytest.approx(before["x"] + 15, abs=0.1)
    page.click("#labels .translation")
    settle(page)
    assert texts(page, "#labels .chosen") == [TARGET[SOURCE.index("horse")]]


def test_a_phone_shows_everything_within_its_width(visit, report):
    page = visit(report, PHONE)
    search(page, AWKWARD[-1])
    assert is_in_view(page, ".entry a mark") and not is_in_view(page, "#about h2")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.click(".entry")
    assert is_in_view(page, "#about h2")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert search(page, "horse")[0] == "horse"


def test_the_keyboard_is_enough(page):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    page.locator("#share").focus()
    press("/", *"word", "ArrowDown", "ArrowDown")
    assert texts(page, ":focus bdi, #about h2 bdi") == ["word1", "word1"]
    press("Tab", "Tab")  # past "Show more"
    (translation,) = texts(page, "#translations :focus")
    press("Enter")
    settle(page)
    assert texts(page, ":focus bdi, #about h2 bdi") == [translation, translation]
    press("Shift+Tab", "End")
    assert page.input_value("#sort") == "alphabet"
    assert texts(page, HEADWORDS)[0] != translation


def test_right_to_left_sentences_run_right_to_left(page):
    search(page, "word3")
    script = "nodes => nodes.map(node => [node.lang, getComputedStyle(node).direction])"
    assert ["bb", "rtl"] in page.eval_on_selector_all("#examples p", script)


def test_plots_are_drawn_when_opened(page):
    page.click("#accuracy summary")
    page.wait_for_selector("#accuracy .bars")
    assert page.locator("#accuracy .js-plotly-plot").count() == 2


def test_entries_are_sorted_and_filtered(visit, three_languages):
    run, path = three_languages
    words = run["aa"].words[:120]
    percent = {each.source: round(100 * each.confidence) for each in run.lexicon(words=words)}
    page = visit(path, **{"from": "aa"})
    for order, expected in {
        "doubtful": sorted(words, key=percent.get),
        "sure": sorted(words, key=percent.get, reverse=True),
        "rare": words[::-1],
    }.items():
        page.select_option("#sort", order)
        assert texts(page, HEADWORDS) == expected[:30]
    page.click("#more")
    assert texts(page, HEADWORDS) == words[::-1][:60]
    page.select_option("#band", "doubtful")
    page.select_option("#top", "100")
    doubtful = [word for word in words[:100] if percent[word] < 30]
    assert 0 < len(doubtful) < 100 and texts(page, HEADWORDS) == doubtful[::-1][:30]
    search(page, max(words, key=percent.get))
    assert "the filters hide" in page.inner_text("#tally")


def test_a_third_language_is_searched_too(visit, three_languages):
    page = visit(three_languages[1], search="c77")
    assert len(texts(page, ".trust")) == 2
    assert texts(page, "#translations a")[0] == "a77"
    search(page, "c149")
    assert "the 120 commonest of 150 cc words" in page.inner_text("#missing")


@pytest.mark.parametrize("kind", ["train", "align"])
def test_a_run_of_the_first_release_opens(visit, tmp_path, kind):
    run = load(STORED / kind)
    word = run["bb"].words[10]
    page = visit(write_report(run, tmp_path / "a.html", examples=True, map_words=2), search=word)
    assert texts(page, "#translations a")[0] == run.translate(word, "bb")[0].target
    assert "score" not in page.inner_text("header")
    assert "train or align this run again" in page.inner_text(".trust")
    assert bool(texts(page, "#examples p")) == (kind == "train")
