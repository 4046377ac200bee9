import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backgammon as bg
from backgammon import batch
from game_setups import MONEY
from strategies import positions

PASS, NO_DOUBLE, DOUBLE, TAKE, DROP, BEAVER = range(150, 156)
CUBE_ACTIONS = {DOUBLE: "double", TAKE: "take", DROP: "drop", BEAVER: "beaver"}
CLOSED = {bg.BAR: 1, **dict.fromkeys(range(1, 7), 2)}
DEADLOCK = bg.Position.from_points(CLOSED, CLOSED)
SHORT = bg.Position.from_points({9: 1, 4: 1}, {20: 1, 3: 1}, 2)
RACE = bg.GameState(SHORT, bg.Player.BLACK, dice=(2, 1), score=(7, 1))
AT_A_SCORE = bg.GameState(SHORT, cube=bg.Cube(2, bg.Player.WHITE), score=(1, 3), match_length=5)
FINISHED = bg.GameState(bg.Position.from_points({6: 15}, {}))


class Shadow:
    """One episode, played again by `Match`, `Game` and `Draft` with the dice that it shows."""

    def __init__(self, variant, length):
        self.variant, self.length, self.dice, self.seen = variant, length, [], set()
        self.match, self.draft, self.may_roll = None, None, False

    def die(self):
        return self.dice.pop(0)

    def catch_up(self, observation, to_act):
        """Throws what the episode threw without being asked."""
        if self.match is None:
            self.match = bg.Match(self.length, variant=self.variant)
        if self.match.game is None or self.match.game.is_over:
            self.match.new_game(self)
        game = self.match.game
        if self.draft or not observation[196:202].any():
            return
        roll = [die for die in range(6, 0, -1) for _ in range(int(observation[195 + die]))][:2]
        assert self.may_roll or not (game.can_double and game.cube.value < 4096)
        self.dice = roll
        if game.phase is bg.Phase.ROLL_OFF:
            is_played = self.variant.roll_off_is_first_roll
            roll_off = roll if is_played else [2, 1]
            self.dice = (roll_off[::-1] if to_act else roll_off) + ([] if is_played else roll)
        game.roll()
        self.draft = bg.Draft(game.position, game.dice)

    def actions(self):
        game = self.match.game
        if self.draft:
            return sorted({6 * (m.source - 1) + m.die - 1 for m in self.draft.moves()}) or [PASS]
        if game.phase is bg.Phase.DOUBLE:
            return [TAKE, DROP] + [BEAVER] * (game.can_beaver and game.cube.value <= 1024)
        assert game.can_double
        return [NO_DOUBLE, DOUBLE]

    def observation(self):
        state, draft = self.match.game.state, self.draft
        player, left = state.to_act, draft.dice_left if draft else ()
        board = draft.position if draft else state.position_for(player)
        rest = [left.count(die) for die in range(1, 7)]
        rest += [player is state.turn, state.cube.value.bit_length() - 1]
        rest += [state.cube.owner is player, state.cube.owner is player.opponent]
        rest += [state.double_pending]
        if self.length:
            rest += [self.length - state.score[player], self.length - state.score[player.opponent]]
            rest += [state.is_crawford]
            self.seen.add((state.is_crawford, max(state.score) + 1 == self.length))
        return [*batch.encode([board])[0].tolist(), *rest]

    def step(self, action):
        """The reward, and whether the episode is over."""
        game = self.match.game
        player, self.may_roll = game.to_act, action == NO_DOUBLE
        if action < PASS:
            source, die = action // 6 + 1, action % 6 + 1
            self.draft.move(source, max(source - die, bg.OFF), die=die)
        if action in CUBE_ACTIONS:
            getattr(game, CUBE_ACTIONS[action])()
        elif self.draft and self.draft.is_complete:
            game.play(self.draft.to_play())
            self.draft = None
        if not (self.match.is_over if self.length else game.is_over):
            return 0, False
        self.match, stake = None, 1 if self.length else game.result.points
        return stake if game.result.winner is player else -stake, True


