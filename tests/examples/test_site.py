"""The example site, started as a user starts it, and played in real browsers."""

import contextlib
import runpy
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest

import backgammon as bg
from backgammon.formats import json

pytest.importorskip("fastapi")
pytest.importorskip("uvicorn")
httpx = pytest.importorskip("httpx")

SERVER = Path(__file__).parents[2] / "examples" / "site" / "server.py"
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True}
ONE_BROWSER = pytest.mark.parametrize("browser", ["chromium"], indirect=True)
WHITE = bg.Player.WHITE
SEED = b"correct horse"  # It throws 6-2, 4-5, 2-4.
ADDED = ("north", "16126")  # With these, it throws the same three rolls.

# A player would wait out the buttons' pauses. Tests of other things run the timers faster,
# but not much, since the page then polls faster too.
HURRY = "{ const slow = setTimeout; setTimeout = (job, ms, ...all) => slow(job, ms / %d, ...all) }"
# A slow link under the test's control. While `hold.request` or `hold.reply` is part of an address,
# such requests or their replies wait in `held`, until they are passed on or lost.
LINK = """{
  const send = fetch;
  [window.hold, window.held] = [{}, []];
  window.release = (how = "pass") => ((hold = {}), held.splice(0).forEach((each) => each[how]()));
  window.fetch = async (address, options) => {
    const wait = (stage) => hold[stage] && address.includes(hold[stage])
      && new Promise((pass, lose) => {
        held.push({ pass, lose });
        options.signal?.addEventListener("abort", lose);
      });
    await wait("request");
    const reply = await send(address, options);
    await wait("reply");
    return reply;
  };
}"""
# Clicks inside the page, which is many times quicker than driving the mouse.
PLAY_TO_THE_END = """async () => {
  const find = (root, selector) => root.querySelector(selector);
  while (!find(document, "#games li")) {
    const next = find(document, ":is(#roll, #play):not(.closed)")
      ?? find(board.shadowRoot, ".to") ?? find(board.shadowRoot, ".from");
    next?.click();
    await new Promise((resume) => setTimeout(resume, 50));
  }
}"""


def match_at(white, black, length=5, **options):
    """A match in which White is to roll 6-2 with these checkers."""
    match = bg.Match(length, players=("north", "south"), **options)
    game = match.new_game(dice=bg.FairDice(SEED), first=WHITE)
    game.set_position(bg.Position.from_points(white, black))
    for player, seed in zip(bg.Player, ADDED, strict=True):
        game.add_seed(seed, by=player)
    return match


class Site:
    def __init__(self, folder, server=SERVER):
        self.server = server
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.database, self.url = folder / "site.sqlite", f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def start(self):
        options = ["--port", str(self.port), "--database", self.database]
        self.process = subprocess.Popen([sys.executable, self.server, *options])
        while self.process.poll() is None:
            with contextlib.suppress(httpx.TransportError):
                return self.client.get("/")
            time.sleep(0.05)
        return pytest.fail("the server did not start")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def open(self, **options):
        links = self.client.post("/matches", json={"names": ["north", "south"], **options}).json()
        return [f"/seat/{link}" for link in links]

    def replace(self, seat, match, secret=SEED):
        with contextlib.closing(sqlite3.connect(self.database)) as database, database:
            values = (json.dumps(match), secret, seat.removeprefix("/seat/"))
            database.execute("UPDATE matches SET save = ?, secret = ? WHERE white = ?", values)

    def set_up(self, white, black, **options):
        seats = self.open()
        self.replace(seats[0], match_at(white, black, **options))
        return seats

    def sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.database)) as database, database:
            return next(iter(database.execute(statement).fetchall()), None)

    def timer(self):
        """Reads as the site's own, while that runs."""
        return time.time() - self.sql("SELECT downtime FROM uptime")[0]

    def view(self, seat):
        return self.client.get(f"{seat}/view").json()

    def act(self, seat, action, **more):
        path = f"{seat}/act?version={self.view(seat)['version']}"
        self.client.post(path, json={"action": action, **more}).raise_for_status()

    @contextlib.contextmanager
    def present(self, seat):
        """This seat's player keeps asking for views, as a page does."""

        def ask():
            while not gone.wait(0.2):
                self.view(seat)

        gone, asker = threading.Event(), threading.Thread(target=ask)
        self.view(seat)
        asker.start()
        try:
            yield
        finally:
            gone.set()
            asker.join()

    def count(self):
        return self.sql("SELECT count(*) FROM matches")[0]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    site.start()
    yield site
    site.stop()


