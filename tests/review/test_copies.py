"""A study counts a match once, even where its records differ a little."""

import contextlib
import itertools
import random

import pytest

import backgammon as bg
from backgammon import coach
from backgammon.formats import mat

QUICK = coach.Coach(plies=0)


def played(seed, turns=60):
    """A game on fixed dice; `seed` chooses the plays."""
    game, rng = bg.Game(dice=bg.RandomDice(1), players=("north", "south")), random.Random(seed)
    for _ in range(turns):
        game.roll()
        game.play(rng.choice(game.legal_plays()))
    return game


def without_start(game, turns):
    """The record of someone who began to write late."""
    steps = [step for step in game.replay() if isinstance(step[1], bg.events.Played)][turns:]
    dice = bg.ScriptedDice([die for state, _ in steps[1:] for die in state.dice])
    copy = bg.Game.from_state(steps[0][0], dice, players=game.players)
    for _, event in steps:
        copy.dice or copy.roll()
        copy.play(event.play)
    return copy


@pytest.mark.parametrize(
    ("other", "counted"),
    [
        pytest.param(played(0, 58), 1, id="the end is missing"),
        pytest.param(without_start(played(0), 2), 1, id="the start is missing"),
        pytest.param(played(0, 30), 1, id="half is missing"),
        pytest.param(played(1), 2, id="other plays on the same dice"),
    ],
)
def test_records_that_share_95_percent_of_their_moves_count_once(tmp_path, other, counted):
    mat.dump(played(0), tmp_path / "a.mat")
    mat.dump(other, tmp_path / "b.mat")
    study = coach.study(tmp_path, "north", coach=QUICK)
    named = [line for line in study.skipped if "a.mat" in line and "b.mat" in line]
    assert (len(study.matches), len(named)) == (counted, 2 - counted)


@pytest.mark.parametrize(("changed", "counted"), [(1, 1), (2, 1), (5, 2)])
def test_a_branch_with_many_other_plays_is_no_copy(changed, counted):
    game = played(0, 44)
    turns = [step for step in game.replay() if isinstance(step[1], bg.events.Played)][-changed:]
    branch = game.at(-2 * changed)
    for state, event in turns:
        branch.roll(thrown=tuple(state.dice))
        branch.play(min(branch.legal_plays(), key=lambda play: str(play) == str(event.play)))
    assert len(coach.study([game, branch], "north", coach=QUICK).matches) == counted


def transcribed(game, slip):
    """The game with another play at this turn, if all the later plays can still be made."""
    turns = [step for step in game.replay() if isinstance(step[1], bg.events.Played)]
    for wrong in turns[slip][0].legal_plays():
        copy = bg.Game(dice=bg.RandomDice(1), players=game.players)
        with contextlib.suppress(bg.BackgammonError):
            for number, (_, event) in enumerate(turns):
                copy.roll()
                copy.play(wrong if number == slip else str(event.play))
            if copy.position != game.position:
                return copy
    return None


def test_a_transcript_with_a_slip_that_stays_on_the_board_is_a_copy():
    game = played(0)
    copy = next(filter(None, (transcribed(game, slip) for slip in range(50))))
    assert len(coach.study([game, copy], "north", coach=QUICK).matches) == 1


def session(*games, last_turns=14):
    """Money games of 14 turns, each with its own dice. The last is left unfinished."""
    match = bg.Match(players=("north", "south"), variant=bg.Variant(winner_starts=False))
    for seed in games:
        if match.games:
            match.game.adjudicate(bg.Player.WHITE, 1)
        game = match.new_game(bg.RandomDice(seed))
        for _ in range(last_turns if seed == games[-1] else 14):
            game.roll()
            game.play(game.legal_plays()[0])
    return QUICK.review(match)


@pytest.mark.parametrize("cut", [14, 9])
def test_games_that_overlapping_records_share_count_once(cut):
    records = session(1, 2, 3, last_turns=cut), session(2, 3, 4), session(0, 1, 2, 3)
    for count, whole in (2, session(1, 2, 3, 4)), (3, session(0, 1, 2, 3, 4)):
        alone = coach.study([whole], "north")
        for order in itertools.permutations(records[:count]):
            study = coach.study(order, "north")
            assert (study.decisions, study.loss) == (alone.decisions, pytest.approx(alone.loss))
            assert study.oddities


def test_a_record_whose_games_are_all_in_two_others_is_left_out():
    study = coach.study([session(1, 2), session(3, 4), session(2, 3)], "north", coach=QUICK)
    assert (len(study.matches), len(study.skipped), study.oddities) == (2, 1, ())


def test_a_game_that_is_resigned_before_any_play_counts_once():
    match = bg.Match(5, players=("north", "south"))
    game = match.new_game(first=bg.Player.WHITE, dice=bg.ScriptedDice([2, 1]))
    game.roll()
    game.resign(by=bg.Player.WHITE)
    game.accept()
    game = match.new_game(dice=bg.RandomDice(1))
    while not game.is_over:
        QUICK.act(game)
    alone, twice = (coach.study(x, "north", coach=QUICK) for x in ([match], [match, *match.games]))
    assert (len(twice.matches), twice.resignation_loss) == (1, alone.resignation_loss)
    assert alone.resignation_loss > 0
