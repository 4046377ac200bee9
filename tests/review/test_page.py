"""The pages of a review and of a study, in a real browser."""

import dataclasses
import re
from collections import Counter

import pytest

import backgammon as bg
from backgammon import coach
from backgammon.coach import CubeAction
from backgammon.formats import xgid

WHITE, BLACK = bg.Player
NAMES = ("<img src=x onerror=a()>{{ 7*7 }}", "</script>\x1b[2J" + "W" * 300)
# For tests of the script's own logic, which no browser runs its own way.
ONE_BROWSER = pytest.mark.parametrize("browser", ["chromium"], indirect=True)
SHOWN = """() => {
    const all = (selector, root = document) => [...root.querySelectorAll(selector)];
    const board = all("#board")[0].shadowRoot;
    const text = (selector) => all(selector)[0].textContent;
    return {
        id: text("#id"),
        made: text("#made"),
        facts: text("#facts"),
        checkers: all(".checker", board).map((c) => [c.dataset.player, +c.dataset.point]),
        arrows: all(".arrow", board).map((arrow) => arrow.dataset.move),
        choices: all("#choices th[scope=row]").map((cell) => cell.firstChild.textContent),
    };
}"""
BACK = "new Promise((done) => (addEventListener('hashchange', () => done()), history.back()))"
SMALLEST_TEXT = """Math.min(...Array.from(
    document.querySelectorAll("main *"), (each) => parseFloat(getComputedStyle(each).fontSize)))"""


def shown(page):
    return page.evaluate(SHOWN)


def arrows(play):
    return [f"{move.source}/{move.target}" for move in play.moves]


def checkers(state):
    """As they are drawn: a stack shows at most five, and the bar four."""
    drawn = Counter()
    for player in bg.Player:
        row = memoryview(bytes(state.position_for(player))).cast("b")
        for point, count in enumerate([row[26], *row[1:26]]):
            drawn[player.name.lower(), point] = min(count, {0: 15, 25: 4}.get(point, 5))
    return +drawn


def link(decision):
    return f"#game-{decision.game}-{decision.event}"


def is_at(page, decision):
    return shown(page)["id"] == xgid.dumps(decision.state)


def twice(target):
    """A double click, late enough not to be part of the click before it."""
    target.page.wait_for_timeout(300)
    target.dblclick()


def first_obvious(review):
    return next((i, d) for i, d in enumerate(review.decisions) if d.cube and not d.is_rated)


def stops(review):
    """Where the arrow keys stop: each decision but an obvious no-double, and each game's end."""
    for game in review.games:
        own = [d for d in review.decisions + review.resignations if d.game == game.number]
        for decision in sorted(own, key=lambda d: d.event):
            if decision.made is not CubeAction.NO_DOUBLE or decision.is_rated or decision.mark:
                yield decision
        yield None


@pytest.fixture(scope="module")
def phone(browser):
    size = {"width": 320, "height": 640}
    return browser.new_context(viewport=size, has_touch=is_chromium(browser)).new_page()


def is_chromium(browser):
    return browser.browser_type.name == "chromium"


@pytest.fixture
def open_page(phone, tmp_path):
    """Opens a page on a narrow phone. It may log no error, and may load nothing but itself."""
    faults, requests, opened = [], [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: requests.append(request.url),
    }
    for event, listener in listeners.items():
        phone.on(event, listener)

    def open_page(html, link=""):
        path = tmp_path / f"{len(opened)}.html"
        path.write_text(html, encoding="utf-8")
        opened.append(path.as_uri())
        phone.goto(path.as_uri() + link)
        return phone

    yield open_page
    for event, listener in listeners.items():
        phone.remove_listener(event, listener)
    assert not faults
    assert {url.partition("#")[0] for url in requests} <= {*opened, "data:,"}


@pytest.fixture(scope="module")
def html(review):
    return review.to_html()


@ONE_BROWSER
def test_the_arrow_keys_step_through_the_whole_match_on_one_board(review, html, open_page):
    page = open_page(html)
    for decision in stops(review):
        now = shown(page)
        if decision is None:
            assert re.fullmatch(r"(north|south) wins 1 point: .*|Unfinished\.", now["made"])
        else:
            assert now["id"] == xgid.dumps(decision.state)
            assert now["made"].endswith(str(decision.made))
            assert Counter(map(tuple, now["checkers"])) == checkers(decision.state)
            assert now["arrows"] == (arrows(decision.made) if decision.candidates else [])
            assert bool(now["facts"]) == bool(decision.mark)
        page.keyboard.press("ArrowRight")
    assert (page.is_disabled("#next"), page.locator("#board").count()) == (True, 1)