@pytest.fixture
def visit(site, browser):
    errors, pages = [], []

    def visit(path, hurry=4, **device):
        pages.append(browser.new_page(**device))
        pages[-1].add_init_script(HURRY % hurry)
        pages[-1].add_init_script(LINK)
        pages[-1].on("pageerror", lambda error: errors.append(error))
        pages[-1].goto(site.url + path)
        return pages[-1]

    yield visit
    for page in pages:
        page.close()
    assert not errors


def click(page, *targets):
    """Each target is a button's selector, or a move."""
    for target in targets:
        if isinstance(target, str):
            page.click(target)
        else:
            page.click(f"button.from[data-point='{target[0]}']")
            page.click(f"button.to[data-point='{target[1]}']")


def click_slowly(page, *targets, stage="request"):
    """Returns once the change that the clicks make is held up on the link."""
    *first, button = targets
    click(page, *first)
    page.wait_for_selector(f"{button}[aria-disabled=false]")
    page.evaluate("stage => hold[stage] = '/act'", stage)
    click(page, button)
    page.wait_for_function("held.length")


def type_in(page, name, text):
    """Playwright's own `fill` leaves a field empty in Firefox."""
    page.press(f"[name={name}]", "ControlOrMeta+a")
    page.keyboard.press("Delete")
    page.keyboard.type(text)
    assert page.input_value(f"[name={name}]") == text


def history(site, seat):
    return [event["action"] for event in site.view(seat)["game"]["events"]]


def in_sight(page, selector):
    box = page.locator(selector).bounding_box()
    return 0 <= box["y"] <= page.viewport_size["height"] - box["height"]


@ONE_BROWSER
def test_a_turkish_visitor_plays_a_whole_game_of_tavla_against_the_coach_on_a_phone(visit):
    page = visit("/", hurry=12, locale="tr-TR", **PHONE)
    type_in(page, "white", "<b>north")
    page.select_option("[name=level]", "beginner")
    type_in(page, "length", "1")
    page.click("#start")
    page.wait_for_selector("#roll")
    page.evaluate(PLAY_TO_THE_END)
    assert "kazandı" in page.text_content("#status")
    assert len(page.text_content("#your_seed")) > 16
    assert "✓ Adil zar" in page.text_content("#badge")
    assert page.text_content("#near b") == "<b>north"
    assert page.text_content("#stakes") == "Tavla · 1 sayılık maç"
    assert page.locator(".cube, #double").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@ONE_BROWSER