def play_beside_shadows(variant, length, seed, count, steps):
    episodes = batch.Episodes(count, seed, variant=variant, match_length=length)
    shadows, rng = [Shadow(variant, length) for _ in range(count)], np.random.default_rng(seed)
    weights = np.ones(156)
    weights[[DOUBLE, DROP]] = 0.4
    for _ in range(steps):
        states = episodes.states
        for index, shadow in enumerate(shadows):
            shadow.catch_up(episodes.observations[index], episodes.to_act[index])
            assert episodes.to_act[index] == shadow.match.game.to_act
            assert np.flatnonzero(episodes.masks[index]).tolist() == shadow.actions()
            assert episodes.observations[index].tolist() == shadow.observation()
            assert states[index] == shadow.match.game.state
        actions = (episodes.masks * weights * (1e-9 + rng.random((count, 156)))).argmax(axis=1)
        outcomes = zip(*episodes.step(actions), strict=True)
        assert list(outcomes) == [s.step(a) for s, a in zip(shadows, actions.tolist(), strict=True)]
    return set().union(*(shadow.seen for shadow in shadows))


@settings(max_examples=60)
@given(
    positions().filter(lambda start: not start.is_over),
    st.sampled_from([bg.BACKGAMMON, bg.TAVLA, bg.TOURNAMENT, MONEY]),
    st.sampled_from([None, 1, 3]),
    st.integers(0, 2**70),
)
def test_episodes_go_as_game_and_draft_do_from_any_start(start, rules, length, seed):
    play_beside_shadows(replace(rules, start=start), None if rules.jacoby else length, seed, 4, 8)


@pytest.mark.parametrize("variant", [bg.TAVLA, bg.TOURNAMENT, replace(MONEY, start=SHORT)])
def test_whole_games_go_as_game_and_draft_do(variant):
    play_beside_shadows(variant, None, 1, 2, 300)


@pytest.mark.parametrize("rules", [bg.BACKGAMMON, bg.TOURNAMENT, bg.Variant(crawford=False)])
def test_whole_matches_go_as_match_does(rules):
    seen = play_beside_shadows(replace(rules, start=SHORT), 4, 2, 4, 250)
    assert seen == {(False, False), (False, True), (rules.crawford, True)}


def test_the_dice_are_fair_and_either_player_starts():
    episodes = batch.Episodes(36_000)
    dice = episodes.observations[:, 196:202]
    assert np.abs((dice == 4).sum(axis=0) - 1000).max() < 130
    assert np.abs((dice == 1).sum(axis=0) - 10_000).max() < 350
    assert abs(episodes.to_act.mean() - 0.5) < 0.01
    assert batch.Episodes(1000, variant=bg.TOURNAMENT).observations[:, 196:202].max() == 1


def run(episodes, steps=40):
    for _ in range(steps):
        episodes.step(episodes.masks.argmax(axis=1))
    return episodes.observations


def test_an_episodes_dice_depend_on_the_seed_and_its_index_alone():
    few = run(batch.Episodes(3, seed=5))
    assert np.array_equal(few, run(batch.Episodes(50, seed=5))[:3])
    assert not np.array_equal(few, run(batch.Episodes(3, seed=6)))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e))]
)
def test_a_copy_plays_on_alike_and_alone(clone):
    episodes = batch.Episodes(5, match_length=3)
    run(episodes, 3)
    assert np.array_equal(run(clone(episodes)), run(episodes))


def test_arrays_are_read_only_and_no_step_changes_them():
    episodes = batch.Episodes(4)
    arrays = episodes.observations, episodes.masks, episodes.to_act
    kept = copy.deepcopy(arrays)
    rewards, done = episodes.step(episodes.masks.argmax(axis=1))
    assert all(map(np.array_equal, arrays, kept))
    assert not any(array.flags.writeable for array in arrays)
    assert [a.dtype for a in (*arrays, rewards, done)] == ["f4", "i1", "i1", "f4", bool]