@ONE_BROWSER
def test_any_candidate_is_drawn_by_a_tap_or_by_its_number(review, html, open_page):
    decision = next(mistake for mistake in review.mistakes if len(mistake.candidates) > 2)
    page = open_page(html, link(decision))
    assert shown(page)["choices"] == [str(each.play) for each in decision.candidates]
    page.click("#choices tr.best")
    assert shown(page)["arrows"] == arrows(decision.best)
    page.keyboard.press("2")
    assert shown(page)["arrows"] == arrows(decision.candidates[1].play)


@ONE_BROWSER
def test_an_obvious_no_double_is_one_tap_from_its_play(review, html, open_page):
    index, obvious = first_obvious(review)
    page = open_page(html, link(review.decisions[index + 1]))
    page.click("#before")
    assert is_at(page, obvious)
    assert shown(page)["choices"] == ["No double", "Double, take", "Double, drop"]


def test_a_swipe_steps_on_and_back(review, html, open_page, browser):
    page = open_page(html)
    box = page.locator("#board").bounding_box()

    def swipe(start, end):
        if not is_chromium(browser):
            page.mouse.move(start, box["y"] + 100)
            page.mouse.down()
            page.mouse.move(end, box["y"] + 100)
            page.mouse.up()
            return
        touch = page.context.new_cdp_session(page)
        for kind, xs in (("Start", [start]), ("Move", [end]), ("End", [])):
            points = [{"x": x, "y": box["y"] + 100} for x in xs]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    first, second, *_ = stops(review)
    page.evaluate("addEventListener('touchmove', (it) => (window.isKept = it.defaultPrevented))")
    swipe(250, 100)
    assert is_at(page, second)
    # Chromium loses the tap after a fling, so it must not see a swipe.
    assert not is_chromium(browser) or page.evaluate("isKept")
    swipe(100, 250)
    assert is_at(page, first)


def test_the_list_the_graph_and_the_links_lead_to_their_decisions(review, html, open_page):
    page = open_page(html)
    page.locator("#moves button").nth(3).click()
    assert is_at(page, list(stops(review))[3])
    twice(page.locator("#match-graph circle").last)
    assert is_at(page, review.mistakes[-1])
    twice(page.locator(".worst a").first)
    assert is_at(page, max(review.mistakes, key=lambda mistake: mistake.loss))
    assert 0 <= page.locator("#board").bounding_box()["y"] < 100
    page.select_option("#game", "3")
    assert is_at(page, next(d for d in review.decisions if d.game == 3))


@ONE_BROWSER
def test_the_graph_has_whites_chances_on_top(review, html, open_page):
    graph = open_page(html).locator("#game-graph")
    frame = graph.locator("rect").bounding_box()
    mistakes = [mistake for mistake in review.mistakes if mistake.game == 1]
    for dot, mistake in zip(graph.locator("circle").all(), mistakes, strict=True):
        box = dot.bounding_box()
        height = 1 - (box["y"] + box["height"] / 2 - frame["y"]) / frame["height"]
        whites = height if mistake.player is WHITE else 1 - height
        assert whites == pytest.approx(mistake.win_chance, abs=0.03)


@ONE_BROWSER
@pytest.mark.parametrize(
    ("winner", "points", "chances"),
    [(WHITE, 1, ["100.0%", "67.7%"]), (BLACK, 1, ["0.0%", "32.3%"]), (BLACK, 2, ["0.0%", "0.0%"])],
)
def test_the_end_of_a_game_has_the_chances_of_its_result(open_page, winner, points, chances):
    match = bg.Match(3)
    for player in bg.Player:
        match.new_game().adjudicate(player, 1)
    game = match.new_game(dice=bg.ScriptedDice([3, 1]), first=WHITE)
    game.roll()
    game.play("8/5 6/5")
    game.adjudicate(winner, points)
    page = open_page(coach.Coach(0).review(match).to_html(), "#game-3")
    page.keyboard.press("ArrowRight")
    assert page.locator(".graph b").all_text_contents() == chances