def test_a_double_click_on_any_button_but_undo_does_what_one_click_does(site, visit):
    def twice(button):
        """As a finger does it: the second click comes when the first has had its effect."""
        page.wait_for_selector(f"{button}[aria-disabled=false]")
        box = page.locator(button).bounding_box()
        page.evaluate("""() => addEventListener("click", ({ x, y }) => window.second = new Promise(
            (done) => setTimeout(() => done(document.elementFromPoint(x, y).click()), 250)
        ), { once: true, capture: true })""")
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.evaluate("second")
        page.wait_for_selector("#cancel:not([aria-disabled=true])", state="attached")
        places.setdefault(button, box)
        assert places[button] == box

    def actions():
        return history(site, north)

    places, matches = {}, site.count()
    page = visit("/", hurry=1, **PHONE)
    # Playwright would try its own double click again if the page changed between the two.
    page.locator("#start").evaluate("b => [0, 0, 50].map((ms) => setTimeout(() => b.click(), ms))")
    page.wait_for_selector("#invitation input")
    page.dblclick("#copy")
    assert (site.count(), page.text_content("#copy")) == (matches + 1, "Copied")

    north, south = site.set_up({13: 1, 8: 1}, {13: 2}, length=3)
    page.goto(site.url + north)
    twice("#roll")
    click(page, (13, 7), (8, 6))
    twice("#undo")
    assert page.evaluate("board.moves") == []
    click(page, (13, 7), (8, 6))
    twice("#play")
    site.act(south, "double")
    twice("#take")
    site.act(south, "resign")
    twice("#reject")
    twice("#resign")
    twice("#cancel")
    assert actions() == ["set_position", "roll", "play", "double", "take", "resign", "reject"]
    twice("#resign")
    twice("#offer")
    assert site.view(south)["game"]["resignation"]["win"] == "single"
    site.act(south, "reject")
    site.act(south, "roll")
    site.act(south, "play", play="13/4")
    twice("#double")
    assert actions()[-1] == "double"

    north, south = site.set_up({13: 2}, {13: 2}, length=2)
    page.goto(site.url + south)
    site.act(north, "resign")
    twice("#accept")
    assert site.view(north)["games"] == 1
    twice("#next")
    assert (site.view(north)["games"], actions()) == (2, [])

    north, south = site.set_up({13: 2}, {13: 2}, length=2)
    site.act(north, "roll")
    site.act(north, "play", play="13/5")
    site.act(south, "double")
    page.goto(site.url + north)
    twice("#drop")
    assert (site.view(north)["games"], site.view(north)["score"]) == (1, [0, 1])


@ONE_BROWSER
def test_a_whole_play_is_made_with_no_answer_and_a_late_view_takes_nothing_back(site, visit):
    north, _ = site.set_up({13: 2, 8: 1}, {13: 2})
    page = visit(north)
    click(page, "#roll")
    page.wait_for_selector("button.from")
    page.evaluate("hold.reply = '/view'")
    page.wait_for_function("held.length")
    click(page, (13, 7), (8, 6), "#undo", (7, 5), "#play")
    page.wait_for_selector("#events li:has-text('north plays 13/5.')")
    page.evaluate("held.pop().pass()")
    page.wait_for_function("held.length")  # The next poll, so the late view has been read.
    assert page.evaluate("[board.view.turn, board.draft]") == ["black", None]


def test_a_request_that_is_overtaken_is_sent_again_or_explained(site, visit):
    north, south = site.set_up({13: 2, 8: 1}, {13: 2})
    page = visit(north, **PHONE)
    click(page, "#roll")
    click_slowly(page, (13, 5), "#play")
    assert float(page.locator("#resign").evaluate("it => getComputedStyle(it).opacity")) < 0.5
    site.act(south, "resign", win="gammon")
    page.evaluate("release()")
    page.wait_for_selector("#problem:has-text('“Done” was not carried out')")
    assert page.inner_text("#offered") == "south offers to resign a gammon."
    assert in_sight(page, "#offered")
    click(page, "#reject")

    # The play is still on the board. This time it arrives, and only the reply is lost.
    click_slowly(page, "#play", stage="reply")
    page.evaluate("release('lose')")
    page.wait_for_function("!board.draft")
    page.wait_for_selector("#resign[aria-disabled=false]")
    page.wait_for_selector("#problem:empty", state="attached")
    click_slowly(page, "#resign", "#offer")
    site.act(south, "roll")
    page.evaluate("release()")
    page.wait_for_selector("#events li:has-text('north offers to resign')")
    assert history(site, north)[2:] == ["resign", "reject", "play", "roll", "resign"]
    page.wait_for_selector("#problem:empty", state="attached")


@ONE_BROWSER
def test_a_resignation_is_not_sent_again_for_a_higher_stake(site, visit):
    north, south = site.set_up({13: 2}, {13: 2})
    site.act(north, "roll")
    site.act(north, "play", play="13/5")
    site.act(south, "double")
    page = visit(south)
    click_slowly(page, "#resign", "#offer")
    site.act(north, "take")
    page.evaluate("release()")
    page.wait_for_selector("#problem:has-text('“Resign” was not carried out')")
    assert history(site, north)[-1] == "take"


