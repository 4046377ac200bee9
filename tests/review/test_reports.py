"""A review as text, in Turkish, as data and as CSV."""

import csv
import dataclasses
import io
import json
import re
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import coach, formats
from backgammon._review import tables
from backgammon._review.words import Words
from backgammon.formats import mat, xgid

START = bg.Position.start()


def review_of(position, dice, play, **options):
    game = bg.Game.from_state(bg.GameState(position, dice=dice), **options)
    game.play(play)
    return coach.Coach(0).review(game)


def facts(position, dice, made, best):
    """The line for a mistake, whichever play the coach really prefers."""
    review = review_of(position, dice, made)
    best = position.parse_play(best, dice)
    mistake = dataclasses.replace(review.decisions[0], best=best, mark=coach.Mark.BAD)
    return dataclasses.replace(review, decisions=(mistake,)).to_dict()["decisions"][0]["facts"]


@pytest.mark.parametrize(
    ("position", "dice", "made", "best", "line"),
    [
        (
            START,
            (6, 1),
            "13/6",
            "13/7 8/7",
            "Points made: none (best: 7-point).",
        ),
        (
            bg.Position.from_points({10: 1, 6: 2}, {16: 1}),
            (2, 1),
            "10/7",
            "10/9*/7",
            "Shots left: 0 (best: 6). Hits: 0 (best: 1). "
            "Race: 3 pips behind (best: 6 pips ahead). Contact: broken (best: kept).",
        ),
        (
            bg.Position.from_points({6: 2, 2: 1, 1: 1}, {6: 2}),
            (2, 1),
            "6/4 6/5",
            "2/off 1/off",
            "Points given up: 6-point (best: none). Checkers borne off: 0 (best: 2).",
        ),
    ],
)
def test_one_line_states_just_the_facts_that_differ(position, dice, made, best, line):
    assert facts(position, dice, made, best) == line


def test_text_has_each_mistake_with_its_board_and_no_escape_codes(review):
    text = dataclasses.replace(review, players=("north\x1b[2J", "south")).to_text()
    for mistake in review.mistakes:
        assert f"{mistake.made} instead of {mistake.best} ({mistake.mark.value}, " in text
        assert xgid.dumps(mistake.state) in text
    assert text.count("|bar|") == len(review.mistakes)
    assert text.count("Fair dice") == 1
    assert not re.search("\x1b|White|Black", text)


def test_a_play_that_was_searched_less_deeply_is_called_rough():
    best, second, third = coach.Coach(0).rank(bg.GameState(START, dice=(3, 1)))[:3]
    deep = [dataclasses.replace(each, plies=2) for each in (best, second)]
    *rows, footnote = str(tables.plays([*deep, dataclasses.replace(third, equity=-0.388)])).split(
        "\n"
    )
    assert [row.endswith("rough") for row in rows] == [False, False, False, True]
    assert ("  -0.388  " in rows[-1], footnote.startswith("A rough figure")) == (True, True)


@pytest.mark.parametrize(
    ("points", "answer", "doubler", "taker"),
    [
        (
            {4: 1, 1: 1},
            "take",
            ["Double, take +1.222 played", "Double, drop +1.000 best"],
            ["take -1.222 played", "drop -1.000 best"],
        ),
        (
            {4: 1, 3: 1},
            "drop",
            ["No double -0.056 best", "Double, drop +1.000 played"],
            ["take +0.111 best", "drop -1.000 played"],
        ),
    ],
)
def test_a_cube_table_marks_what_happened_in_the_deciders_own_equities(
    points, answer, doubler, taker
):
    game = bg.Game.from_state(bg.GameState(bg.Position.from_points(points, {1: 1})))
    game.double()
    getattr(game, answer)()
    review = coach.Coach(0).review(game)
    for decision, expected in zip(review.decisions, (doubler, taker), strict=True):
        rows = Words(review.players, "en").table(decision).rows
        assert [" ".join([*row.cells, row.note]) for row in rows if row.note] == expected


def words(text):
    text = re.sub(r"(?s)<(style|script)>.*?</\1>|XGID=[^\s\"]*|<[^>]*>|&#?\w+;", " ", text)
    return set(re.findall(r"\b[a-z]{3,}\b", re.sub(r'"fields":\[.*?\]', "", text)))


