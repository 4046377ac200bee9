import pickle
import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

pytest.importorskip("gymnasium")
pytest.importorskip("pettingzoo")

import gymnasium
from gymnasium.utils.env_checker import check_env, data_equivalence

import backgammon as bg
from backgammon import batch, bots, coach
from backgammon.env import DOUBLE, DROP, PASS, TAKE, sb3_vec_env
from sparring import arbitrary

NAME = "backgammon.env:Backgammon-v0"
SHORT = bg.Variant(start=bg.Position.from_points({9: 1, 4: 1}, {20: 1, 3: 1}, 2))
START = bg.Position.start()


class First(bots.Bot):
    """Makes the first play, and records what it is asked."""

    def __init__(self, doubles=False, takes=True):
        self.answers, self.states, self.seeds = (doubles, takes), [], []

    def choose(self, state):
        assert repr(state) == repr(replace(state))  # which checks and converts every field
        self.states.append(state)
        return state.legal_plays()[0]

    def doubles(self, state):
        return self.answers[0]

    def takes(self, state):
        return self.answers[1]

    def reset(self, seed):
        self.seeds.append(seed)


def play_out(table, info):
    rewards, terminated = [], False
    while not terminated:
        observation, reward, terminated, truncated, info = table.step(info["action_mask"].argmax())
        assert observation in table.observation_space
        assert np.array_equal(info["action_mask"], table.unwrapped.action_masks())
        assert not truncated
        rewards.append(reward)
    assert not any(rewards[:-1])
    return rewards[-1]


@pytest.mark.parametrize("length", [None, 3])
def test_it_passes_gymnasiums_own_check(length):
    with pytest.warns(UserWarning, match="a masked action") as caught:
        check_env(gymnasium.make(NAME, match_length=length).unwrapped)
    assert all("a masked action" in str(warning.message) for warning in caught)


def test_the_reward_is_the_agents_and_the_bot_plays_only_its_own_side():
    bot, rewards = First(doubles=True), set()
    table = gymnasium.make(NAME, opponent=bot, variant=SHORT)
    for seed in range(40):
        reward = play_out(table, table.reset(seed=seed)[1])
        result = table.unwrapped.game_state.result
        assert reward == result.points * (1 if result.winner is bg.Player.WHITE else -1)
        rewards.add(reward)
    assert min(rewards) < -1 < 1 < max(rewards)
    assert {state.turn for state in bot.states} == {bg.Player.BLACK}


def test_the_bot_is_reset_for_each_game_of_a_match_by_the_seed():
    first, second = First(), First()
    for bot in (first, second):
        table = gymnasium.make(NAME, opponent=bot, variant=bg.HYPERGAMMON, match_length=5)
        assert abs(play_out(table, table.reset(seed=1)[1])) == 1
    assert len(set(first.seeds)) == len({state.score for state in first.states}) > 1
    assert (first.seeds, first.states) == (second.seeds, second.states)


def test_an_episode_never_ends_before_the_agent_has_acted():
    one_roll = bg.Variant(start=bg.Position.from_points({1: 1}, {1: 1}))
    table = gymnasium.make(NAME, variant=one_roll)
    assert {play_out(table, table.reset(seed=seed)[1]) for seed in range(10)} == {1}


def test_the_agent_is_the_player_to_act_in_a_given_state():
    table = gymnasium.make(NAME, opponent=First(takes=False)).unwrapped
    state = bg.GameState(START, bg.Player.BLACK, cube=bg.Cube(2, bg.Player.BLACK))
    table.reset(options={"state": bg.Game.from_state(state)})
    assert table.game_state == state
    assert table.step(DOUBLE)[1:3] == (2, True)
    assert np.flatnonzero(table.action_masks()).tolist() == [PASS]
    with pytest.raises(bg.IllegalActionError, match="reset"):
        table.step(PASS)
    table.reset(options={"state": replace(state, double_pending=True)})
    assert np.flatnonzero(table.action_masks()).tolist() == [TAKE, DROP]
    assert table.step(DROP)[1:3] == (-2, True)


def test_a_masked_action_changes_nothing_and_says_why():
    table = gymnasium.make(NAME).unwrapped
    before, _ = table.reset(seed=0)
    with pytest.warns(UserWarning, match="action_masks"):
        after, reward, terminated, _, info = table.step(TAKE)
    assert (after.tolist(), reward, terminated) == (before.tolist(), 0, False)
    assert "may not take action 153 (TAKE)" in info["refused"]
    with pytest.raises(bg.IllegalActionError, match="156"):
        table.step(156)


