"""SGF, both ways, and with the real GNU Backgammon as referee."""

import contextlib
import dataclasses
import datetime
import io
import json
import os
import random
import re
import subprocess

import pytest

import backgammon as bg
from backgammon import events, formats
from backgammon.coach import CubeAdvice, RankedPlay
from backgammon.formats import notes, sgf
from transcripts import RULES, act, random_match, summary

WHITE, BLACK = bg.Player
MONEY = dataclasses.replace(bg.TOURNAMENT, jacoby=True, beavers=True)
ROOT = "(;FF[4]GM[6]MI[length:5][game:0][ws:0][bs:0]PW[north]PB[south]RU[Crawford]"
GAME = ROOT + "RE[W+1]\n;W[31hefe]\n;B[65aggl]\n;W[double]\n;B[drop])\n"
BOARD = "AE[a:y]AW[f][f][a][y]AB[s][x][x]"
START = f"AE[a:y]AW{'[f][m]' * 5}{'[h]' * 3}[x][x]AB{'[s][l]' * 5}{'[q]' * 3}[a][a]"
# The boards after the two plays of GAME.
FIRST = START.replace("[f]", "[e]", 1).replace("[h]", "[e]", 1)
SECOND = FIRST.replace("[a]", "[l]", 1)
CHANCES = (0.5, 0.125, 0.0, 0.25, 0.0625)
LOSSES = {None: 0, "doubtful": 0.05, "bad": 0.1, "very bad": 0.5}
SEVEN = "0.5 0.125 0 0.25 0.0625 0.1"


def read(text):
    problems = []
    return sgf.loads(text, problems.append), problems


def clean(text):
    loaded, problems = read(text)
    assert problems == []
    return loaded


def test_letters_are_whites_points_for_both_players():
    match = clean(GAME)
    plays = [str(event.play) for event in match.game.history if isinstance(event, events.Played)]
    assert (match.players, match.variant) == (("north", "south"), bg.TOURNAMENT)
    assert (plays, match.game.result.ending) == (["8/5 6/5", "24/13"], bg.Ending.DROP)


DIALECTS = {
    "white space": (";W[31hefe]", " ;\r\n W \xa0[31hefe] "),
    "smaller die first": ("31", "13"),
    "one move for two dice": ("aggl", "al"),
    "old names": ("PW", "PlayerWhite"),
    "unknown properties": (";W[31", ";XY[a][b]W[31"),
    "variations": (";W[double]\n;B[drop]", "(;W[double](;B[drop])(;B[take]))(;W[11baba])"),
    "dice set before the play": (";B[65", ";PL[B]DI[65];B[65"),
    "an opening roll that the other player was given": (";W[31", ";PL[B]DI[63];W[31"),
    "the other player's dice before a double": (";W[double]", ";PL[B]DI[21];PL[W];W[double]"),
    "the other player's dice before a board": (
        ";W[double]",
        f";PL[B]DI[21];PL[B]{SECOND};W[double]",
    ),
    "a board set twice before the play": (";B[65", f";PL[B]DI[65];PL[B]{BOARD};PL[B]{FIRST};B[65"),
    "a rejected resignation": (";B[65", ";B[resign:1];W[reject];B[65"),
    "text round it": ("(;FF", "Here is our match (a short one).\n(;FF"),
    "the usual start, set up": (";W[31", f";{START};W[31"),
}


@pytest.mark.parametrize(("old", "new"), DIALECTS.values(), ids=DIALECTS)
def test_a_dialect_reads_like_the_plain_form(old, new):
    assert old in GAME
    assert summary(clean(GAME.replace(old, new))) == summary(clean(GAME))


@pytest.mark.parametrize(("declared", "encoding"), [("UTF-8", "utf-16"), ("Shift_JIS", "cp932")])
def test_the_encoding_is_the_one_that_the_file_shows(declared, encoding, recwarn):
    text = GAME.replace("PW[north]", f"CA[{declared}]PW[山田]")
    assert (clean(text.encode(encoding)).players[0], list(recwarn)) == ("山田", [])