@ONE_BROWSER
def test_shift_goes_to_the_mistakes_of_the_chosen_player(review, html, open_page):
    page = open_page(html)
    page.select_option("#whose", "1")
    assert page.text_content("#bottom .name") == "south"
    blacks = [m for m in review.mistakes if m.player is BLACK and m != review.decisions[0]]
    assert 0 < len(blacks) < len(review.mistakes) - 1
    for mistake in blacks:
        page.keyboard.press("Shift+ArrowRight")
        assert is_at(page, mistake)
    assert page.is_disabled("#next-mistake")


def test_the_xgid_is_copied(review, html, open_page):
    page = open_page(html)
    twice(page.locator("#copy"))
    page.evaluate("document.body.appendChild(document.createElement('input')).focus()")
    page.keyboard.press("ControlOrMeta+v")
    assert page.input_value("input") == xgid.dumps(review.decisions[0].state)


def test_the_address_keeps_the_place_through_a_reload_and_back(review, html, open_page):
    page, places = open_page(html), list(stops(review))
    page.keyboard.press("ArrowRight")
    page.click("#turn")
    page.reload()
    assert (is_at(page, places[1]), page.text_content("#bottom .name")) == (True, "south")
    twice(page.locator("#moves button").nth(4))
    assert page.evaluate("location.hash") == link(places[4])
    page.evaluate(BACK)
    assert is_at(page, places[1])
    twice(page.locator("#moves button").last)
    page.reload()
    assert "wins 1 point" in shown(page)["made"]


def test_back_to_the_bare_address_shows_the_first_decision(review, html, open_page):
    page = open_page(html)
    page.locator(".worst a").first.click()
    page.evaluate(BACK)
    assert is_at(page, review.decisions[0])


def test_a_key_that_is_held_down_leaves_its_place_in_the_address(review, html, open_page):
    page = open_page(html)
    for _ in range(3):
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    assert page.evaluate("location.hash") == link(list(stops(review))[3])


@ONE_BROWSER
def test_turning_the_board_keeps_the_chosen_play(review, html, open_page):
    decision = next(mistake for mistake in review.mistakes if mistake.candidates)
    page = open_page(html, link(decision))
    page.click("#choices tr.best")
    assert page.locator("#choices tr.best").bounding_box()["height"] >= 43
    page.click("#turn")
    assert shown(page)["arrows"] == arrows(decision.best)


def test_a_double_click_acts_once_but_on_the_buttons_that_step(review, html, open_page):
    places = list(stops(review))
    index, obvious = first_obvious(review)
    page = open_page(html, link(review.decisions[index + 1]))
    twice(page.locator("#turn"))
    assert page.text_content("#bottom .name") == "south"
    twice(page.locator("#before"))
    assert is_at(page, obvious)
    twice(page.locator("#moves button").nth(1))
    assert is_at(page, places[1])
    twice(page.locator("#next"))
    assert is_at(page, places[3])
    twice(page.locator("#previous"))
    assert is_at(page, places[1])
    page = open_page(html, link(review.mistakes[0]))
    twice(page.locator("#next-mistake"))
    assert is_at(page, review.mistakes[2])
    twice(page.locator("#previous-mistake"))
    assert is_at(page, review.mistakes[0])


@ONE_BROWSER
def test_the_summary_gives_each_players_totals(review, html, open_page):
    rows = [row.split("\t") for row in open_page(html).locator(".totals tr").all_inner_texts()]
    cells = {label: both for label, *both in rows}
    assert cells["Grade"] == [total.grade for total in review.totals]
    for label, field in (("PR", "rating"), ("Error rate", "error_rate"), ("Luck", "luck")):
        expected = [getattr(total, field) for total in review.totals]
        assert list(map(float, cells[label])) == pytest.approx(expected, abs=0.051)


@ONE_BROWSER
def test_the_badge_recomputes_the_dice_and_waits_for_a_secret_seed(review, html, open_page):
    def verdicts(html):
        badges = open_page(html).locator(".fair-dice .badge").all()
        return [badge.get_attribute("data-verdict") for badge in badges]

    first, *others = review.games
    tampered = dataclasses.replace(first, dice=(*first.dice[:-1], first.dice[-1] % 6 + 1))
    forged = dataclasses.replace(review, games=(tampered, *others)).to_html()
    assert (verdicts(html), verdicts(forged)) == (["fair", "waiting"], ["failed", "waiting"])
    last = [d for d in review.decisions if d.game == 1 and d.candidates][-1]
    said = open_page(forged).inner_text(".fair-dice .badge")
    assert (f"turn {last.move}" in said.lower(), review.players[last.player] in said) == (
        True,
        True,
    )
    assert b"still a secret".hex() not in html


