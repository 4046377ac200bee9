import re

import numpy as np
import pytest

import backgammon as bg
from backgammon import bots, coach
from sparring import SPRINT, FailsOnSixes, Gambler, Racer

BOX = "getBoundingClientRect()"


def players():
    return {"racer": Racer(), "random": bots.RandomBot(), "gambler": Gambler()}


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


def test_a_fault_names_the_bot_and_keeps_what_had_ended():
    with pytest.raises(bots.BotError, match="'sixes', in game") as caught:
        bots.league({"a": Racer(), "b": Gambler(), "sixes": FailsOnSixes()}, games=20)
    assert caught.value.partial.duels["a", "b"].games == 20
    assert "20" in caught.value.partial.to_html()
    assert "'b' against 'sixes'" in caught.value.__notes__[-1]


def test_names_stay_text_in_the_page_and_the_table():
    table = bots.league({'<script>"{{7*7}}': Racer(), "\x1b[2Jb": Gambler()}, games=2)
    page = table.to_html()
    assert "&lt;script&gt;&#34;{{7*7}}" in page
    assert "<script" not in page
    assert "nan" not in page
    assert "\x1b" not in page + str(table)
    for shown in table, *table.duels.values():
        assert "&lt;script&gt;" in shown._repr_html_()
        assert not re.search("<script|\x1b", shown._repr_html_())


@pytest.mark.parametrize("length", [None, 3])
def test_a_notebook_shows_every_figure_of_a_league_and_of_a_duel_in_a_table(length):
    table = bots.league(players(), games=6, match_length=length, variant=SPRINT)
    for shown in table, *table.duels.values():
        cells = " ".join(re.findall(r"<td[^>]*>([^<]*)", shown._repr_html_()))
        assert re.findall(r"\S?\d+\.\d+", cells.replace("\u00b1", "")) == re.findall(
            r"\S?\d+\.\d+", str(shown)
        )


@pytest.mark.parametrize(
    "bad", [{}, {"a": Racer()}, {"": Racer(), "b": Racer()}, [Racer(), Racer()]]
)
def test_a_league_needs_two_bots_with_names(bad):
    with pytest.raises((bg.BackgammonError, TypeError), match="bot"):
        bots.league(bad)


def test_a_single_pair_shows_no_infinite_margin():
    table = bots.league(players(), games=2)
    duel = table.duels["racer", "random"]
    for text in str(table), table.to_html(), table._repr_html_(), str(duel), duel._repr_html_():
        assert "too few games" in text
        assert not re.search(r"\binf\b", text)


def test_the_page_fits_a_phone_and_shows_each_margin_beside_its_dot(chromium):
    named = {f"checkpoints/{number}0000.npz": bots.RandomBot() for number in range(7)}
    page = chromium.new_page(viewport={"width": 390, "height": 800})
    page.set_content(bots.league(named, games=20, variant=SPRINT).to_html())
    assert max(page.locator("main *").evaluate_all(f"all => all.map(e => e.{BOX}.right)")) <= 390
    marks = page.locator("td.plot").first.locator("line:not(.zero), circle")
    *_, left, right, dot = marks.evaluate_all(f"all => all.map(e => e.{BOX}.height)")
    assert min(left, right) > 2 * dot