def test_a_double_in_answer_to_a_double_is_a_beaver():
    match = clean("(;GM[6]RE[W+8R];W[31hefe];B[double];W[double];B[take];B[65aggl])")
    assert (match.game.cube, match.game.result.win) == (bg.Cube(4, WHITE), bg.Win.GAMMON)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("65aggl", "65agad", 3, "not a legal play"),
        (";B[65aggl]", f";PL[B]DI[65];PL[B]{BOARD}", 3, "marked illegal"),
        (";W[double]", f";{BOARD};W[double]", 4, "position is changed"),
        ("65aggl", "65ag1", 3, "not pairs of letters"),
        ("65aggl", "hello", 3, "neither a roll"),
        ("W+1", "W+2", 1, "the rules give 1"),
        ("[31hefe]", "[31hefe]A[0][hefe E ver 3 0.5 x]", 2, "analysis is damaged"),
    ],
)
def test_an_oddity_is_reported_with_its_line_and_the_result_stands(old, new, line, cause):
    match, (problem,) = read(GAME.replace(old, new))
    assert (problem.line, problem.game, match.game.result.winner) == (line, 1, WHITE)
    assert cause in problem.message


@pytest.mark.parametrize(
    ("nodes", "changes"),
    [
        (f";PL[B]{BOARD};CV[2];CP[b]", {}),
        (f";PL[B]DI[53];CV[2];CO[b];{BOARD}", {"dice": (5, 3)}),
        (f";PL[B]{BOARD};CV[2];CP[b];B[double]", {"double_pending": True}),
        (f";{BOARD};CV[2];CP[b];B[double]DA[E ver 3 2C 1 0 1 {SEVEN} 0.6 {SEVEN} 0.7]", {}),
        (f";{BOARD};CV[2];CP[b];B[61szxz]A[0][szxz E ver 3 {SEVEN} 2C]", {"dice": (6, 1)}),
    ],
)
def test_a_saved_position_is_a_state_without_the_action_that_nobody_made(nodes, changes):
    position = bg.Position.from_points({6: 1, 1: 2}, {25: 1, 6: 2, 1: 1})
    state = bg.GameState(position, BLACK, None, bg.Cube(2, BLACK), (0, 0), 5, False, bg.TOURNAMENT)
    loaded = clean(f"{ROOT}{nodes})")
    assert loaded == dataclasses.replace(state, **changes)
    assert len(loaded.notes.decisions) == (" E " in nodes or "[E " in nodes)
    again = clean(sgf.dumps(loaded))
    assert (again, again.notes) == (loaded, loaded.notes)


def test_the_cube_of_a_match_is_stored_as_chances_and_read_as_equities():
    stored = f"DA[E ver 3 2C 1 0.000000 1 {SEVEN} 0.564338 {SEVEN} 0.580737]BC[1]"
    (note,) = clean(GAME.replace("aggl]", "aggl]" + stored)).notes.decisions
    assert (note.index, note.mark, note.cube.level) == (2, "bad", "2-ply")
    assert note.cube.probabilities == CHANCES
    # As GNU Backgammon prints them.
    assert (round(note.cube.no_double, 3), round(note.cube.double_take, 3)) == (0.832, 1.044)
    # It uses the same table in a match that has no Crawford rule.
    no_crawford = clean(GAME.replace("aggl]", "aggl]" + stored).replace("RU[Crawford]", ""))
    assert (no_crawford.variant.crawford, no_crawford.notes.decisions) == (False, (note,))
    beyond_the_table = GAME.replace("aggl]", "aggl]" + stored).replace("length:5", "length:99")
    assert clean(beyond_the_table).notes.left_out == ("analysis of the cube",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(;FF[4]GM[1]SZ[19];B[pd])", "a game of Go"),
        ("(;FF[4]SZ[19];B[pd])", "a game of Go"),
        ("(;GM[11];B[a1])", "a game of Hex"),
        (GAME[:-2], "line 5, column 9: the file is cut short"),
        (GAME[:-5], "line 5, column 3: the file is cut short"),
        (GAME.replace(";B[65", ";B?[65"), "line 3, column 3: .* is not SGF"),
        (GAME + GAME[1:], "line 6, column 1: a node stands outside"),
        (GAME.replace("ws:0", "ws:x"), "line 1: ws in MI"),
        (GAME.replace("ws:0", "ws:5"), "line 1: .*decided"),
        (f"{ROOT};AW[a]AB[a])", "line 1: both sides"),
        (f"{ROOT};{BOARD};CV[3])", "line 1: a cube shows"),
        (ROOT + "(;" * 2000, "nested more than 1,000 deep"),
        ("(;GM[6])" * 10_001, "up to 10,000 games"),
        (GAME + GAME, "second match begins at line 6"),
        ("hello", "not an SGF file"),
    ],
    ids=range(15),
)
def test_what_cannot_be_read_is_refused_with_the_place(text, cause):
    with pytest.raises(bg.FormatError, match=cause):
        sgf.loads(text)


