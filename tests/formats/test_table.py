"""`formats.table`, against the loop over games and events that it replaces."""

import dataclasses
import datetime
import io
import math
import os
import random
import sys
import warnings
import zipfile

import numpy as np
import pytest

import backgammon as bg
from backgammon import coach, events, formats
from backgammon.formats._table import columns

ACTIONS = {
    events.Played: "play",
    events.Doubled: "double",
    events.Took: "take",
    events.Dropped: "drop",
    events.Beavered: "beaver",
    events.Raccooned: "raccoon",
    events.Resigned: "resign",
    events.Accepted: "accept",
    events.Rejected: "reject",
}
ANALYSED = (
    "(;GM[6]MI[length:5]PW[north]PB[south]DT[2024-03-09];W[31xuut]C[Too timid.]A[1]"
    "[hefe E ver 3 0.55 0.17 0.01 0.12 0.01 0.22 2C]"
    "[xuut E ver 3 0.49 0.12 0.01 0.14 0.01 -0.04 2C])"
)


def rows(table):
    lists = [[None if x != x else x for x in column.tolist()] for column in table.values()]
    return [dict(zip(table, row, strict=True)) for row in zip(*lists, strict=True)]


def by_hand(match):
    for number, game in enumerate(match.games, 1):
        move = 1
        for index, (state, event) in enumerate(game.replay()):
            action, own = ACTIONS.get(type(event)), event.player
            if isinstance(event, events.Rolled) and state.beaver_pending:
                action = "take"
            elif isinstance(event, events.Rolled) and state.can_double and not state.cube_is_dead:
                action = "no double"
            elif isinstance(event, events.Resigned) and not event.is_recorded:
                break
            result, length, other = game.result, match.length or 0, own.opponent
            owners = {None: "centre", own: "player", other: "opponent"}
            if action:
                yield {
                    "game": number,
                    "index": index,
                    "move": move,
                    "action": action,
                    "player": match.players[own],
                    "opponent": match.players[other],
                    "side": own.name.lower(),
                    "position_id": state.position.id,
                    "dice": int(str(state.dice or 0).replace("-", "")),
                    "play": str(event.play) if action == "play" else "",
                    "cube": state.cube.value,
                    "cube_owner": owners[state.cube.owner],
                    "match_length": length,
                    "crawford": state.is_crawford,
                    "score": state.score[own],
                    "opponent_score": state.score[other],
                    "away": length and length - state.score[own],
                    "opponent_away": length and length - state.score[other],
                    "won": result and result.winner is own,
                    "points": result and result.points * (1 if result.winner is own else -1),
                    "won_match": None if match.winner is None else match.winner is own,
                }
            move += bool(state.dice and isinstance(event, events.Played | events.PositionSet))


def assert_as_by_hand(table, matches):
    expected = [row | {"match": n} for n, each in enumerate(matches, 1) for row in by_hand(each)]
    assert [{name: row[name] for name in expected[0]} for row in rows(table)] == expected


def random_match(seed, length, variant):
    chance, match = random.Random(seed), bg.Match(length, variant=variant, players=("n", "s"))
    while not match.is_over and len(match.games) < 4:
        game = match.new_game(dice=bg.FairDice(f"{seed} {len(match.games)}"))
        while not game.is_over and (len(match.games) < 4 or len(game.history) < 9):
            luck = chance.random()
            if game.phase is bg.Phase.RESIGNATION:
                game.accept() if luck < 0.3 else game.reject()
            elif luck < 0.01 and game.history:
                game.resign(bg.Win.SINGLE)
            elif game.phase is bg.Phase.PLAY:
                game.play(chance.choice(game.legal_plays()))
            elif game.can_beaver and luck < 0.5:
                game.beaver()
            elif game.can_raccoon and luck < 0.5:
                game.raccoon()
            elif game.phase is bg.Phase.DOUBLE:
                game.take() if luck < 0.8 else game.drop()
            else:
                game.double() if game.can_double and luck < 0.08 else game.roll()
    return match