@ONE_BROWSER
def test_what_is_clicked_while_the_server_is_down_is_sent_and_that_time_is_free(site, visit):
    def roll_at(timer):
        match = match_at({8: 1, 3: 1}, {2: 1}, clock=bg.Clock(600), timer=timer)
        match.game.roll()
        site.replace(north, match)

    north, _ = site.open()
    roll_at(site.timer)
    page = visit(north)
    click(page, (8, 2))
    page.reload()
    click(page, (3, 1))
    page.wait_for_selector("#play[aria-disabled=false]")
    site.stop()
    click(page, "#play")
    page.wait_for_selector("#problem:has-text('Trying again')")
    page.wait_for_selector("#near time.unknown")
    # As if all this had happened an hour ago.
    (then,) = site.sql("UPDATE uptime SET beat = beat - 3600 RETURNING beat - downtime")
    roll_at(lambda: then)
    site.start()
    page.wait_for_selector("#events li:has-text('north plays 8/2 3/1.')")
    page.wait_for_selector("#problem:empty", state="attached")
    assert site.view(north)["clocks"]["left"][0] > 500
    beat = site.sql("SELECT beat FROM uptime")
    for _ in range(600):  # The timer goes on by itself.
        if site.sql("SELECT beat FROM uptime") > beat:
            return
        time.sleep(0.1)
    pytest.fail("the server does not note that it is running")


def test_time_in_which_the_server_was_down_is_not_the_friends_absence(tmp_path):
    server, now = runpy.run_path(str(SERVER)), 1000.0
    server["app"].state.database = tmp_path / "site.sqlite"
    with mock.patch("time.time", side_effect=lambda: now):
        server["beat"](is_start=True)
        north, south = server["open_match"](server["NewMatch"](names=("", ""), reserve=60))
        server["view"](south)
        now += 60
        server["beat"](is_start=True)
        assert not server["view"](north)["is_waiting"]


def test_the_timer_stands_still_through_a_hang_or_a_jump_and_for_the_grace_after_it(tmp_path):
    server, now = runpy.run_path(str(SERVER)), 1000.0
    server["app"].state.database = tmp_path / "site.sqlite"
    with mock.patch("time.time", side_effect=lambda: now):
        server["beat"](is_start=True)
        for gap in (0, 2, 3600, -7200):
            before = server["site_time"]()
            now += gap
            readings = []
            for _ in range(10):
                readings.append(server["site_time"]() - before)
                server["beat"](is_start=False)
                now += 0.5
            assert readings == [0] * 7 + [0.5, 1, 1.5]
            server["beat"](is_start=False)


@ONE_BROWSER
def test_a_finished_game_stays_until_this_player_goes_on_and_its_badge_after_that(site, visit):
    north, south = site.set_up({6: 1}, {6: 14})
    page = visit(north, **PHONE)
    click(page, "#roll", (6, 0), "#play")
    page.wait_for_selector("#next")
    site.client.post(f"{south}/next?version={site.view(south)['version']}").raise_for_status()
    site.act(south, "seed", seed="south")
    page.wait_for_selector("#status:has-text('south is ready for the next game')")
    page.reload()
    page.wait_for_selector("#status:has-text('north wins 1 point')")
    assert page.evaluate("board.view.result.points") == 1
    assert (page.get_attribute("#badge", "data-verdict"), in_sight(page, "#badge")) == (
        "fair",
        True,
    )
    assert site.view(south)["awaits_seed"]
    click(page, "#next")
    page.wait_for_selector("#roll:not(.closed)")
    assert page.inner_text("#previous").startswith("Game 1: north wins 1 point")
    assert (page.get_attribute("#badge", "data-verdict"), in_sight(page, "#badge")) == (
        "fair",
        True,
    )


def test_the_form_starts_with_a_hidden_field_left_empty_and_is_right_after_back(visit):
    page = visit("/")
    page.evaluate("addEventListener('unload', () => {})")  # So that Back loads the page afresh.
    type_in(page, "length", "")
    page.select_option("[name=variant]", "money")
    page.select_option("[name=level]", "club")
    assert "Jacoby" in page.inner_text("form")
    page.click("#start")
    page.wait_for_selector("#stakes:has-text('Jacoby')")
    page.evaluate("void setTimeout(() => history.back(), 200)")  # After this call has returned.
    page.wait_for_selector("#money_rules")
    assert page.input_value("[name=level]") == "club"
    assert (page.is_hidden("#friend"), page.is_hidden("#to_win")) == (True, True)
    page.wait_for_selector("#start:not([aria-disabled=true])")