@pytest.mark.parametrize(("variant", "length"), RULES)
def test_a_match_in_any_variant_reads_back_with_no_problem(variant, length):
    match = random_match(1, length, variant, games=3, resigns=0.01, players=("a]\\b", "Şükrü\n:"))
    assert summary(clean(sgf.dumps(match).encode())) == summary(match)


@pytest.mark.parametrize("seed", range(20))
def test_a_match_reads_back_at_any_moment_and_after_any_ruling(seed):
    rng = random.Random(seed)
    variant, length = rng.choice(RULES[:7])
    match = bg.Match(length, variant=variant, score=(rng.randrange(3), 0))
    for step in range(100):
        if step % 9 == 0:
            assert summary(read(sgf.dumps(match))[0]) == summary(match)
        with contextlib.suppress(bg.BackgammonError, IndexError):
            act(match, rng)


def test_a_match_with_no_game_reads_back_with_its_score_and_start():
    match = bg.Match(5, variant=RULES[-1][0], score=(4, 1))
    assert summary(clean(sgf.dumps(match))) == summary(match)


def test_a_lone_game_reads_back_from_wherever_it_began():
    state = bg.GameState(bg.NACKGAMMON.start, BLACK, None, bg.Cube(2, BLACK), (1, 2), 9)
    game = bg.Game.from_state(state, bg.ScriptedDice([3, 1]), players=("north", "south"))
    game.double()
    game.take()
    game.roll()
    game.play("8/5 6/5")
    again = clean(sgf.dumps(game))
    assert (list(again.replay()), again.players) == (list(game.replay()), game.players)


@pytest.mark.parametrize(
    ("given", "then"),
    [
        ([bg.Dice(3, 1)], []),
        ([bg.Dice(3, 1)], [("play", "8/5 6/5"), ("double",), ("drop",)]),
        ([bg.Action.DOUBLE], []),
        ([bg.Action.DOUBLE], [("take",), ("roll",), ("adjudicate", BLACK, 2)]),
        ([bg.Action.DOUBLE, bg.Action.BEAVER], [("roll",)]),
        ([bg.Action.DOUBLE, bg.Action.BEAVER, bg.Action.RACCOON], [("drop",)]),
    ],
)
def test_a_roll_or_an_offer_in_the_start_is_not_read_as_a_players_choice(given, then):
    state = bg.GameState(bg.Position.start(), variant=dataclasses.replace(MONEY, raccoons=True))
    for step in given:
        state = state.after(step)
    game = bg.Game.from_state(state, bg.ScriptedDice([3, 1]))
    for number, (action, *details) in enumerate(then):
        getattr(game, action)(*details)
        if number == 0 and action != "roll":
            game.comment("The first choice.")
    again = clean(sgf.dumps(game))
    assert (list(again.replay()), again.state) == (list(game.replay()), game.state)
    assert again.notes == game.notes