@pytest.mark.parametrize("language", ["en", "tr"])
def test_names_stay_text_and_both_pages_fit_a_phone(review, open_page, language):
    review = dataclasses.replace(review, players=NAMES)
    for report in (review, coach.study([review] * 2, player=NAMES[0])):
        page = open_page(report.to_html(language), link(review.mistakes[0]))
        page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
        assert page.locator("img").count() == 0
        assert NAMES[0] in page.text_content("h1")
        assert NAMES[0] in page.title()
        assert page.text_content("#bottom .name") == NAMES[0]
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert page.locator("#board").bounding_box()["width"] > 280
        assert page.evaluate(SMALLEST_TEXT) >= 12


def test_the_page_uses_the_players_names_and_not_their_colours(html):
    page = html.partition("<body>")[2].partition('<script>\n"use strict"')[0]
    assert ("south" in page, re.findall("White|Black", page)) == (True, [])


def test_a_right_to_left_name_is_kept_apart_from_its_score(review):
    html = dataclasses.replace(review, players=("north", "جنوب")).to_html()
    assert "Starts at north 0, \u2068جنوب\u2069 0" in html


@pytest.mark.parametrize("record", [bg.Match(3), bg.Game(variant=bg.TAVLA)])
@ONE_BROWSER
def test_a_review_of_nothing_still_reads(record, open_page):
    review = coach.Coach(0).review(record)
    page = open_page(review.to_html())
    assert "no mistakes" in page.text_content("main")
    assert page.locator(".badge, .graph, script").count() == 0
    assert "no position" in open_page(coach.study([review], "White").to_html()).text_content("main")


def test_a_long_match_to_7_is_under_a_megabyte():
    match = bg.Match(7)
    while not match.is_over:
        # Thirteen games of 60 turns, nearly all of them mistakes.
        game = match.new_game(dice=bg.RandomDice(len(match.games)))
        for _ in range(60):
            if not game.is_over:
                game.roll()
                game.play(game.legal_plays()[0])
        game.adjudicate(bg.Player(len(match.games) % 2), 1)
    review = coach.Coach(0).review(match)
    assert len(review.decisions) > 1000
    assert len(review.to_html("tr").encode()) < 1_000_000


def drag(page, source, target):
    for point, press in ((source, page.mouse.down), (target, page.mouse.up)):
        box = page.locator(f"button[data-point='{point}']").bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        press()


def give(page, choice):
    """Makes a play on the board, or chooses a cube action."""
    if isinstance(choice, bg.Play):
        for move in choice.moves:
            drag(page, move.source, move.target)
    else:
        page.locator("#options").get_by_text(str(choice), exact=True).press("Enter")


def in_sight(page, *selectors):
    boxes = (page.locator(selector).bounding_box() for selector in selectors)
    return all(0 <= box["y"] < 641 - box["height"] for box in boxes)


@pytest.fixture(scope="module")
def study(review):
    return coach.study([review], player="south")


