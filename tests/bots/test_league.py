import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import backgammon as bg
from backgammon import bots, coach
from sparring import FailsOnSixes, Gambler, KillsItsWorker, Racer


def players():
    return {"racer": Racer(), "random": bots.RandomBot(), "gambler": Gambler()}


def started(folder):
    return [int(seed) for log in folder.glob("*.log") for seed in log.read_text().split()]


@pytest.mark.parametrize("length", [None, 3])
def test_a_rating_is_the_lead_over_the_average_bot(length):
    table = bots.league({**players(), "coach": coach.Coach(0)}, games=10, match_length=length)
    assert next(iter(table.ratings)) == "coach"
    for name, rating in table.ratings.items():
        duels = [duel for pair, duel in table.duels.items() if name in pair]
        margins = [duel.match_margin or duel.margin for duel in duels]
        assert rating == pytest.approx(sum(table.cross[name].values()) / 4)
        assert table.margins[name] == pytest.approx(np.linalg.norm(margins) / 4)
    duel = table.duels["coach", "racer"]
    lead = duel.match_win_rate - 0.5 if length else duel.points_per_game
    assert table.cross["coach"]["racer"] == -table.cross["racer"]["coach"] == lead


def test_the_order_of_the_bots_does_not_matter():
    assert bots.league(players(), games=4) == bots.league(
        dict(reversed(players().items())), games=4
    )


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_league_that_was_killed_goes_on_and_no_game_is_lost_or_played_twice(tmp_path):
    calm, stormy = tmp_path / "calm", tmp_path / "stormy"
    calm.mkdir()
    stormy.mkdir()
    expected = bots.league({**players(), "mortal": KillsItsWorker(None, calm)}, games=10)
    fatal = started(calm)[15]
    code = (
        "import sys; from backgammon import bots; from sparring import *;"
        "players = dict(racer=Racer(), random=bots.RandomBot(), gambler=Gambler());"
        f"players['mortal'] = KillsItsWorker({fatal}, sys.argv[1]);"
        "bots.league(players, games=10, store=sys.argv[1])"
    )
    path = f"{Path(bg.__file__).parents[1]}{os.pathsep}{Path(__file__).parents[1]}"
    run = subprocess.run(
        [sys.executable, "-c", code, stormy], env=os.environ | {"PYTHONPATH": path}
    )
    assert run.returncode == -9
    again = {**players(), "mortal": KillsItsWorker(fatal, stormy)}
    assert bots.league(again, games=10, store=stormy) == expected
    assert sorted(started(stormy)) == sorted([*started(calm), fatal])


def test_a_new_bot_plays_only_its_own_games(tmp_path):
    old = {**players(), "counted": KillsItsWorker(None, tmp_path)}
    options = {"games": 4, "store": tmp_path, "seed": None, "luck": coach.evaluate}
    before = bots.league(old, **options)
    after = bots.league({**old, "a new one": Racer()}, **options)
    assert len(started(tmp_path)) == 4 * 4
    assert before.duels.items() < after.duels.items()
    assert bots.league(old, **options) == before


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"games": 4},
        {"variant": bg.TAVLA},
        {"match_length": 3},
        {"luck": coach.evaluate},
        {"move_seconds": 5},
        {"bots": {"racer": Gambler(), "new": Racer()}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_store_with_other_settings_is_refused_and_left_as_it_was(tmp_path, change):
    options = {"bots": players(), "games": 2, "store": tmp_path}
    before = bots.league(**options)
    with pytest.raises(bg.BackgammonError, match=f"in which (the )?{next(iter(change))[:3]}"):
        bots.league(**options | change)
    after = bots.league(**options | {"bots": {**players(), "new": Gambler()}})
    assert before.duels.items() < after.duels.items()


@pytest.mark.parametrize("make", [bots.GreedyBot, lambda net: coach.Coach(0, evaluator=net)])
def test_other_weights_under_an_old_name_are_refused(tmp_path, make):
    def league(bias):
        network = coach.Network.from_layers([(np.zeros((196, 5)), np.full(5, bias))])
        return bots.league({"net": make(network), "racer": Racer()}, games=2, store=tmp_path)

    assert league(0) == league(0)
    with pytest.raises(bg.BackgammonError, match="the bot 'net'"):
        league(1)


def test_a_file_that_is_no_store_is_refused(tmp_path):
    (tmp_path / "league.sqlite").write_text("my notes " * 100)
    for store in tmp_path, tmp_path / "league.sqlite":
        with pytest.raises(bg.BackgammonError, match="store"):
            bots.league(players(), store=store)
    assert (tmp_path / "league.sqlite").read_text() == "my notes " * 100


def test_a_fault_names_the_bot_and_keeps_what_had_ended():
    with pytest.raises(bots.BotError, match="'sixes', in game") as caught:
        bots.league({"a": Racer(), "b": Gambler(), "sixes": FailsOnSixes()}, games=20)
    assert caught.value.partial.duels["a", "b"].games == 20
    assert "20" in caught.value.partial.to_html()


def test_names_stay_text_in_the_page_and_the_table():
    table = bots.league({'<script>"{{7*7}}': Racer(), "\x1b[2Jb": Gambler()}, games=2)
    page = table.to_html()
    assert "&lt;script&gt;&#34;{{7*7}}" in page
    assert "<script" not in page
    assert "nan" not in page
    assert "\x1b" not in page + str(table)


@pytest.mark.parametrize(
    "bad", [{}, {"a": Racer()}, {"": Racer(), "b": Racer()}, [Racer(), Racer()]]
)
def test_a_league_needs_two_bots_with_names(bad):
    with pytest.raises((bg.BackgammonError, TypeError), match="bot"):
        bots.league(bad)