def annotated(match):
    """A note on every decision, with figures that six decimals hold exactly."""
    found = []
    for number, game in enumerate(match.games, 1):
        for index, (state, event) in enumerate(game.replay()):
            level, games = [("2-ply", 0), ("rollout", 1296)][state.position.pips[0] % 3 == 0]
            mark, loss = list(LOSSES.items())[index % 7 % 4]
            note = notes.Note(number, index, mark=mark)
            if isinstance(event, events.Played) and not event.play.is_pass:
                others = [play for play in state.legal_plays()[:3] if play != event.play]
                losses = dict.fromkeys(others, 0) | {event.play: loss}
                weighed = [
                    RankedPlay(play, -lost, CHANCES, level, games, plies=0 if games else 2)
                    for play, lost in sorted(losses.items(), key=lambda item: item[1])
                ]
                said = f"[{index}] \\ é\nnext line"
                note = dataclasses.replace(note, candidates=tuple(weighed), comment=said, luck=0.5)
                found.append(note if len(weighed) > 1 else dataclasses.replace(note, mark=None))
            elif state.can_double or state.double_pending:
                cube = CubeAdvice(
                    0.5, 0.75, CHANCES, level, games, can_beaver=state.variant.beavers
                )
                found.append(dataclasses.replace(note, cube=cube))
    facts = {"event": "Club ] night", "round": "2", "place": "İzmir", "annotator": "north"}
    return notes.Notes(
        **facts, date=datetime.date(2024, 2, 9), comment="a\nb", decisions=tuple(found)
    )


def without_roll_offs(match):
    return sgf.loads(sgf.dumps(match))


def test_notes_read_back_the_same():
    match = without_roll_offs(random_match(3, None, MONEY, games=4, resigns=0))
    given = annotated(match)
    assert clean(sgf.dumps(match, given)).notes == given


def test_notes_that_sgf_cannot_hold_are_refused():
    match = clean(GAME)
    with pytest.raises(bg.BackgammonError, match="a mark is one of"):
        sgf.dumps(match, notes.Notes(decisions=(notes.Note(1, 1, mark="awful"),)))
    with pytest.raises(bg.BackgammonError, match="finite"):
        sgf.dumps(match, notes.Notes(decisions=(notes.Note(1, 1, luck=float("nan")),)))
    with pytest.raises(bg.FormatError, match="limit is 32,000,000"):
        sgf.dumps(match, notes.Notes(comment="x" * 32_000_000))


# Runs inside GNU Backgammon. It saves each match again, so that we read its own files too.
SCRIPT = """
import glob, json, gnubg
gnubg.command("set display off")
verdicts = {}
for name in glob.glob("*.sgf"):
    gnubg.command("load match " + name)
    verdicts[name] = gnubg.match(analysis=1, boards=1)["games"]
    gnubg.command("save match " + name + ".out")
with open("verdicts.json", "w") as file:
    json.dump(verdicts, file)
"""


def referee(gnubg, folder, texts):
    """For each text: GNU Backgammon's games, and what we read of the file that it saves."""
    for number, text in enumerate(texts):
        (folder / f"{number}.sgf").write_text(text, encoding="utf-8")
    (folder / "referee.py").write_text(SCRIPT)
    subprocess.run(
        [gnubg, "-t", "-q", "-r", "-p", "referee.py"],
        cwd=folder,
        env={"PATH": os.defpath, "HOME": str(folder), "LANG": "C.UTF-8"},
        input=b"",
        capture_output=True,
        timeout=300,
        check=True,
    )
    verdicts = json.loads((folder / "verdicts.json").read_text())
    saved = ((folder / f"{number}.sgf.out").read_bytes() for number in range(len(texts)))
    return [(verdicts[f"{number}.sgf"], read(text)[0]) for number, text in enumerate(saved)]


def test_gnu_backgammon_sees_our_boards_and_results_and_saves_them_the_same(gnubg, tmp_path):
    rules = [(5, bg.TOURNAMENT), (None, MONEY), (3, bg.NACKGAMMON), (3, bg.HYPERGAMMON)]
    matches = [random_match(seed, *rules[seed % 4], games=4, resigns=0.01) for seed in range(12)]
    illegal = bg.Match(1, variant=bg.TOURNAMENT)
    game = illegal.new_game(dice=bg.RandomDice(0), first=BLACK)
    game.set_position(bg.Position.from_points({6: 4, 5: 2}, {8: 3}))
    game.roll()
    game.set_position(bg.Position.from_points({8: 3}, {4: 4}))
    while not game.is_over:
        game.roll()
        game.play(game.legal_plays()[0])
    matches.append(illegal)
    verdicts = referee(gnubg, tmp_path, [sgf.dumps(match) for match in matches])
    for (games, saved), match in zip(verdicts, matches, strict=True):
        for theirs, game in zip(games, match.games, strict=True):
            info, result = theirs["info"], game.result
            assert (info["winner"], info["points-won"]) == ("XO"[result.winner], result.points)
            boards = [move["board"] for move in theirs["game"] if move["action"] == "move"]
            assert boards == [e.play.before.id for e in game.history if type(e) is events.Played]
        assert summary(saved)[3:] == summary(match)[3:]