@pytest.fixture(scope="module")
def matches():
    money = dataclasses.replace(bg.BACKGAMMON, beavers=True, raccoons=True)
    rules = [(3, bg.TOURNAMENT), (None, money), (5, bg.TAVLA)] * 3
    return [random_match(seed, *each) for seed, each in enumerate(rules)]


@pytest.mark.parametrize("batch", [1, 20_000])
def test_the_rows_are_those_of_a_loop_over_the_events(matches, monkeypatch, batch):
    monkeypatch.setattr(columns, "_BATCH", batch)
    table = formats.table(iter(matches))
    assert set(table["action"]) == {*ACTIONS.values(), "no double"}
    assert_as_by_hand(table, matches)


@pytest.mark.parametrize("folder", ["BACKGAMMON_MATCHES", "BACKGAMMON_ANALYSED"])
@pytest.mark.filterwarnings("ignore::UnicodeWarning")
def test_real_files_give_the_rows_of_that_loop(folder):
    if folder not in os.environ:
        pytest.skip(f"{folder} does not name a folder of real files")
    table = formats.table(os.environ[folder], lambda line: None)
    paths = dict.fromkeys(table["source"])
    assert_as_by_hand(table, [formats.load(path, lambda problem: None) for path in paths])


def test_a_game_that_just_stops_in_its_file_has_no_resignation():
    text = " 1 point match\n Game 1\n a : 0     b : 0\n  1) 31: 8/5 6/5\n      Wins 1 point\n"
    table = formats.table(formats.mat.loads(text))
    assert (table["action"].tolist(), table["won"].tolist()) == (["play"], [1])


def test_stored_analysis_is_beside_its_play():
    match = formats.sgf.loads(ANALYSED)
    match.game.roll()
    first, second = rows(formats.table(match))
    assert first["date"] == datetime.date(2024, 3, 9)
    assert (first["best"], first["level"], first["comment"]) == ("8/5 6/5", "2-ply", "Too timid.")
    figures = [first[name] for name in ("equity", "loss", "rated_loss", "win_chance")]
    assert figures == pytest.approx([-0.04, 0.26, 0.26, 0.49])
    assert (second["best"], second["loss"], second["won"]) == ("", None, None)


def test_cube_analysis_is_seen_by_whoever_decides():
    game = bg.Game.from_state(bg.GameState(bg.Position.start()))
    game.double()
    game.drop()
    advice = coach.CubeAdvice(0.5, 0.3, coach.Probabilities(0.6, 0, 0, 0, 0))
    notes = tuple(formats.notes.Note(1, index, cube=advice) for index in (0, 1))
    game.notes = formats.notes.Notes(decisions=notes)
    table = formats.table(game)
    assert table["best"].tolist() == ["no double", "take"]
    assert table["equity"] == pytest.approx([0.3, -1])
    assert table["loss"] == pytest.approx([0.2, 0.7])
    assert table["win_chance"] == pytest.approx([0.6, 0.4])


@pytest.mark.parametrize(
    ("name", "maker"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")]
)
def test_other_libraries_take_the_columns_as_they_are(matches, name, maker):
    library = pytest.importorskip(name)
    table = formats.table([matches[0], formats.sgf.loads(ANALYSED)])
    frame = getattr(library, maker)(table)
    assert frame.shape == (len(table["action"]), len(table))
    for column in ("action", "position_id", "play", "dice"):
        assert np.asarray(frame[column]).tolist() == table[column].tolist()


def test_a_bad_file_is_named_and_the_rest_are_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "club.zip", "w") as archive:
        archive.writestr("a.mat", "Hello")
        archive.writestr("b.sgf", ANALYSED)
    (tmp_path / "empty").mkdir()
    (tmp_path / "position.txt").write_text("4HPwATDgc/ABMA")
    names = ["club.zip", "empty", "missing.mat", "position.txt"]
    lines = []
    table = formats.table([tmp_path / name for name in names], lines.append)
    assert table["source"].tolist() == [str(tmp_path / "club.zip" / "b.sgf")]
    assert len(lines) == 4
    assert all(
        line.startswith(str(tmp_path / n)) for line, n in zip(sorted(lines), names, strict=True)
    )
    with pytest.warns(formats.mat.ProblemWarning, match="a.mat"):
        formats.table(tmp_path / "club.zip")