def test_nothing_waits_for_a_request_or_a_reply_that_is_lost_in_silence(site, visit):
    north, _ = site.set_up({13: 2}, {13: 2})
    page = visit(north)
    page.evaluate("AbortSignal.timeout = () => undefined")  # So it cannot be a timeout that helps.
    click_slowly(page, "#roll", stage="reply")
    click_slowly(page, (13, 5), "#play")
    page.wait_for_selector("#problem:has-text('does not answer')")
    page.evaluate("hold.request = null")
    page.wait_for_selector("#events li:has-text('north plays 13/5.')")
    page.wait_for_selector("#problem:empty", state="attached")


@ONE_BROWSER
def test_a_poll_that_fails_leaves_no_message_but_a_button_that_fails_does(site, visit):
    page = visit(site.set_up({13: 2}, {13: 2})[0])
    page.route("**/view?*", lambda route: route.fulfill(status=500), times=1)
    page.wait_for_selector("#problem:not(:empty)")
    page.wait_for_selector("#problem:empty", state="attached")
    page.route("**/act?*", lambda route: route.fulfill(status=500), times=1)
    click(page, "#roll")
    page.wait_for_selector("#problem:has-text('could not do that')")


@ONE_BROWSER
def test_a_blocked_roll_the_crawford_game_and_the_opponents_play_are_told(site, visit):
    north, south = site.set_up({25: 1}, {6: 2, 2: 2, 13: 2}, score=(4, 0), is_crawford=True)
    page = visit(north, viewport={"width": 740, "height": 360})
    click(page, "#roll")
    page.wait_for_selector("#status:has-text('You have no legal move with 6-2.')")
    assert (
        page.locator("#status .roll").evaluate("it => getComputedStyle(it).whiteSpace") == "nowrap"
    )
    assert "Crawford game" in page.text_content("#stakes")
    assert page.locator("button[data-point='6']").bounding_box()["width"] > 27
    click(page, "#play")
    page.wait_for_selector("#events li:has-text('north cannot move.')")
    site.act(south, "roll")
    site.act(south, "play", play="13/8 13/9")
    page.wait_for_selector("#events li:has-text('south plays 12/16 12/17.')")
    assert page.locator(".last .arrow, .last .die").count() == 4


@ONE_BROWSER
def test_both_friends_come_to_one_rematch_and_the_old_review_stays(site, visit):
    north, south = site.set_up({6: 1}, {6: 15}, length=1)
    page = visit(north)
    click(page, "#roll", (6, 0), "#play")
    page.wait_for_selector("#badge[data-verdict=fair]")
    review, matches = page.get_attribute("#games a", "href"), site.count()
    link = site.client.post(f"{south}/rematch").json()
    page.wait_for_selector("#status:has-text('A rematch is ready.')")
    page.dblclick("#rematch")
    page.wait_for_selector("#status:has-text('Waiting for south')")
    assert site.view(f"/seat/{link}")["has_come"]
    assert site.count() == matches + 1
    assert "south" in site.client.get(review).text


@ONE_BROWSER
def test_an_unknown_address_gets_a_page_in_the_visitors_language(visit):
    for path in ("/seat/x", "/seat/x/review/1"):
        page = visit(f"{path}?language=tr")
        page.wait_for_selector("#nothing:has-text('Bu bağlantıda bir maç yok.')")


@contextlib.contextmanager
def guides_page(browser, folder, program):
    """Runs a program from the hosting guide, on a game in which White is blocked after 6-5."""
    position = "bg.Position.from_points({13: 2, 6: 2}, {25: 1, 24: 2, 23: 2})"
    state = f"bg.GameState({position}, dice=(6, 5), variant=bg.TAVLA)"
    game = f"bg.Game.from_state({state}, bg.ScriptedDice([6] * 40))"
    site = Site(folder, folder / "play.py")
    program = program.replace("bg.Game(variant=bg.TAVLA)", game)
    site.server.write_text(program.replace("port=8000", f"port={site.port}"))
    site.start()
    try:
        with browser.new_page() as page:
            page.add_init_script(LINK)
            page.goto(site.url)
            yield page
    finally:
        site.stop()