def rounded(note):
    """GNU Backgammon keeps its figures in single precision."""
    text = repr(note).replace("can_beaver=True", "can_beaver=False")  # Nor does it store this rule.
    return re.sub(r"-?\d+\.\d+", lambda figure: f"{float(figure[0]) + 0:.3f}", text)


@pytest.mark.parametrize(("length", "variant"), [(7, bg.TOURNAMENT), (None, MONEY)])
def test_gnu_backgammon_keeps_our_marks_candidates_and_comments(gnubg, tmp_path, length, variant):
    match = without_roll_offs(random_match(3, length, variant, games=3, resigns=0))
    text = sgf.dumps(match, annotated(match))
    ((_, saved),) = referee(gnubg, tmp_path, [text])
    ours = formats.load(io.StringIO(text)).notes
    assert (saved.notes.event, saved.notes.date) == (ours.event, ours.date)
    for theirs, note in zip(saved.notes.decisions, ours.decisions, strict=True):
        # It marks each decision again by the figures, and ours for the cube are arbitrary.
        note = dataclasses.replace(note, mark=theirs.mark) if note.cube else note
        assert rounded(theirs) == rounded(note)


@pytest.mark.parametrize("crawford", [False, True])
@pytest.mark.parametrize("preset", [bg.TAVLA, bg.TOURNAMENT, bg.NACKGAMMON])
def test_a_money_session_keeps_its_rules_although_it_has_no_crawford_game(preset, crawford):
    variant = dataclasses.replace(preset, crawford=crawford)
    assert sgf.loads(sgf.dumps(bg.Match(variant=variant))).variant == variant


def test_rules_without_a_cube_take_no_limit_on_it():
    match = sgf.loads("(;GM[6]MI[length:5]RU[NoCube]ZZ[CubeLimit:64][Holds:No game])")
    assert (match.variant.cube, match.variant.cube_limit) == (False, None)


@pytest.mark.parametrize("first", bg.Player)
@pytest.mark.parametrize("module", [sgf, formats.mat])
def test_an_automatic_double_survives_an_illegal_first_play(module, first):
    session = bg.Match(None, variant=dataclasses.replace(MONEY, automatic_doubles=1))
    game = session.new_game(dice=bg.ScriptedDice([3, 1, 6, 1]), first=first, cube=2)
    game.roll()
    game.set_position(bg.Position.start().parse_play("24/13", (6, 5)).after)
    game.roll()
    game.play("13/7 8/7")
    problems = []
    again = module.loads(module.dumps(session), problems.append)
    assert (again.game.cube, again.game.position) == (bg.Cube(2), game.position)
    assert ["illegal" in problem.message for problem in problems] == [True]


@pytest.mark.parametrize("rules", ["NoCube:Crawford", "NoCube", "Crawford"])
def test_the_crawford_rule_does_not_overrule_a_variant_without_a_cube(rules):
    text = f"(;GM[6]AP[GNU Backgammon:1.07]MI[length:7]RU[{rules}];W[31hefe])"
    assert formats.load(io.StringIO(text), pytest.fail, variant=bg.TAVLA).variant == bg.TAVLA


@pytest.mark.parametrize("cube", ["", ";CV[2];CP[b]"])
@pytest.mark.parametrize(
    ("nodes", "board"),
    [
        (f";PL[W]{FIRST}", FIRST),
        (f";PL[W]{SECOND};PL[B]DI[65]", SECOND),
        (f";PL[B]{SECOND}", SECOND),
        (f";PL[B]{START}", START),
        (f";PL[W]{BOARD};PL[W]{FIRST}", FIRST),
        (f";PL[W]{BOARD};PL[B]{FIRST}", FIRST),
    ],
    ids=range(6),
)
def test_a_board_that_is_set_after_the_roll_off_is_the_start(nodes, board, cube):
    rest = ";B[65aggl];W[21xvxw])"
    found = clean(f"{ROOT};PL[W]DI[42]{cube}{nodes}{rest}")
    assert sgf.dumps(found) == sgf.dumps(clean(f"{ROOT};PL[B]{board}{cube}{rest}"))