def test_a_mistyped_path_is_an_error_and_not_an_empty_table():
    with warnings.catch_warnings(action="ignore"), pytest.raises(bg.FormatError, match="clbu"):
        formats.table("clbu")


def test_no_matches_give_every_column_and_no_rows(matches):
    full, empty = formats.table(matches[0]), formats.table([])
    assert {n: (np.dtype("U1") if c.dtype == object else c.dtype, 0) for n, c in full.items()} == {
        n: (c.dtype, len(c)) for n, c in empty.items()
    }
    assert math.isnan(full["loss"][0])


@pytest.mark.parametrize(("name", "maker"), [("polars", "DataFrame"), ("pyarrow", "table")])
def test_a_table_without_rows_has_the_same_schema(matches, name, maker):
    make = getattr(pytest.importorskip(name), maker)
    assert make(formats.table([])).schema == make(formats.table(matches[0])).schema


def test_a_score_that_no_column_holds_is_refused():
    match = bg.Match(None, score=(2**31, 0))
    match.new_game()
    with pytest.raises(bg.FormatError):
        formats.table(match)


@pytest.mark.parametrize("given", [io.StringIO(ANALYSED), io.BytesIO(b"a"), b"a", bg.Game().state])
def test_what_is_not_a_collection_is_refused_by_its_own_type(given):
    with pytest.raises(TypeError, match=f"not {type(given).__name__}$"):
        formats.table(given)
    with pytest.raises(TypeError, match=f"not {type(given).__name__}$"):
        coach.study(given, "north", stored=True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf8_becomes_valid_text(tmp_path):
    (tmp_path / os.fsdecode(b"\xfe.sgf")).write_text(ANALYSED)
    assert formats.table(tmp_path)["source"].tolist() == [f"{tmp_path}/\\udcfe.sgf"]


def test_a_mean_skips_what_is_missing_in_the_ways_that_the_manual_gives():
    polars, pyarrow = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    table = formats.table([formats.sgf.loads(x) for x in (ANALYSED, "(;GM[6];W[31xuut])")])
    assert polars.DataFrame(table, nan_to_null=True)["loss"].mean() == pytest.approx(0.26)
    assert pyarrow.array(table["loss"], from_pandas=True).null_count == 1


@pytest.mark.parametrize("module", [None, formats.json, formats.sgf, formats.mat])
def test_a_comment_on_dice_that_have_no_row_goes_with_their_play(module):
    game = bg.Game()
    game.roll_off(thrown=(3, 1))
    game.comment("Thrown twice.")
    game.dice or game.roll(thrown=(3, 1))
    game.comment("Cocked.")
    game.play("8/5 6/5")
    game.comment("Best.")
    table = formats.table(module.loads(module.dumps(game)) if module else game)
    assert table["comment"].tolist() == ["Thrown twice.\nCocked.\nBest."]


def test_a_game_given_alone_says_who_won_the_match_if_it_ended_the_match():
    match = bg.Match(2)
    for _ in range(2):
        game = match.new_game(first=bg.Player.WHITE)
        for _ in range(2):
            game.roll(thrown=(3, 1))
            game.play("8/5 6/5")
        game.adjudicate(bg.Player.BLACK, 1)
    first, last = ([row["won_match"] for row in rows(formats.table(g))] for g in match.games)
    assert (set(first), last) == ({None}, [0, 1])