@ONE_BROWSER
def test_the_page_in_the_hosting_guide_sends_each_play_once(browser, tmp_path):
    guide = (SERVER.parents[2] / "docs" / "hosting.md").read_text("utf-8")
    with guides_page(browser, tmp_path, guide.split("```python\n")[1].split("```")[0]) as page:
        page.wait_for_selector("button.from")
        page.evaluate("hold.reply = '/turn'")
        page.evaluate("late = new AbortController(), AbortSignal.timeout = () => late.signal")
        click(page, (13, 8), "#undo", (13, 7), (13, 8), "#done")
        page.wait_for_function("held.length")
        page.evaluate("hold = {}, late.abort(), late = new AbortController()")  # It times out.
        page.wait_for_selector("#words:has-text('No move is left')")
        plays = (
            "board.view.events.filter((it) => it.player == 'white' && it.play).map(it => it.play)"
        )
        assert page.evaluate(plays) == ["13/8 13/7"]
        page.evaluate("""async () => {
            const pause = new Promise((resume) => setTimeout(resume, 250));
            done.click(), await pause, done.click();
        }""")
        page.wait_for_selector("#done:enabled")
        assert page.evaluate(plays) == ["13/8 13/7", "pass"]


@ONE_BROWSER
def test_the_page_in_the_guide_of_release_2_loses_no_move_on_a_slow_link(browser, tmp_path):
    program = Path(__file__).with_name("page_of_release_2.txt").read_text("utf-8")
    with guides_page(browser, tmp_path, program) as page:
        page.wait_for_selector("button.from")
        click(page, (13, 8))
        page.wait_for_function("moves.length")
        click(page, "text=Undo")
        page.wait_for_function("!board.moves.length")
        page.evaluate("hold.reply = '/turn'")
        click(page, (13, 7), (13, 8))
        page.evaluate("release()")
        page.wait_for_function("moves.length == 2")
        click(page, "#done")
        page.wait_for_function("board.view.events[0]?.play == '13/8 13/7'")


@ONE_BROWSER
def test_both_pages_add_a_seed_before_the_first_roll_and_a_raccoon_can_be_played(site, visit):
    seats = site.open(variant="money")
    pages = [visit(seats[0], **PHONE)]
    pages[0].wait_for_function("board.view?.player_seeds[0]")
    assert "Waiting for south" in pages[0].text_content("#status")
    assert pages[0].locator("#roll.closed").count() == 1
    pages.append(visit(seats[1], **PHONE))
    click(pages[0], "#roll")
    pages[0].wait_for_function("board.view.dice")
    view = site.view(seats[0])["game"]
    assert view["player_seeds"] == [page.text_content("#your_seed") for page in pages]
    first = int(view["turn"] == "black")
    play = bg.Position.start().legal_plays(view["dice"])[0]
    site.act(seats[first], "play", play=str(play))
    for turn, button in enumerate(["#double", "#beaver", "#raccoon", "#drop"], first + 1):
        click(pages[turn % 2], button)
    pages[0].wait_for_selector("#badge[data-verdict=fair]")
    assert site.view(seats[0])["score"][1 - first] == 4 * view["cube"]["value"]
    assert "Your own seed" in pages[0].text_content("#badge")
    pages[0].evaluate("localStorage.clear()")  # As in another browser.
    pages[0].reload()
    pages[0].wait_for_selector("#badge:has-text('Added seeds were used too')")
    assert pages[0].text_content("#your_seed") == "\u2013"
    pages[0].evaluate("localStorage.setItem(`${location.pathname}/1/seed`, 'never sent')")
    pages[0].reload()
    pages[0].wait_for_selector("#badge[data-verdict=failed]:has-text('Your seed was not used')")
    assert pages[0].text_content("#your_seed") == "\u2013"
    visit(f"{seats[0]}/review/1").wait_for_selector(".badge[data-verdict=fair]")


