"""The example site, started as a user starts it, and played in real browsers."""

import contextlib
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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

# A player would wait out the buttons' pauses. Tests of other things run the timers faster.
HURRY = "{ const slow = setTimeout; setTimeout = (job, ms, ...rest) => slow(job, ms / 9, ...rest) }"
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

    def set_up(self, white, black, length=5, **options):
        """The seats of a match in which White is to roll 6-2 with these checkers."""
        seats, match = self.open(), bg.Match(length, players=("north", "south"), **options)
        game = match.new_game(dice=bg.FairDice(SEED), first=WHITE)
        game.set_position(bg.Position.from_points(white, black))
        for player, seed in zip(bg.Player, ADDED, strict=True):
            game.add_seed(seed, by=player)
        self.replace(seats[0], match)
        return seats

    def view(self, seat):
        return self.client.get(f"{seat}/view").json()

    def act(self, seat, action, **more):
        path = f"{seat}/act?version={self.view(seat)['version']}"
        self.client.post(path, json={"action": action, **more}).raise_for_status()

    def count(self):
        with contextlib.closing(sqlite3.connect(self.database)) as database:
            return database.execute("SELECT count(*) FROM matches").fetchone()[0]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    site.start()
    yield site
    site.stop()


@pytest.fixture
def visit(site, browser):
    errors, pages = [], []

    def visit(path, hurry=True, **device):
        pages.append(browser.new_page(**device))
        if hurry:
            pages[-1].add_init_script(HURRY)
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
            page.wait_for_function("point => board.draft.board[point || 26] > 0", arg=target[1])


@ONE_BROWSER
def test_a_turkish_visitor_plays_a_whole_game_of_tavla_against_the_coach_on_a_phone(visit):
    page = visit("/", locale="tr-TR", **PHONE)
    page.fill("[name=white]", "<b>north")
    page.select_option("[name=level]", "beginner")
    page.fill("[name=length]", "1")
    page.click("#start")
    page.wait_for_selector("#roll")
    page.evaluate(PLAY_TO_THE_END)
    assert "kazandı" in page.text_content("#status")
    assert len(page.text_content("#your_seed")) > 16
    assert "✓ Adil zar" in page.text_content("#badge")
    assert page.text_content("#near b") == "<b>north"
    assert page.text_content("#stakes") == "1 sayılık maç"
    assert page.locator(".cube, #double").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_double_click_on_any_button_does_what_one_click_does(site, visit):
    def twice(button):
        """As a finger does it: the second click comes when the first has had its effect."""
        page.wait_for_selector(f"{button}[aria-disabled=false]")
        box = page.locator(button).bounding_box()
        page.evaluate("""() => addEventListener("click", ({ x, y }) => setTimeout(() =>
            document.elementFromPoint(x, y).click(), 250), { once: true, capture: true })""")
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(300)
        places.setdefault(button, box)
        assert places[button] == box

    def actions():
        return [event["action"] for event in site.view(north)["game"]["events"]]

    site.open()  # The first match makes the table.
    places, matches = {}, site.count()
    page = visit("/", hurry=False, **PHONE)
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
    assert page.evaluate("board.draft.dice_left") == [2]
    click(page, (8, 6))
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
def test_what_is_clicked_while_the_server_is_away_is_sent_when_it_returns(site, visit):
    north, south = site.set_up({8: 1, 3: 1}, {2: 1})
    page = visit(north)
    click(page, "#roll", (8, 2))
    site.act(south, "resign")
    click(page, "#reject")
    page.wait_for_selector("#resign")
    page.reload()
    click(page, (3, 1))
    page.wait_for_selector("#play[aria-disabled=false]")
    site.stop()
    click(page, "#play")
    page.wait_for_selector("#problem:has-text('Trying again')")
    site.start()
    page.wait_for_selector("#events li:has-text('north plays 8/2 3/1.')")
    assert page.text_content("#problem") == ""


@pytest.mark.skipif(sys.platform == "win32", reason="no signal stops a process there")
def test_a_server_that_hangs_brings_a_message(site, visit):
    page = visit(site.open()[0])
    page.wait_for_selector("#roll")
    site.process.send_signal(signal.SIGSTOP)
    try:
        page.wait_for_selector("#problem:has-text('does not answer')")
    finally:
        site.process.send_signal(signal.SIGCONT)
    page.wait_for_selector("#problem:empty", state="attached")


def test_a_blocked_roll_the_crawford_game_and_the_opponents_play_are_told(site, visit):
    north, south = site.set_up({25: 1}, {6: 2, 2: 2, 13: 2}, score=(4, 0), is_crawford=True)
    page = visit(north, viewport={"width": 740, "height": 360})
    click(page, "#roll")
    page.wait_for_selector("#status:has-text('You have no legal move with 6-2.')")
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


@ONE_BROWSER
def test_the_page_in_the_hosting_guide_can_be_played(browser, tmp_path):
    guide = (SERVER.parents[2] / "docs" / "hosting.md").read_text("utf-8")
    site = Site(tmp_path, tmp_path / "play.py")
    program = guide.split("```python\n")[1].split("```")[0]
    site.server.write_text(program.replace("port=8000", f"port={site.port}"))
    site.start()
    try:
        page = browser.new_page()
        page.goto(site.url)
        page.wait_for_function("board.draft")
        while not page.evaluate("board.draft.play"):
            left = page.evaluate("board.draft.dice_left.length")
            page.locator("button.from").first.click()
            page.locator("button.to").first.click()
            page.wait_for_function("left => board.draft.dice_left.length < left", arg=left)
        play = page.evaluate("board.draft.play")
        page.click("#done")
        page.wait_for_function(
            "play => board.view.events.some(it => it.player === 'white' && it.play === play)",
            arg=play,
        )
        assert page.locator(".last .die.black").count() == 2
    finally:
        site.stop()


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
    visit(f"{seats[0]}/review/1").wait_for_selector(".badge[data-verdict=fair]")


def test_a_timed_game_begins_only_when_both_players_are_there(site):
    north, south = site.open(reserve=60)
    for _ in range(2):  # The friend has not come yet; then the friend has left again.
        assert site.view(north)["is_waiting"]
        assert site.client.post(f"{north}/act?version=0", json={"action": "roll"}).is_error
        assert not site.view(south)["is_waiting"]
        with contextlib.closing(sqlite3.connect(site.database)) as database, database:
            database.execute("UPDATE visits SET time = time - 60")
    site.view(south)
    site.act(north, "roll")
    assert site.view(north)["clocks"]["running"]


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        ([" ", "\u200b"], ["White", "Black"]),
        (["Ali", " ali"], ["Ali 1", "ali 2"]),
        (["Black", ""], ["Black 1", "Black 2"]),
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
    match = bg.Match(5, clock=bg.Clock(60), timer=lambda: time.time() - 100)
    match.new_game(dice=bg.FairDice("late"), first=bg.Player.WHITE).roll()
    site.replace(white, match, b"late")
    view = site.client.get(f"{white}/view").json()
    assert (view["winner"], view["ending"]) == ("black", "time")