@pytest.mark.parametrize(
    "wrong", [*map(np.int64, [PASS, DOUBLE, 0, -1, 156, 2**32 + 76]), np.uint64(2**64 - 1)]
)
def test_a_forbidden_action_names_its_episode_and_none_moves(wrong):
    episodes = batch.Episodes(9)
    actions, before = episodes.masks.argmax(axis=1).astype(wrong.dtype), pickle.dumps(episodes)
    actions[[6, 8]] = wrong
    with pytest.raises(bg.IllegalActionError, match=f"episode 6 may not take action {wrong}"):
        episodes.step(actions)
    assert pickle.dumps(episodes) == before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: batch.Episodes(-1), "at least 0"),
        (lambda: batch.Episodes(10**30), "at most"),
        (lambda: batch.Episodes(1, match_length=0), "1 point or more"),
        (lambda: batch.Episodes(1, match_length=10**30), "at most"),
        (lambda: batch.Episodes(1, variant=MONEY, match_length=5), "money sessions"),
        (lambda: batch.Episodes(1, variant=bg.Variant(start=DEADLOCK)), "never end"),
        (lambda: batch.Episodes(3, starts=[RACE, RACE]), "3 episodes but 2 starts"),
        (lambda: batch.Episodes(2, starts=[RACE, AT_A_SCORE]), "start 1: .* all for money"),
        (lambda: batch.Episodes(1, starts=[RACE], variant=bg.TAVLA), "start 0: .* variant"),
        (lambda: batch.Episodes(1, starts=[AT_A_SCORE], match_length=3), "match_length=5"),
        (lambda: batch.Episodes(1, starts=[bg.GameState(DEADLOCK)]), "never end"),
        (lambda: batch.Episodes(1, starts=[FINISHED]), "over"),
        (lambda: batch.Episodes(2).step([0]), "2 episodes but 1 actions"),
        (lambda: batch.Episodes(1).step([76.0]), "integers"),
    ],
)
def test_bad_arguments_are_refused(call, cause):
    with pytest.raises(bg.BackgammonError, match=cause):
        call()


def test_no_episodes_give_empty_arrays():
    episodes = batch.Episodes(0)
    assert (episodes.observations.shape, episodes.masks.shape) == ((0, 207), (0, 156))
    assert [len(array) for array in episodes.step([])] == [0, 0]


@pytest.mark.parametrize(
    "starts",
    [
        [RACE, replace(RACE, dice=None, double_pending=True)],
        [AT_A_SCORE, replace(AT_A_SCORE, match_length=9)],
        [replace(RACE, variant=bg.TAVLA)],
    ],
)
def test_an_episode_starts_from_its_state_and_returns_to_it(starts):
    episodes, ended = batch.Episodes(2, starts=starts), np.zeros(2, int)
    starts = (starts * 2)[:2]
    assert episodes.states == starts
    for _ in range(1500):
        episodes = copy.copy(episodes)
        _, done = episodes.step(episodes.masks.argmax(axis=1))
        assert all(episodes.states[index] == starts[index] for index in np.flatnonzero(done))
        ended += done
    assert ended.all()


@pytest.mark.parametrize(("variant", "length"), [(MONEY, None), (bg.BACKGAMMON, 3)])
def test_a_state_is_observed_as_its_episode_shows_it(variant, length):
    episodes, rng = (
        batch.Episodes(20, variant=variant, match_length=length),
        np.random.default_rng(0),
    )
    before = [None] * 20
    for _ in range(60):
        states = episodes.states
        is_new = [state != old for state, old in zip(states, before, strict=True)]
        observations, masks = batch.observe(before := states)
        assert np.array_equal(observations[is_new], episodes.observations[is_new])
        assert np.array_equal(masks[is_new], episodes.masks[is_new])
        episodes.step((episodes.masks * (1e-9 + rng.random((20, 156)))).argmax(axis=1))


def test_any_state_can_be_observed():
    resigning = bg.Game.from_state(AT_A_SCORE)
    resigning.resign()
    huge = bg.GameState(SHORT, cube=bg.Cube(2**20, bg.Player.WHITE), double_pending=True)
    no_cube = bg.GameState(SHORT, variant=bg.TAVLA)
    states = [AT_A_SCORE, resigning.state, huge, no_cube, bg.Game().state, FINISHED]
    observations, masks = batch.observe(states)
    allowed = [[NO_DOUBLE, DOUBLE], [NO_DOUBLE, DOUBLE], [TAKE, DROP], [NO_DOUBLE], [NO_DOUBLE], []]
    assert [np.flatnonzero(mask).tolist() for mask in masks] == allowed
    assert observations[:, 207:].tolist() == [[4, 2, 0]] * 2 + [[0, 0, 0]] * 4
    assert np.array_equal(batch.observe(states[2:])[0], observations[2:, :207])
    assert np.array_equal(observations[-1:, :196], batch.encode([FINISHED.position]))
    assert [array.shape for array in batch.observe([])] == [(0, 207), (0, 156)]
    with pytest.raises(TypeError, match="GameState"):
        batch.observe([SHORT])
