from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backgammon as bg
from backgammon import batch, bots
from strategies import positions

NO_DOUBLE, DOUBLE, TAKE, DROP, BEAVER = range(151, 156)
BEFORE = bg.GameState(bg.Position.start())
OPENING = BEFORE.after((3, 1))


def prefers(*actions):
    """A policy that takes the first of these actions that is allowed, or else the highest."""
    scores = np.arange(1, 157)
    scores[list(actions)] = 1000 - np.arange(len(actions))
    return lambda observations, masks: (masks * scores).argmax(axis=1)


@settings(max_examples=100)
@given(
    positions().filter(lambda position: not position.is_over),
    st.sampled_from(bg.Dice.all()),
    st.sampled_from([None, 5]),
)
def test_the_play_is_the_policys_moves_made_one_by_one(position, dice, length):
    draft = bg.Draft(position, dice)
    while not draft.is_complete:
        move = max(draft.moves(), key=lambda move: (move.source, move.die))
        draft.move(move.source, max(move.source - move.die, bg.OFF), die=move.die)
    state = bg.GameState(position, dice=dice, match_length=length)
    assert bots.PolicyBot(prefers()).choose(state) == draft.to_play()


def test_the_policy_sees_each_state_at_its_own_score_whatever_else_is_asked():
    def policy(observations, masks):
        seen.append(observations)
        return np.where(observations[:, -3] == 2, DOUBLE, NO_DOUBLE)

    seen = []
    states = [
        replace(BEFORE, match_length=7, score=(5, 0)),
        BEFORE,
        replace(BEFORE, match_length=3),
    ]
    assert bots.PolicyBot(policy).doubles_many([*states, OPENING]) == [True, False, False, False]
    assert np.array_equal(seen[0], batch.observe([BEFORE])[0])
    assert np.array_equal(seen[1], batch.observe(states[::2])[0])


@pytest.mark.parametrize(("action", "takes"), [(TAKE, True), (DROP, False), (BEAVER, True)])
def test_a_beaver_counts_as_a_take(action, takes):
    state, bot = replace(BEFORE, variant=bg.Variant(beavers=True)), bots.PolicyBot(prefers(action))
    assert bot.takes_many([state, state.after(bg.Action.DOUBLE)]) == [takes, takes]


def test_it_plays_whole_matches_with_the_cube():
    bold, timid = bots.PolicyBot(prefers(DOUBLE, TAKE)), bots.PolicyBot(prefers(NO_DOUBLE, DROP))
    result = bots.duel(bold, timid, games=6, match_length=3, record=True)
    assert all(match.games[0].result.ending is bg.Ending.DROP for match in result.records)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda observations, masks: [TAKE], r"policy may not take action 153 \(TAKE\)"),
        (lambda observations, masks: [-1], "may not take action -1"),
        (lambda observations, masks: masks, "shape"),
        (lambda observations, masks: [76.0], "integers"),
        (lambda observations, masks: [], "0 actions for 1"),
    ],
)
def test_a_policys_bad_answer_is_refused_with_the_cause(policy, cause):
    with pytest.raises(bg.BackgammonError, match=cause):
        bots.PolicyBot(policy).choose(OPENING)


def test_a_policy_must_be_callable():
    with pytest.raises(TypeError, match="policy"):
        bots.PolicyBot("model.zip")