def test_the_turkish_reports_share_no_word_with_the_english(
    review, blunders, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    Path("1").write_text("no match")
    Path("2").write_text(mat.dumps(blunders(seed="b")).replace(" 1 point", " 7 point"))
    study = coach.study([review, review, "1", "2", "3"], "south", coach=coach.Coach(0))
    assert (len(study.skipped), bool(study.oddities)) == (3, True)
    notation = {"bar", "off", "mars", "pip", "tavla", "north", "south"}
    names_for_the_script = {"decision", "quiet", "end", "best", "played", "values", "root"}
    names_for_the_script |= {
        "null",
        *re.findall("[a-z]+", " ".join(bg.Draft(START, (3, 1)).view())),
    }
    for report in (review, study):
        assert words(report.to_text()) & words(report.to_text(language="tr")) <= notation
        html = report.to_html(language="tr")
        assert words(report.to_html()) & words(html) <= notation | names_for_the_script
        assert '<html lang="tr">' in html


@pytest.mark.parametrize("language", ["en", "tr"])
def test_a_report_on_tavla_never_speaks_of_the_cube(language):
    game = bg.Game(variant=bg.TAVLA, dice=bg.RandomDice(1), players=("north", "south"))
    while not game.is_over:
        game.roll()
        game.play(game.legal_plays()[0])
    review = coach.Coach(0).review(game)
    for report in (review, coach.study([review], "north")):
        text = report.to_html(language) + report.to_text(language=language)
        text = re.sub(r'(?s)<(style|script)>.*?</\1>|"fields":\[.*?\]', "", text)
        assert re.findall(r"(?i)cube|doubl|küp|vido", text) == []


def test_turkish_has_a_decimal_comma_and_the_percent_sign_in_front():
    race = bg.Position.from_points({2: 2}, {1: 1})
    game = bg.Game.from_state(bg.GameState(race), bg.ScriptedDice([6, 5]))
    game.roll()
    text = coach.Coach(0).review(game).to_text(language="tr")
    assert "Beyaz için kazanma olasılığı %72,2" in text
    assert re.search(r"Vido, kabul +\+0,889  en iyi", text)


@pytest.mark.parametrize("report", ["to_html", "to_text"])
def test_an_unknown_language_is_refused(review, report):
    with pytest.raises(bg.BackgammonError, match="no language 'de'"):
        getattr(review, report)(language="de")


def test_the_dict_is_plain_json_with_every_decision(review):
    data = review.to_dict()
    assert json.loads(json.dumps(data, allow_nan=False)) == data
    assert [total["rating"] for total in data["totals"]] == [t.rating for t in review.totals]
    assert [game["result"] and game["result"]["ending"] for game in data["games"]] == [
        "drop",
        "resignation",
        None,
    ]
    assert b"still a secret".hex() not in json.dumps(data)
    rows = [row for row in data["decisions"] if row["kind"] != "resignation"]
    assert len(data["decisions"]) == len(rows) + 2
    for row, decision in zip(rows, review.decisions, strict=True):
        assert xgid.loads(row["xgid"]).position == decision.state.position
        assert (row["made"], row["loss"]) == (str(decision.made), decision.loss)
        assert [each["equity"] for each in row["candidates"]] == [
            each.equity for each in decision.candidates
        ]
        assert (row["cube"] or {}).get("no_double") == (decision.cube and decision.cube.no_double)


def test_the_first_turns_are_the_opening_unless_the_game_was_set_up_later(review):
    assert {row["plan"] for row in review.to_dict()["decisions"] if row["move"] <= 6} == {"opening"}
    race = review_of(bg.Position.from_points({6: 2}, {6: 2}), (2, 1), "6/3")
    assert race.to_dict()["decisions"][0]["plan"] == "purerace"


def test_the_score_is_the_matchs_own_after_a_forfeit_between_games():
    match = bg.Match(5, players=("north", "south"))
    match.new_game().adjudicate(bg.Player.WHITE, 1)
    match.forfeit(bg.Player.WHITE)
    assert "Score: north 1, south 5." in coach.Coach(0).review(match).to_text()


def test_the_csv_has_a_row_for_each_decision(review):
    rows = list(csv.DictReader(io.StringIO(review.to_csv())))
    data = review.to_dict()["decisions"]
    assert [(r["name"], r["made"], r["mark"]) for r in rows] == [
        (review.players[d["player"]], d["made"], d["mark"] or "") for d in data
    ]
    assert [float(r["luck"]) for r in rows] == pytest.approx([d["luck"] for d in data], abs=1e-4)


@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "a;=1", 'a;"=1', "a\n=1", "＝1"]
)
def test_no_name_in_a_csv_can_become_a_formula(name):
    review = review_of(START, (3, 1), "8/5 6/5", players=(name, name + "2"))
    for text in (review.to_csv(), coach.study([review], player=name).to_csv()):
        for delimiter in ",;":
            _, row = csv.reader(io.StringIO(text), delimiter=delimiter)
            formulas = [cell for cell in row if re.match(r"\s*[=+\-@＝]", cell)]
            assert [cell for cell in formulas if not re.fullmatch(r"-0\.\d{4}", cell)] == []
        assert name[-1] in text


