"""Beavers and finished games in a Match ID, and whole matches played beside GNU Backgammon."""

import io
import random
import re
import subprocess
from dataclasses import replace

import pytest

import backgammon as bg
from backgammon import formats
from backgammon._rules.state import offers_made
from backgammon.formats import fibs, gnubg, mat

WHITE, BLACK = bg.Player
START = "4HPwATDgc/ABMA"


@pytest.mark.parametrize(
    ("match_id", "phase", "turn", "cube"),
    [
        ("QRkAAAAAAAAA", bg.Phase.ROLL, BLACK, bg.Cube(4, WHITE)),
        ("EhkAAIAAEAAA", bg.Phase.DOUBLE, WHITE, bg.Cube(4, BLACK)),
    ],
)
def test_a_beaver_or_raccoon_awaits_its_answer(match_id, phase, turn, cube):
    state = gnubg.loads(f"{START}:{match_id}")
    assert (state.phase, state.turn, state.cube) == (phase, turn, cube)
    assert state.beaver_pending is not state.double_pending
    assert gnubg.dumps(state) == f"{START}:{match_id}"


@pytest.mark.parametrize(
    ("text", "before", "winner", "points", "ending"),
    [
        ("AAAAwAEAAAAAAA:cAqgAFAACAAE", (4, 1), WHITE, 1, bg.Ending.BEAR_OFF),
        (f"{START}:cARgAAAACAAE", (0, 0), BLACK, 1, bg.Ending.DROP),
        (f"{START}:EQQAAIAAEAAA", (8, 0), BLACK, 2, bg.Ending.DROP),  # A dropped beaver.
        (f"{START}:MGsAANAAKAAA", (13, 2), BLACK, 3, bg.Ending.RESIGNATION),
    ],
)
def test_a_finished_game_has_its_result_and_the_score_before(text, before, winner, points, ending):
    state = gnubg.loads(text)
    result = state.result
    assert (state.phase, state.score) == (bg.Phase.OVER, before)
    assert (result.winner, result.points, result.ending) == (winner, points, ending)
    assert gnubg.dumps(state) == text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "before", "winner"),
    [
        ("sGfwATDgc/ABMA:MCvgADAAIAAE", (3, 3), BLACK),  # Accepted in play.
        ("sGfwATDgc/ABMA:MDPgAEAAGAAE", (3, 3), WHITE),  # The same, in answer to a double.
        ("BQAA2LoBAAAAAA:ASPgAAAAEAAE", (0, 0), BLACK),  # Stored, and White has no points.
        ("BQAA2LoBAAAAAA:ESNgAUAAAAAE", (2, 0), WHITE),  # Stored, and Black has none.
        ("BQAA2LoBAAAAAA:MCPgAHAAGAAE", (6, 3), WHITE),  # Stored, and White has won the match.
    ],
)
def test_the_id_or_its_score_shows_who_resigned(text, before, winner):
    state = gnubg.loads(text)
    assert (state.score, state.result.winner) == (before, winner)
    assert gnubg.loads(gnubg.dumps(state)) == state


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "winner"),
    [
        ("sGfwATDgc/ABMA:MCPgADAAIAAE", BLACK),
        ("sGfwATDgc/ABMA:MDvgAEAAGAAE", WHITE),  # In answer to a double.
        ("sGfwATDgc/ABMA:ETsAADAAKAAA", BLACK),  # In answer to a beaver, in play.
        ("sGfwATDgc/ABMA:ETMAADAAKAAA", BLACK),  # The same, stored.
    ],
)
def test_a_guess_at_who_resigned_is_reported_once(text, winner):
    for read in gnubg.loads, formats.parse_id:
        with pytest.warns(mat.ProblemWarning, match="who resigned") as warned:
            state = read(f"{text} # seen")
        assert (state.score, state.result.winner) == ((3, 3), winner)
        assert len(warned) == 1
    problems = []
    assert formats.load(io.StringIO(text), problems.append) == state
    assert len(problems) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("length", [None, 7])
@pytest.mark.parametrize("turn", bg.Player)
@pytest.mark.parametrize("winner", bg.Player)
def test_a_resignation_by_either_player_reads_back(winner, turn, length):
    result = bg.Result(winner, 1, bg.Win.SINGLE, bg.Ending.RESIGNATION)
    state = bg.GameState(
        bg.Position.start(), turn, score=(3, 3), match_length=length, result=result
    )
    assert gnubg.loads(gnubg.dumps(state)) == state


@pytest.mark.filterwarnings("error")
def test_a_resignation_out_of_turn_is_not_written_like_the_answer_to_a_beaver():
    result = bg.Result(WHITE, 2, bg.Win.SINGLE, bg.Ending.RESIGNATION)
    board = bg.Position.from_points({6: 3}, {5: 9})
    state = bg.GameState(board, WHITE, cube=bg.Cube(2, BLACK), score=(3, 3), result=result)
    assert gnubg.loads(gnubg.dumps(state)) == replace(state, position=board.flip(), turn=BLACK)


def test_a_drop_that_the_first_release_wrote_keeps_its_score():
    state = gnubg.loads(f"{START}:MATgACAACAAE")
    assert (state.score, state.result.winner) == ((2, 1), WHITE)


@pytest.mark.parametrize("points", [1, 2, 9])
@pytest.mark.parametrize(
    ("board", "winner"),
    [*((bg.Position.start(), p) for p in bg.Player), (bg.Position.from_points({6: 3}, {}), BLACK)],
)
def test_a_ruling_reads_back_as_finished_and_writes_the_same_score(board, winner, points):
    ruling = bg.Result(winner, points, None, bg.Ending.RULING)
    text = gnubg.dumps(bg.GameState(board, score=(1, 3), match_length=5, result=ruling))
    state = gnubg.loads(text)
    after = list(state.score)
    after[state.result.winner] += state.result.points
    assert after == [1 + points * (winner is WHITE), 3 + points * (winner is BLACK)]


