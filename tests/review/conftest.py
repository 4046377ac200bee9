"""A short match with mistakes of every sort, and a browser to open pages in."""

import pytest

import backgammon as bg
from backgammon import coach


@pytest.fixture(scope="session")
def blunders():
    """Makes a match: bad plays, a double and a drop; a resignation; then a game still going."""

    def blunder_through(game, turns):
        for _ in range(turns):
            game.roll()
            game.play(game.legal_plays()[-1])
        return game

    def blunders(players=("north", "south"), seed=""):
        match = bg.Match(5, players=players)
        game = blunder_through(match.new_game(dice=bg.FairDice(f"first{seed}")), 6)
        game.double()
        game.drop()
        game = blunder_through(match.new_game(dice=bg.RandomDice(len(seed))), 2)
        game.resign()
        game.accept()
        blunder_through(match.new_game(dice=bg.FairDice(f"still a secret{seed}")), 4)
        return match

    return blunders


@pytest.fixture(scope="session")
def review(blunders):
    return coach.Coach(0).review(blunders())


@pytest.fixture(scope="module")
def phone(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    size = {"width": 320, "height": 640}
    return browser.new_context(viewport=size, has_touch=True, permissions=permissions).new_page()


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
    assert requests == opened
