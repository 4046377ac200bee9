"""What a file holds besides the moves goes with copies, saves and other files."""

import copy
import dataclasses
import datetime
import io
import json as plain_json
import os
import pickle
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import formats
from backgammon.coach import Coach
from backgammon.formats import json, mat, sgf
from backgammon.formats.notes import Note, Notes
from transcripts import SAMPLE, read
from xg_files import container, match_records

HERE = Path(__file__).parent
TAGS = (("Match ID", "11:1"), ("Player 1 Elo", "1700"), ("CubeLimit", "1024"), ("TM", "600"))


def analysed():
    match = formats.load(io.BytesIO(container(match_records(read(SAMPLE)[0]))))
    match.notes = dataclasses.replace(match.notes, tags=TAGS, comment="ş\n]", annotator="east")
    return match


@pytest.mark.parametrize(
    "twin", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_notes_survive_copying(twin):
    position = formats.load(HERE / "files" / "comment_turkish.xgp")
    assert type(position) is bg.GameState
    for loaded in position, bg.Game.from_state(position), analysed():
        assert loaded.notes.decisions
        assert twin(loaded).notes == loaded.notes
    assert position.after(position.legal_plays()[0]).notes == Notes()


def test_a_save_holds_all_the_notes():
    match = analysed()
    match.notes = dataclasses.replace(
        match.notes, cube_is_assumed=True, left_out=("this",), cut_short=(1,)
    )
    notes = json.loads(json.dumps(match)).notes
    assert (notes, notes.cube_is_assumed, notes.left_out) == (match.notes, True, ("this",))
    assert notes.cut_short == (1,)


def test_a_files_oddities_stay_in_its_notes_and_its_save():
    match, (problem,) = read(SAMPLE.replace("61: 13/7 8/7", "61: 13/7 8/6"))
    assert json.loads(json.dumps(match)).notes.oddities == ((2, str(problem)),)


def test_the_stored_version_3_match_loads_with_its_notes_and_is_written_back_the_same():
    path = HERE / "saves" / "match_v3.json"
    match = json.load(path)
    assert (match.notes.date, match.notes.tags) == (datetime.date(2025, 11, 8), TAGS)
    best = next(note.candidates[0] for note in match.notes.decisions if note.candidates)
    assert (best.equity, best.level) == (0.5, "XG Roller+")
    assert plain_json.loads(json.dumps(match)) == plain_json.loads(path.read_text())


@pytest.mark.parametrize(
    "notes", [Notes(decisions=(Note(1, 0, luck=float("nan")),)), Notes(tags=(("one",),))]
)
def test_notes_that_would_not_load_are_not_saved(notes):
    match = bg.Match(5)
    match.notes = notes
    with pytest.raises(bg.FormatError, match=r"^notes\."):
        json.dumps(match)


@pytest.mark.parametrize("module", [mat, sgf])
@pytest.mark.parametrize("name", ["Jacoby", "Jac\0oby", "\tJacoby", "Jacoby\ud800", "Jacoby:On"])
def test_tags_that_we_do_not_use_are_kept_and_cannot_change_the_rules(module, name):
    match = module.loads(module.dumps(bg.Match(None), Notes(tags=(*TAGS, (name, "On")))))
    kept = *TAGS, (name.replace("\ud800", "?"), "On")
    assert (sorted(match.notes.tags), match.variant) == (sorted(kept), bg.BACKGAMMON)


@pytest.mark.parametrize("module", [mat, sgf])
@pytest.mark.parametrize("fields", [{"tags": ("ID",)}, {"round": 3}, {"date": "2.1.2024"}])
def test_notes_of_the_wrong_type_are_not_written(module, fields):
    with pytest.raises(bg.FormatError, match=r"^notes\."):
        module.dumps(bg.Match(5), Notes(**fields))


@pytest.mark.parametrize(
    ("text", "date"),
    [
        *(("25.03.2024", "2024-03-25"), ("4.3.2024", "2024-03-04"), ("03/25/2024", "2024-03-25")),
        *(("03/04/2024", "None"), ("24.03.04", "None"), ("31.02.2024", "None")),
    ],
)
def test_a_date_is_read_unless_it_is_ambiguous(text, date):
    notes = mat.loads(f'; [EventDate "{text}"]\n{SAMPLE}').notes
    assert (str(notes.date), bool(notes.tags)) == (date, date == "None")


@pytest.mark.parametrize("module", [mat, sgf, json])
def test_tags_may_be_a_dict(module):
    match = bg.Match(5)
    match.notes = Notes(tags={"ID": "77"})
    assert module.loads(module.dumps(match)).notes.tags == (("ID", "77"),)


def test_a_game_of_a_match_refuses_notes_that_no_file_would_keep():
    match = bg.Match(5)
    game = match.new_game()
    with pytest.raises(bg.IllegalActionError) as refusal:
        game.notes = Notes(comment="Board 2.", decisions=(Note(1, 0, "Lost too."),))
    assert (refusal.value.code, match.notes) == ("match_notes", Notes())
    game.notes = Notes(decisions=(Note(1, 0, "Kept."),))
    assert json.loads(json.dumps(match)).game.notes == game.notes


def test_a_game_of_a_match_takes_notes_with_only_decisions_and_keeps_the_event():
    match = bg.Match(5)
    match.notes, decisions = Notes(event="Final"), (Note(1, 0, "Kept."),)
    game = match.new_game()
    game.notes = Notes(decisions=decisions)
    assert game.notes == match.notes == Notes(event="Final", decisions=decisions)


def test_a_rating_stays_with_its_player_when_player_1_is_on_the_right():
    tags = '; [Player 1 "south"]\n; [Player 2 "north"]\n; [Player 1 Elo "1700"]\n'
    assert mat.loads(tags + SAMPLE).notes.tags == (("Player 2 Elo", "1700"),)


def test_a_level_for_which_sgf_has_no_word_is_kept():
    notes = sgf.loads(sgf.dumps(analysed())).notes
    levels = [[each.level for each in note.candidates] for note in notes.decisions]
    assert ["XG Roller+", "2-ply"] in levels


@pytest.mark.parametrize("module", [mat, sgf])
def test_a_note_that_points_nowhere_is_refused_and_any_other_is_kept(module):
    match = read(SAMPLE)[0]
    last = len(match.game.history)
    for loaded, games in (match, 3), (match.game, 1):
        for game, index in (0, 0), (games + 1, 0), (games, -1), (games, last + 1):
            with pytest.raises(bg.FormatError, match="points nowhere"):
                module.dumps(loaded, Notes(decisions=(Note(game, index, "Lost?"),)))
        for index in range(last + 1):
            text = module.dumps(loaded, Notes(decisions=(Note(games, index, "Kept."),)))
            assert [note.comment for note in module.loads(text).notes.decisions] == ["Kept."]


def test_a_transcripts_comment_on_a_game_that_is_not_there_is_a_problem():
    _, (problem,) = read('; [Comment "Game 9, move 1: Lost?"]\n' + SAMPLE)
    assert "game 9" in problem.message


def test_names_in_the_notes_of_a_match_are_never_ignored_in_silence():
    match, renamed, lines = bg.Match(5), Notes(players=("Ann", "Bo")), []
    match.notes = renamed
    for module in formats.mat, formats.sgf:
        for arguments in (match,), (bg.Match(5), renamed), (bg.Game(), renamed):
            with pytest.raises(bg.FormatError) as refusal:
                module.dumps(*arguments)
            assert refusal.value.code == "note_players"
    formats.table(match, lines.append)
    assert len(lines) == 1
    with pytest.raises(bg.IllegalActionError) as refusal:
        bg.Game().notes = renamed
    assert refusal.value.code == "note_players"


def position_files():
    folders = [HERE / "files", *filter(None, [os.environ.get("BACKGAMMON_ANALYSED")])]
    return [path for folder in folders for path in sorted(Path(folder).glob("*.xgp"))]


@pytest.mark.parametrize("path", position_files(), ids=lambda path: path.name)
def test_a_position_keeps_its_notes_through_a_game_and_a_save(path):
    position = formats.load(path)
    game = json.loads(json.dumps(bg.Game.from_state(position)))
    assert game.players == position.notes.players
    assert sgf.dumps(game) == sgf.dumps(position)
    before, after = (
        [(note.comment, len(note.candidates), bool(note.cube)) for note in each.notes.decisions]
        for each in (position, sgf.loads(sgf.dumps(game)))
    )
    assert before == after != []


def test_analysis_without_names_is_kept_in_a_game_that_has_not_begun():
    state = bg.GameState(bg.Position.start())
    game = bg.Game.from_state(state, players=("north", "south"))
    game.notes = Notes(decisions=(Note(1, 0, cube=Coach(plies=0).cube(state)),))
    notes = sgf.loads(sgf.dumps(game)).notes
    assert notes.players == game.players
    assert notes.decisions[0].cube


def test_given_names_replace_those_of_a_position():
    position = formats.load(HERE / "files" / "comment_turkish.xgp")
    game = bg.Game.from_state(position, players=("east", "west"))
    assert sgf.loads(sgf.dumps(game)).notes.players == ("east", "west")


@pytest.mark.parametrize("is_in_match", [False, True])
def test_undo_keeps_the_comment_that_the_position_had_before_the_play(is_in_match):
    game = sgf.loads("(;GM[6]MI[length:3];W[31hefe];PL[B]DI[61]C[What now?])").game
    game = game if is_in_match else json.loads(json.dumps(game))
    before, count = game.notes, len(game.history)
    assert [note.comment for note in before.decisions] == ["What now?"]
    for play in "24/18 24/23", "13/7 8/7":
        game.play(play)
        game.comment("Too timid")
        assert game.at(count).notes == before
        game.undo()
        assert game.notes == before


def test_sgf_keeps_the_luck_of_a_roll_before_a_resignation():
    game = bg.Game(first=bg.Player.WHITE)
    game.roll(thrown=(3, 1))
    game.resign(by=bg.Player.WHITE)
    game.accept()
    game.notes = Notes(decisions=(Note(1, 1, luck=0.25),))
    assert [note.luck for note in sgf.loads(sgf.dumps(game)).notes.decisions] == [0.25]


def test_sgf_keeps_the_result_of_a_state_that_ended_by_a_drop():
    game = bg.Game.from_state(bg.GameState(bg.Position.start()))
    game.double()
    game.drop()
    names = "north", "south"
    for record in game.state, bg.Game.from_state(game.state, players=names):
        result = sgf.loads(sgf.dumps(record, Notes(players=names))).result
        assert (result.winner, result.points) == (bg.Player.WHITE, 1)