def test_a_timed_game_begins_only_when_both_players_are_there(site):
    def roll():
        return site.client.post(f"{north}/act?version=0", json={"action": "roll"}).status_code

    north, south = site.open(reserve=60)
    assert (site.view(north)["is_waiting"], roll()) == (True, 409)
    site.view(south)  # The friend looks in, and leaves at once.
    site.sql("UPDATE visits SET time = time - 4")
    assert (roll(), site.view(north)["is_waiting"]) == (409, True)
    with site.present(south):
        assert roll() == 200
    assert site.view(north)["clocks"]["running"]


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        ([" ", "\u200b"], ["White", "Black"]),
        (["Ali", " ali"], ["Ali 1", "ali 2"]),
        (["Ren\u00e9", "Rene\u0301"], ["Ren\u00e9 1", "Rene\u0301 2"]),
        (["Black", ""], ["Black 1", "Black 2"]),
        (["علی\u200cرضا", "👩\u200d💻"], ["علی\u200cرضا", "👩\u200d💻"]),
        (["\u200d \u200c", "\u200cAli\u200d"], ["White", "Ali"]),
        (["Ali", "A\u200dli"], ["Ali 1", "A\u200dli 2"]),
    ],
)
def test_the_players_can_always_be_told_apart(site, names, shown):
    assert site.view(site.open(names=names)[0])["players"] == shown


def test_of_simultaneous_requests_exactly_one_wins(site):
    seats = site.open()

    def resign(seat):
        return site.client.post(f"{seat}/act?version=0", json={"action": "resign"}).status_code

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(resign, seats * 4)) == [200] + [409] * 7
    assert len(site.client.get(f"{seats[0]}/view").json()["game"]["events"]) == 1


def test_a_link_opens_one_seat_and_a_refusal_changes_nothing(site):
    white, black = site.open()
    before = site.client.get(f"{black}/view")
    assert (before.json()["player"], white[6:] in before.text) == ("black", False)
    for path in (f"{white}x/view", "/seat/None/view", f"{white}/review/1", f"{white}/dice/0"):
        assert site.client.get(path).status_code == 404
    reply = site.client.post(f"{white}/act?version=0&language=tr", json={"action": "take"})
    assert reply.json() == {
        "code": "roll_off_due",
        "message": "vido kabul edilemez: önce açılış zarı atılır",
    }
    assert site.client.post(f"{white}/act?version=0&language=x", json={"action": "roll"}).is_error
    assert site.client.post(f"{white}/next?version=0").json()["code"] == "game_in_progress"
    assert site.client.get(f"{black}/view").text == before.text


@pytest.mark.parametrize(
    "body", ['{"names": ["\\ud800", ""]}', '{"names": ["", ""], "length": NaN}']
)
def test_a_request_that_cannot_be_echoed_is_still_refused_in_words(site, body):
    reply = site.client.post("/matches", content=body, headers={"content-type": "application/json"})
    assert (reply.status_code, reply.json()["code"]) == (422, "invalid")


def test_time_that_ran_out_while_nobody_looked_ends_the_match(site):
    white, _ = site.open()
    match = bg.Match(5, clock=bg.Clock(60), timer=lambda: site.timer() - 100)
    match.new_game(dice=bg.FairDice("late"), first=bg.Player.WHITE).roll()
    site.replace(white, match, b"late")
    view = site.client.get(f"{white}/view").json()
    assert (view["winner"], view["ending"]) == ("black", "time")
    assert view["game"]["status"] == "Black wins 5 points: a win on time."


def test_a_loss_on_time_in_a_money_session_is_stored_once_and_the_next_game_begins(site):
    white, black = site.open()
    match = bg.Match(None, clock=bg.Clock(60), timer=lambda: site.timer() - 100)
    match.new_game(dice=bg.FairDice("late"), first=WHITE).roll()
    site.replace(white, match, b"late")
    with site.present(black):
        late = site.client.post(f"{white}/act?version=0", json={"action": "resign"})
        assert [late.status_code, *(site.view(white)["version"] for _ in range(2))] == [409, 1, 1]
        assert site.client.post(f"{white}/next?version=1").json()["games"] == 2