@pytest.mark.filterwarnings("ignore:a masked action")
def test_a_policy_that_ignores_the_mask_gets_an_error_but_blind_sampling_ends_the_game():
    table = gymnasium.make(NAME, variant=SHORT)
    table.reset(seed=0)
    with pytest.raises(bg.IllegalActionError, match="ignores action_masks"):
        any(table.step(TAKE + step % 3)[2] for step in range(200))
    table.reset(seed=0)
    table.action_space.seed(0)
    assert any(table.step(table.action_space.sample())[2] for _ in range(10_000))


@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_a_render_mode_that_trainers_ask_for_by_habit_is_refused_only_by_render():
    table = gymnasium.make(NAME, render_mode="rgb_array").unwrapped
    table.reset()
    with pytest.raises(bg.BackgammonError, match="rgb_array"):
        table.render()


@pytest.mark.parametrize("method", ["choose", "takes"])
def test_a_wrong_answer_names_the_bot_and_leaves_the_episode_as_it_was(method):
    bot = First()
    table = gymnasium.make(NAME, opponent=bot).unwrapped
    state = bg.GameState(START)
    table.reset(options={"state": replace(state, double_pending=method == "choose")})
    before = table.game_state
    setattr(bot, method, lambda state: None)
    with pytest.raises(bots.BotError, match=rf"First\(\).* {method}\(\) returned None"):
        table.step(TAKE if method == "choose" else DOUBLE)
    assert table.game_state == before