@pytest.mark.parametrize(("winner", "points", "cube"), [(WHITE, 1, 1), (BLACK, 3, 4)])
def test_a_ruling_that_would_not_read_back_is_refused(winner, points, cube):
    state = bg.GameState(
        bg.Position.from_points({6: 3}, {}),
        cube=bg.Cube(cube, WHITE if cube > 1 else None),
        match_length=3,
        result=bg.Result(winner, points, None, bg.Ending.RULING),
    )
    with pytest.raises(bg.FormatError, match="ruling"):
        gnubg.dumps(state)


def test_a_score_that_the_result_takes_past_the_limit_is_refused():
    with pytest.raises(bg.FormatError, match="up to 32,767"):
        gnubg.dumps(bg.GameState(bg.Position.from_points({6: 3}, {}), score=(0, 32767)))


def random_steps(rng, length):
    """Plays a match. Yields the commands that make GNU Backgammon follow, and each new state."""
    rules = replace(
        bg.TOURNAMENT,
        jacoby=not length and rng.random() < 0.5,
        beavers=not length,
        raccoons=not length,
    )
    match = bg.Match(length, variant=rules)
    yield [f"set jacoby {'on' if rules.jacoby else 'off'}"], None
    opening = f"new match {length}" if length else "new session"
    while not match.is_over and len(match.games) < 6:
        game = match.new_game(
            dice=bg.FairDice(str(rng.random())), first=bg.Player(rng.randrange(2))
        )
        dice = game.roll()
        yield [opening, f"set turn {game.turn:d}", f"set dice {dice.high} {dice.low}"], game.state
        opening = "new game"
        while not game.is_over:
            yield [random_action(rng, game)], game.state


def random_action(rng, game):
    if game.phase is bg.Phase.RESIGNATION:
        action = "accept"
    elif game.phase is bg.Phase.DOUBLE:
        action = rng.choice(["take", "take", "drop", *["beaver"] * game.can_beaver])
    elif game.state.beaver_pending:
        action = rng.choice(["take", "raccoon", "drop"])
    elif game.can_double and not game.state.cube_is_dead and rng.random() < 0.03:
        action = "double"
    elif game.phase is bg.Phase.ROLL and rng.random() < 0.004:
        win = 1 if game.variant.jacoby else rng.randint(1, 3)
        game.resign(bg.Win(win))
        return f"resign {win}"
    elif game.phase is bg.Phase.ROLL:
        return "set dice {} {}".format(*game.roll())
    else:
        play = game.play(rng.choice(game.legal_plays()))
        return " ".join(["move", *(f"{move.source}/{move.target}" for move in play.moves)])
    getattr(game, action)()
    return "redouble" if action == "raccoon" else action


def shown_by_gnubg(program, folder, steps):
    """Its ID and its FIBS line after each step that has a state."""
    lines = ["set player 0 human", "set player 1 human", "set display off", "set confirm new off"]
    lines += [f"set automatic {what} off" for what in ("game", "roll", "move", "bearoff")]
    for commands, state in steps:
        lines += commands
        if state is not None:
            lines += ["print('@', gnubg.gnubgid(), flush=True)"]
            lines += ["set output rawboard on", "show board", "set output rawboard off"]
    script = [
        line if line.startswith("print") else f"gnubg.command({line!r})"
        for line in "\n".join(lines).splitlines()
    ]
    (folder / "script.py").write_text("\n".join(["import gnubg", *script]))
    run = subprocess.run(
        [program, "-t", "-q", "-r", "-p", "script.py"],
        cwd=folder,
        input="",
        capture_output=True,
        text=True,
    )
    return re.findall(r"@ (\S+)", run.stdout), re.findall(r"board:\S+", run.stdout)


def check_beside_gnubg(program, folder, seed, lengths):
    rng = random.Random(seed)
    steps = [step for length in lengths for step in random_steps(rng, length)]
    states = [state for _, state in steps if state is not None]
    ids, lines = shown_by_gnubg(program, folder, steps)
    for state, text, line in zip(states, ids, lines, strict=True):
        assert gnubg.dumps(state) == text
        # The ID of a finished game says whether the next one is the Crawford game.
        expected = replace(state, is_crawford=state.is_crawford and not state.is_over)
        assert gnubg.loads(text, variant=state.variant) == expected
        if (
            state.phase in (bg.Phase.ROLL, bg.Phase.PLAY, bg.Phase.DOUBLE)
            and offers_made(state) < 2
        ):
            assert fibs.loads(line, variant=state.variant) == with_colours_swapped(state)
    return states


def with_colours_swapped(state):
    """GNU Backgammon gives FIBS's colour 1 to its player 1."""
    cube = bg.Cube(state.cube.value, state.cube.owner and state.cube.owner.opponent)
    return replace(state, turn=state.turn.opponent, cube=cube, score=state.score[::-1])


def test_whole_matches_have_the_ids_that_gnu_backgammon_shows(request, tmp_path):
    states = check_beside_gnubg(request.getfixturevalue("gnubg"), tmp_path, 1, [None, 1, 3, 5])
    endings = {state.result.ending for state in states if state.result}
    assert endings == {bg.Ending.BEAR_OFF, bg.Ending.DROP, bg.Ending.RESIGNATION}