@ONE_BROWSER
def test_the_quiz_is_answered_on_the_board_and_ends_with_a_result(study, open_page):
    page = open_page(study.to_html(), "#quiz-1")
    for number, (_, decision) in enumerate(study.worst):
        assert not re.search(r"best|played|\d\.\d{3}", page.inner_text("#viewer"))
        assert (shown(page)["arrows"], page.is_disabled("#check")) == ([], True)
        assert page.text_content("#verdict") == ""
        pick = decision.made if number % 2 else decision.best
        give(page, pick)
        assert is_at(page, decision)
        page.press("#reveal", "Enter")
        verdict = f"{pick} loses {decision.loss:.3f}." if number % 2 else "Right."
        assert page.inner_text("#verdict").startswith(verdict)
        assert page.locator("#choices tr.best").is_visible()
        assert in_sight(page, "#question", "#board", "#score", "#verdict", "#onward")
        page.press("#onward", "Enter")
    asked = len(study.worst)
    assert {bool(decision.cube) for _, decision in study.worst} == {True, False}
    page.reload()
    counts = [f"{count} / {asked}" for count in (asked - asked // 2, 0, asked // 2, 0)]
    assert page.locator("#result td").all_inner_texts() == counts
    assert (in_sight(page, "#result"), page.is_hidden("#viewer")) == (True, True)
    twice(page.locator("#again"))
    assert (is_at(page, study.worst[0][1]), page.inner_text("#score")) == (True, "0 / 0")


def test_the_quiz_takes_any_legal_play_gives_a_second_try_and_scores_the_first(study, open_page):
    number, decision = next(
        (number, decision)
        for number, (_, decision) in enumerate(study.worst, 1)
        if decision.candidates and len(decision.state.legal_plays()) > 6
    )
    listed = [each.play for each in decision.candidates]
    other = next(play for play in decision.state.legal_plays() if play not in listed)
    page = open_page(study.to_html(), f"#quiz-{number}")
    drag(page, 12, 1)
    give(page, other)
    twice(page.locator("#undo"))
    page.reload()
    assert (is_at(page, decision), page.is_disabled("#check")) == (True, True)
    assert page.evaluate("board.moves.length") == len(other.moves) - 2
    for move in other.moves[-2:]:
        drag(page, move.source, move.target)
    twice(page.locator("#check"))
    assert page.inner_text("#verdict").endswith(": not the best. Try again.")
    assert (page.is_hidden("#answer"), page.inner_text("#score")) == (True, "0 / 1")
    give(page, decision.best)
    twice(page.locator("#check"))
    assert (page.inner_text("#verdict"), page.inner_text("#score")) == ("Right.", "0 / 1")
    assert shown(page)["arrows"] == arrows(decision.best)


@ONE_BROWSER
def test_the_quiz_accepts_every_play_that_is_as_good_as_the_best(open_page):
    # Each play that bears a checker off saves the gammon, and its other moves do not matter.
    position = bg.Position.from_points({7: 1, 6: 3, 5: 3, 4: 3, 3: 3, 1: 2}, {1: 1})
    game = bg.Game.from_state(bg.GameState(position, dice=(1, 1), variant=bg.TAVLA))
    game.play("6/5(2) 5/4(2)")
    study = coach.study([coach.Coach(0).review(game)], "White")
    ((_, decision),) = study.worst
    saving = {play for play in position.legal_plays((1, 1)) if "off" in str(play)}
    assert {*decision.also_best, *(each.play for each in decision.candidates[:5])} == saving
    page = open_page(study.to_html(), "#quiz-1")
    give(page, decision.also_best[-1])
    page.press("#check", "Enter")
    assert page.inner_text("#verdict") == "Right."


@ONE_BROWSER
def test_an_illegal_play_is_a_step_and_the_end_says_that_the_replay_stopped(odd_review, open_page):
    page = open_page(odd_review.to_html())
    page.keyboard.press("ArrowRight")
    assert shown(page)["made"] == "6-1: 13/7 8/6 (illegal)"
    assert shown(page)["arrows"] == ["13/7", "8/6"]
    assert "south made an illegal play" in shown(page)["facts"]
    page.select_option("#game", "1")
    page.locator("#moves button").last.click()
    assert "could not be replayed" in shown(page)["facts"]
    assert "director" not in page.inner_text("main")
    assert "'61: 13/7 8/6'" in page.inner_text("main")
    page = open_page(odd_review.to_html("tr"), page.evaluate("location.hash"))
    assert in_sight(page, "#board", "#facts")


def test_a_review_and_a_study_work_within_a_notebook(browser, first_game_only):
    review = coach.stored_review(first_game_only)
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    frames = review._repr_html_() + coach.study([review], "north")._repr_html_()
    page.set_content(f'<div style="height:2000px"></div>{frames}')
    shown, quiz = page.frame_locator("iframe").first, page.frame_locator("iframe").last
    shown.locator("#remarks p").first.wait_for(state="attached")
    assert page.evaluate("scrollY") == 0
    shown.locator("#game").select_option("2")
    assert shown.locator("#remarks").inner_text() == "The file has no analysis of this decision."
    assert shown.locator(".arrow").count() > 0
    assert shown.locator("#match-graph b").inner_text() == "?"
    quiz.locator("#reveal").click()
    assert quiz.locator("#choices").is_visible()
    page.close()
    assert errors == []