@pytest.mark.parametrize("mode", gymnasium.vector.AutoresetMode)
@pytest.mark.parametrize(
    "options",
    [
        {"opponent": First(doubles=True)},
        {"opponent": [First(), bots.RandomBot()], "max_episode_steps": 5},
    ],
)
def test_the_vector_form_goes_as_gymnasiums_own_does_over_single_ones(mode, options):
    options = options | {"variant": SHORT, "disable_env_checker": True}
    ours = gymnasium.make_vec(NAME, 5, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(NAME, 5, "sync", {"autoreset_mode": mode}, **options)
    assert (type(ours).__name__, ours.metadata["autoreset_mode"]) == ("VectorEnvironment", mode)
    assert ours.observation_space == theirs.observation_space
    assert data_equivalence(ours.reset(seed=3), theirs.reset(seed=3), exact=True)
    ended = 0
    for _ in range(60):
        actions = ours.action_masks().argmax(axis=1)
        step = ours.step(actions)
        assert data_equivalence(step, theirs.step(actions), exact=True)
        done = step[2] | step[3]
        ended += step[3 if "max_episode_steps" in options else 2].sum()
        if mode.name == "DISABLED" and done.any():
            with pytest.raises(bg.IllegalActionError, match="reset_mask"):
                ours.step(actions)
            first, second = (each.reset(options={"reset_mask": done}) for each in (ours, theirs))
            assert np.array_equal(first[0], second[0])
    assert ended > 20


class Remembers(bots.Bot):
    """Its play depends on its seed and on the turns so far, which it keeps in one list."""

    def __init__(self):
        self.notes = []

    def reset(self, seed):
        self.notes[:] = [seed]

    def choose(self, state):
        self.notes.append(1)
        return state.legal_plays()[sum(self.notes) % len(state.legal_plays())]


@pytest.mark.parametrize("keeps", ["seed", "nothing"])
def test_an_opponent_that_says_what_it_keeps_sees_weights_that_change_later(keeps):
    class Learner(First):
        def choose(self, state):
            seen.add(self.weights[0])
            return super().choose(state)

    bot, seen = Learner(), set()
    bot.weights, bot.cannot_be_copied = np.zeros(1), threading.Lock()
    with pytest.raises(bots.BotError, match="declares keeps"):
        gymnasium.make_vec(NAME, 4, opponent=bot).reset(seed=0)
    bot.keeps = keeps
    tables = gymnasium.make_vec(NAME, 4, opponent=bot, variant=SHORT)
    tables.reset(seed=0)
    bot.weights += 1
    seen.clear()
    play_on(tables, 30)
    assert seen == {1}


def test_an_opponent_is_copied_once_for_each_episode_and_its_copies_are_closed():
    class Counted(Remembers):
        def __deepcopy__(self, memo):
            copies.append(Counted())
            return copies[-1]

        def close(self):
            self.notes = None

    copies = []
    tables = gymnasium.make_vec(NAME, 4, opponent=Counted(), variant=SHORT)
    tables.reset(seed=0)
    assert sum(step[2].sum() for step in play_on(tables, 60)) > 20
    tables.reset(seed=1)
    tables.close()
    assert [bot.notes for bot in copies] == [None] * 4


def test_a_method_that_is_set_on_the_opponent_counts_from_the_next_reset():
    table = gymnasium.make(NAME, opponent=(bot := bots.RandomBot())).unwrapped
    bot.takes = lambda state: False
    table.reset(options={"state": bg.GameState(START)})
    assert table.step(DOUBLE)[1:3] == (1, True)


def play_on(tables, steps):
    rng, masks = np.random.default_rng(0), tables.action_masks
    return [
        tables.step((masks() * rng.uniform(1, 2, masks().shape)).argmax(1)) for _ in range(steps)
    ]


def by_chance(observations, masks):
    """A policy that knows nothing, but always gives a row the same answer."""
    keys = (observations * 30).astype(int) @ np.arange(observations.shape[1]) ** 2
    return (masks * (1 + (keys[:, None] + 7) * np.arange(1, 157) ** 2 % 1009)).argmax(axis=1)


class Halfway(bots.Bot):
    """Plays by its seed, on the arrays in even episodes, and leaves the odd ones to `choose`."""

    keeps = "seed"

    def reset(self, seed):
        self.seed = seed

    def choose(self, state):
        return state.legal_plays()[self.seed % len(state.legal_plays())]

    def _act_in(self, pool, indexes, seats):
        if rolled := pool.to_play([index for index in indexes if index % 2 == 0]):
            boards, dice = pool.boards_and_dice()
            rows, offsets = batch.legal_plays(boards[rolled], dice[rolled])
            seeds = np.array([seats[index].seed for index in rolled])
            pool.play_rows(rolled, rows[offsets[:-1] + seeds % np.diff(offsets)])
        return [index for index in indexes if index % 2]


@pytest.mark.parametrize(
    "make",
    [
        bots.RandomBot,
        bots.PubevalBot,
        Halfway,
        partial(bots.PolicyBot, by_chance),
        partial(coach.Coach, 0, evaluator=arbitrary),
        partial(coach.Coach.at_level, "beginner", evaluator=arbitrary),
    ],
)
@pytest.mark.parametrize(
    "rules",
    [
        {"variant": bg.TAVLA},
        {"variant": replace(SHORT, beavers=True)},
        {"variant": SHORT, "match_length": 5},
    ],
)
def test_a_bot_that_answers_on_arrays_plays_as_it_does_through_the_runner(make, rules):
    on_arrays, asked, calls = make(), make(), []
    asked.takes = lambda state: calls.append(state) or on_arrays.takes(state)
    games = []
    for bot in on_arrays, asked:
        tables = gymnasium.make_vec(NAME, 6, opponent=bot, **rules)
        games.append([tables.reset(seed=0), *play_on(tables, 150)])
        assert tables._versus.opponents[0].traits.acts_on_arrays == (bot is on_arrays)
    assert data_equivalence(*map(tuple, games), exact=True)
    assert any(step[2].any() for step in games[0][1:])


def test_a_policy_is_asked_about_many_episodes_and_its_masked_action_is_named():
    sizes, faults = [], []

    def policy(observations, masks):
        sizes.append(len(masks))
        return np.full(len(masks), TAKE) if faults and faults.pop() else masks.argmax(axis=1)

    tables = gymnasium.make_vec(NAME, 64, opponent=bots.PolicyBot(policy))
    tables.reset(seed=0)
    assert len(sizes) <= 4 < 20 < sizes[0]
    faults.append(True)
    sizes.clear()
    with pytest.raises(bots.BotError, match=r"opponent in episode .* may not take action 153"):
        tables.reset(seed=0)
    assert len(sizes) == 1


def test_one_opponent_of_a_list_is_drawn_for_each_episode():
    pool = [First(takes=False), First(), bots.RandomBot()]
    tables = gymnasium.make_vec(NAME, 300, opponent=pool)
    drawn = tables.reset(seed=0, options={"state": bg.GameState(START)})[1]["opponent"]
    assert np.bincount(drawn).min() > 70
    _, _, dropped, _, info = tables.step([DOUBLE] * 300)
    assert np.array_equal(dropped, drawn == 0)
    assert np.array_equal(info["opponent"], drawn)
    again = tables.step(info["action_mask"].argmax(axis=1))[4]["opponent"]
    assert np.array_equal(again[~dropped], drawn[~dropped])
    assert set(again[dropped]) == {0, 1, 2}


def test_stable_baselines_gets_what_its_own_vector_environment_gives():
    pytest.importorskip("sb3_contrib")
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.vec_env import DummyVecEnv

    options = {"variant": SHORT, "max_episode_steps": 6, "opponent": [First(), bots.RandomBot()]}
    ours = sb3_vec_env(4, **options)
    theirs = DummyVecEnv([partial(gymnasium.make, NAME, **options)] * 4)
    for each in ours, theirs:
        each.seed(5)
        each.set_options([{}, {"state": bg.GameState(SHORT.start, variant=SHORT)}, {}, {}])
    assert np.array_equal(ours.reset(), theirs.reset())
    ends = set()
    for _ in range(40):
        masks = get_action_masks(ours)
        assert np.array_equal(masks, get_action_masks(theirs))
        step, expected = ours.step(masks.argmax(axis=1)), theirs.step(masks.argmax(axis=1))
        assert data_equivalence(step[:3], expected[:3], exact=True)
        for own, theirs_own in (
            (step[3], expected[3]),
            (ours.unwrapped.reset_infos, theirs.reset_infos),
        ):
            for key in "action_mask", "opponent":
                assert np.array_equal([i[key] for i in own], [i[key] for i in theirs_own])
        for index in np.flatnonzero(step[2]):
            assert step[3][index]["episode"]["r"] == step[1][index]
            for key in "terminal_observation", "TimeLimit.truncated", "opponent":
                assert np.array_equal(step[3][index][key], expected[3][index][key])
            ends.add(step[3][index]["TimeLimit.truncated"])
    assert ends == {False, True}
    for options in {"indices": [2], "seed": 9}, {"indices": -1}:
        one, expected = (each.env_method("reset", **options) for each in (ours, theirs))
        assert data_equivalence(one[0], expected[0], exact=True)
        assert np.array_equal(get_action_masks(ours), get_action_masks(theirs))
    assert ours.get_attr("observation_space", 1) == theirs.get_attr("observation_space", 1)
    with pytest.raises(bg.BackgammonError, match="indices"):
        ours.env_method("close", indices=[0])


def test_the_opponent_is_asked_about_many_episodes_in_one_call():
    class Spy(bots.GreedyBot):
        def choose_many(self, states):
            sizes.append(len(states))
            return super().choose_many(states)

    sizes = []
    gymnasium.make_vec(NAME, 64, opponent=Spy(arbitrary)).reset(seed=0)
    assert len(sizes) == 1 < 20 < sizes[0]


@pytest.mark.parametrize("make", [gymnasium.make, partial(gymnasium.make_vec, num_envs=3)])
def test_closing_closes_the_opponent_once(make):
    bot, closed = bots.RandomBot(), []
    bot.close = lambda: closed.append(True)
    make(NAME, opponent=bot).close()
    assert closed == [True]


def test_a_bot_plays_the_same_game_as_an_opponent_and_by_act():
    class Noted(Remembers):
        def choose(self, state):
            turns.append((state, super().choose(state)))
            return turns[-1][1]

    bot, turns = Noted(), []
    table = gymnasium.make(NAME, opponent=bot, variant=bg.TAVLA)
    play_out(table, table.reset(seed=0)[1])
    (twin := Remembers()).reset(bot.notes[0])
    assert len(turns) > 20
    for state, play in turns:
        twin.act(game := bg.Game.from_state(state))
        assert game.position == play.after


def test_the_vector_form_refuses_a_masked_action_and_no_episode_moves():
    tables = gymnasium.make_vec(NAME, 4)
    actions = tables.reset(seed=[1, None, 2, 3])[1]["action_mask"].argmax(axis=1)
    actions[2], before = TAKE, pickle.dumps(tables)
    with pytest.raises(bg.IllegalActionError, match="episode 2 may not"):
        tables.step(actions)
    assert pickle.dumps(tables) == before


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: gymnasium.make(NAME, opponent=First), TypeError, "not its class"),
        (lambda: gymnasium.make(NAME).unwrapped.action_masks(), bg.IllegalActionError, "reset"),
        (lambda: gymnasium.make_vec(NAME, 2).step([0, 0]), bg.IllegalActionError, "reset"),
        (lambda: gymnasium.make_vec(NAME, 2).reset(seed=[1]), bg.BackgammonError, "1 seeds"),
        (lambda: gymnasium.make_vec(NAME, 2, opponent=[]), bg.BackgammonError, "one bot"),
        (lambda: gymnasium.make_vec(NAME, 2, opponent=[len]), TypeError, "bots.Bot"),
        (lambda: gymnasium.make_vec(NAME, 2, max_episode_steps=0), bg.BackgammonError, "steps"),
        (lambda: gymnasium.make_vec(NAME, 0), bg.BackgammonError, "num_envs"),
    ],
)
def test_bad_arguments_are_refused(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_reset_refuses_an_option_that_it_does_not_know():
    for table in gymnasium.make(NAME), gymnasium.make_vec(NAME, 2):
        with pytest.raises(bg.BackgammonError, match="'start'"):
            table.reset(options={"start": bg.GameState(START)})
