"""The example site, started as a user starts it, and played in Chromium."""

import contextlib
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
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}

# Clicks inside the page, which is many times quicker than driving the mouse.
PLAY_TO_THE_END = """async () => {
  const wanted = ["#take", "#roll", "#play:enabled", ".target", ".source"];
  while (!document.querySelector("#games li")) {
    const next = wanted.map((each) => document.querySelector(each)).find(Boolean);
    if (document.body.ariaBusy !== "true") next?.click();
    await new Promise((resume) => setTimeout(resume, 5));
  }
}"""


class Site:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.database, self.url = folder / "site.sqlite", f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def start(self):
        options = ["--port", str(self.port), "--database", self.database]
        self.process = subprocess.Popen([sys.executable, SERVER, *options])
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

    def replace(self, seat, match, secret):
        with contextlib.closing(sqlite3.connect(self.database)) as database, database:
            values = (json.dumps(match), secret, seat.removeprefix("/seat/"))
            database.execute("UPDATE matches SET save = ?, secret = ? WHERE white = ?", values)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"))
    site.start()
    yield site
    site.stop()


@pytest.fixture
def visit(site, browser):
    errors, pages = [], []

    def visit(path, **device):
        pages.append(browser.new_page(**device))
        pages[-1].on("pageerror", lambda error: errors.append(error))
        pages[-1].goto(site.url + path)
        return pages[-1]

    yield visit
    for page in pages:
        page.close()
    assert not errors


def click(page, *targets):
    for target in targets:
        page.click(f"[data-point='{target}']" if isinstance(target, int) else target)
        page.wait_for_selector("body:not([aria-busy=true])")


def test_a_whole_game_of_tavla_against_the_coach_in_turkish_on_a_phone(visit):
    page = visit("/?language=tr", **PHONE)
    page.fill("[name=white]", "<b>north")
    page.select_option("[name=variant]", "tavla")
    page.select_option("[name=level]", "beginner")
    page.fill("[name=length]", "1")
    page.click("form button")
    page.wait_for_selector("#roll")
    page.evaluate(PLAY_TO_THE_END)
    assert "kazandı" in page.text_content("#status")
    assert "✓ Adil zar" in page.text_content("#badge")
    assert page.text_content("#near b") == "<b>north"
    assert page.locator("#cube, #actions button").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_two_friends_finish_a_game_through_an_undo_a_restart_and_a_double(site, visit):
    seats = site.open()
    match = bg.Match(5, players=("north", "south"), clock=bg.Clock(600))
    game = match.new_game(dice=bg.FairDice("correct horse"), first=bg.Player.WHITE)
    game.set_position(bg.Position.from_points({8: 1, 3: 1}, {2: 1}))
    site.replace(seats[0], match, b"correct horse")
    north, south = visit(seats[0]), visit(seats[1], **PHONE)
    click(north, "#roll", 8, 6, "#undo", 8, 2)  # The roll is 6-2.
    site.stop()
    site.start()
    north.reload()
    click(north, 3, 1, "#play", "#undo", 8, 0, "#play")
    # A double from a page that still shows the undone play would be refused as out of date.
    south.wait_for_selector("#events li:has-text('8/off')", state="attached")
    click(south, "#double")
    click(north, "#take")
    click(south, "#roll", 2, 0, "#play")
    assert south.text_content("#cube.high") == "2"
    north.wait_for_selector("#badge[data-verdict=fair]")
    assert north.text_content("#status").startswith("south wins 2 points: a single game, with")
    assert north.text_content("#near time") == "10:00"
    with north.expect_popup() as review:
        north.click("text=Review")
    assert "south" in review.value.text_content("h1")
    click(north, "#next")
    assert north.text_content("#far span").startswith("2 / 5")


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
    match.new_game(dice=bg.FairDice("late"), first=bg.Player.WHITE)
    site.replace(white, match, b"late")
    view = site.client.get(f"{white}/view").json()
    assert (view["winner"], view["ending"]) == ("black", "time")