def test_a_review_says_where_its_file_has_an_illegal_play_or_cannot_be_replayed(odd_review):
    text = odd_review.to_text()
    assert (
        "north wins 2 points: the recorded result. At move 2, south made an illegal play with 6-1."
        " It stood, and is not rated. The game could not be replayed to its end, so its review"
        " stops at move 4."
    ) in text
    assert "line 6, game 1: cannot replay '52: 20/15 13/11'" in text
    turkish = odd_review.to_text(language="tr")
    assert ("kural dışı" in turkish, re.findall("hakem|replay", turkish.lower())) == (True, [])
    assert re.findall(r"1\. oyun: (\d+)", turkish) == ["5", "6"]
    (game,) = odd_review.to_dict()["games"]
    assert [(each["move"], each["kind"]) for each in game["rulings"]] == [
        (2, "board"),
        (4, "result"),
    ]


@pytest.mark.parametrize(("turns", "move"), [("31: 8/5 6/5", 2), ("31: 9/6 6/5", 1)])
def test_a_game_that_cannot_be_replayed_says_so_also_without_a_result(turns, move):
    text = f"3 point match\n\n Game 1\n north : 0    south : 0\n  1) {turns:33}52: 20/15 13/11\n"
    review = coach.Coach(0).review(formats.mat.loads(text, on_problem=lambda problem: None))
    told = f"The game could not be replayed to its end, so its review stops at move {move}."
    assert f"Unfinished. {told}" in review.to_text()
    assert review.to_html().count(told) == 2  # In the list of games, and at the game's last step.


def test_rulings_are_told_with_no_guess_at_who_made_them():
    game = bg.Game(dice=bg.ScriptedDice([3, 1, 6, 5]), first=bg.Player.WHITE)
    game.set_position(bg.Position.from_points({13: 2}, {2: 1}))
    game.roll()
    game.set_position(game.legal_plays()[0].after)
    game.adjudicate(bg.Player.WHITE, 1)
    game.adjudicate(bg.Player.BLACK, 2)
    assert (
        "Black wins 2 points: the recorded result. At move 1 the board was set by hand, not by a"
        " play. The record stops at move 2, before the game’s end. Before that, White had won"
        " 1 point."
    ) in coach.Coach(0).review(game).to_text()


def test_real_files_are_never_said_to_have_had_a_director(real_matches):
    told = {
        "xg-08.mat": "made an illegal play with 5-5",
        "xg-09.mat": "could not be replayed",
        "classic-03.mat": "the recorded result. Before that,",
    }
    for name, words in told.items():
        match = formats.load(real_matches / name, on_problem=lambda problem: None)
        text = coach.Coach(0).review(match).to_text()
        assert (words in text, "director" in text) == (True, False)


@pytest.mark.parametrize("language", ["en", "tr"])
def test_a_review_of_plays_only_names_both_variants(review, language):
    text = dataclasses.replace(review, plays_only=True).to_text(summary=True, language=language)
    assert re.findall(r"--variant (\w+)", text) == ["tavla", "backgammon"]


def test_a_mistake_in_a_solved_bear_off_is_called_exact():
    review = review_of(bg.Position.from_points({6: 1, 1: 1}, {1: 1, 5: 1}), (6, 1), "6/5 5/off")
    assert "Level of analysis: exact." in review.to_html()
    assert "Level of analysis" not in review.to_html("tr")


def test_rated_cube_decisions_that_lose_nothing_show_a_loss_of_zero():
    game = bg.Game.from_state(bg.GameState(bg.Position.from_points({1: 2}, {1: 2, 2: 2})))
    game.double()
    game.take()
    assert re.search(r"Lost by the cube +0\.000 +1\.000", coach.Coach(0).review(game).to_text())