def test_a_position_that_is_set_for_the_loser_of_the_roll_off_has_no_dice():
    state = clean(f"{ROOT};PL[W]DI[42];PL[B]{BOARD})")
    assert (state.turn, state.dice) == (BLACK, None)


def test_a_board_on_which_only_the_opener_has_moved_is_an_illegal_play():
    match, problems = read(f"{ROOT};PL[W]DI[42];PL[B]{FIRST};B[65aggl];W[21xvxw])")
    assert (match.game.history[0].player, len(problems)) == (WHITE, 1)


@pytest.mark.parametrize("rest", ["", ";PL[B]DI[65]", ";B[65aggl]", ";CV[2];CP[b]"])
def test_the_reply_to_an_opening_play_can_be_set_up(rest):
    found = clean(f"{ROOT};PL[W]DI[42];PL[B]{FIRST}{rest})")
    assert sgf.dumps(found) == sgf.dumps(clean(f"{ROOT};PL[B]{FIRST}{rest})"))


def test_no_play_puts_the_roller_on_the_bar():
    board = START.replace("[x]", "[y]", 1).replace("[a]", "[y]", 1)
    game = clean(f"{ROOT};PL[B]DI[53];PL[W]{board};CV[4];CP[b];W[31yvvu];B[21ybab])")
    assert game.cube == bg.Cube(4, BLACK)


PLAYS = f"[aggl E ver 3 {SEVEN} 2C][lrlq E ver 3 {SEVEN} 2C]"
CUBE = f"DA[E ver 3 2C 1 0 1 {SEVEN} 0.6 {SEVEN} 0.7]"


@pytest.mark.parametrize(
    ("dice", "play", "made"),
    [
        (";PL[B]DI[65]", f"B[65lrlq]A[1]{PLAYS}BM[2]", "13/8 13/7"),
        (";PL[B]DI[65]", f"B[65aggl]A[0]{PLAYS}LU[0.1]", "24/13"),
        (";PL[B]DI[42]", f"B[65aggl]A[0]{PLAYS}", "24/13"),
        ("", f"B[65aggl]A[0]{PLAYS}", "24/13"),
        ("", "B[65aggl];PL[W]DI[42]", "24/13"),
    ],
    ids=range(5),
)
def test_the_only_play_of_a_saved_match_is_kept(dice, play, made):
    game = clean(f"{ROOT}{dice};PL[B]{FIRST};{play})").game
    (played,) = (event.play for event in game.history if isinstance(event, bg.events.Played))
    assert played == played.before.parse_play(made, (6, 5))


def test_the_play_of_a_hint_is_not_made():
    state = clean(f"{ROOT};PL[B]DI[42];PL[B]{FIRST};PL[B]DI[65];B[65aggl]A[0]{PLAYS})")
    assert (state.turn, state.dice, state.notes.left_out) == (BLACK, bg.Dice(6, 5), ())


def test_a_saved_position_names_the_next_play_as_left_out_and_marks_no_other():
    state = clean(f"{ROOT};PL[B]{FIRST};CV[1];CP[c];B[65lrlq]A[1]{PLAYS}BM[2])")
    assert (state.dice, len(state.notes.left_out)) == (bg.Dice(6, 5), 1)
    assert "BM" not in sgf.dumps(state)


@pytest.mark.parametrize(
    ("nodes", "lost"), [(";B[double];B", 0), (";CV[1];CP[c];B", 0), (";CV[1];CP[c];W", 1)]
)
def test_a_position_with_an_analysed_take_has_a_double_pending(nodes, lost):
    state = clean(f"{ROOT};PL[B]{FIRST}{nodes}[take]{CUBE})")
    assert (state.turn, state.double_pending, len(state.notes.left_out)) == (BLACK, True, lost)
    assert state.notes.decisions[0].cube


def test_a_hint_does_not_answer_a_double():
    match = clean(f"{ROOT};W[31hefe];B[double];B[take]{CUBE})")
    assert match.game.state.double_pending
    assert match.notes.decisions[0].cube
