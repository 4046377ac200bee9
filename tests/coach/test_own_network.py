import _thread
import ctypes
import doctest
import operator
import pickle
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import backgammon as bg
from backgammon import batch, bots, coach
from backgammon._analysis.probabilities import exclusive
from backgammon._base.work import run_chunks
from backgammon._engine.evaluator import engine_for
from backgammon._engine.network import weights as weights_file
from backgammon._engine.network.compiled import PlainEngine
from backgammon._engine.search.analyst import CUBELESS
from backgammon._engine.search.limits import STRONGEST
from backgammon._engine.search.search import Search
from backgammon._native import cpu

START = bg.Position.start()


@pytest.fixture(scope="module")
def boards(data):
    return np.concatenate(
        [np.load(data / f"{n}.npz")["boards"][::40] for n in ("games", "scattered")]
    )


@pytest.fixture(scope="module")
def states(data):
    games = np.load(data / "games.npz")
    pairs = zip(games["boards"][::500], games["dice"][::500], strict=True)
    stakes = [{}, {"match_length": 7, "score": (2, 4)}, {"variant": bg.TAVLA}]
    return [
        bg.GameState(bg.Position(row), dice=dice, **stakes[n % 3])
        for n, (row, dice) in enumerate(pairs)
    ]


def random_layers(*widths, scale=1.0):
    rng = np.random.default_rng(0)
    layers = [
        (rng.normal(0, 2 / inputs**0.5, (inputs, outputs)), rng.normal(0, 0.3, outputs))
        for inputs, outputs in zip(widths, [*widths[1:], 5], strict=True)
    ]
    layers[0] = layers[0][0] * scale, layers[0][1] * scale
    layers[-1] = layers[-1][0] / scale, layers[-1][1]
    return layers


def in_floats(layers):
    def evaluate(rows):
        values = batch.encode(rows) if len(layers[0][0]) == 196 else coach.inputs(rows)
        for weights, bias in layers[:-1]:
            values = np.maximum(values @ weights + bias, 0)
        return (1 + np.tanh((values @ layers[-1][0] + layers[-1][1]) / 2)) / 2

    return evaluate


class Counted:
    def __init__(self):
        self.calls = []

    def __call__(self, rows):
        self.calls.append(rows)
        return coach.evaluate(rows)


@pytest.mark.parametrize("scale", [1, 1e4])
@pytest.mark.parametrize("widths", [(196,), (196, 128), (256, 1, 3), (256, 1024, 65, 40, 7, 7, 9)])
def test_a_users_layers_give_the_float_answer_on_each_instruction_set(widths, scale, boards):
    layers = random_layers(*widths, scale=scale)
    expected = in_floats(layers)(boards)
    np.testing.assert_allclose(coach.Network.from_layers(layers)(boards), expected, atol=1e-4)
    packed = coach.Network.from_layers(layers)._packed
    for name in cpu.AVAILABLE:
        found = PlainEngine(packed, name).evaluate_rows(boards)[:, :5]
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_compiled_layers_are_searched_as_their_function_is(states):
    layers = random_layers(196, 20)
    compiled, plain = coach.Network.from_layers(layers), in_floats(layers)
    hyper = bg.GameState(bg.Position.start(bg.HYPERGAMMON), dice=(3, 1), variant=bg.HYPERGAMMON)
    one, other = (
        coach.Coach(1, evaluator=f).label([*states[:9], hyper]) for f in (compiled, plain)
    )
    np.testing.assert_allclose(one.equities, other.equities, atol=0.002)


def test_a_users_network_saves_loads_and_pickles(tmp_path, boards):
    network = coach.Network.from_layers(random_layers(256, 50, 10))
    network.save(tmp_path / "mine")
    for copy in coach.Network.load(tmp_path / "mine"), pickle.loads(pickle.dumps(network)):
        np.testing.assert_array_equal(copy(boards), network(boards))


@pytest.mark.parametrize(
    ("layers", "cause"),
    [
        ([], "1 to 7 layers"),
        (random_layers(196, *[4] * 7), "1 to 7 layers"),
        (random_layers(198, 4), "198 inputs, not 196 or 256"),
        (random_layers(196, 1025), "1025 units"),
        (random_layers(196, 4)[:1], "4 outputs"),
        (random_layers(196, 4)[:1] + random_layers(196, 6)[1:], "layer 1 has 6 inputs, not 4"),
        ([(weights.T, bias) for weights, bias in random_layers(196, 4)], r"need `\.T`"),
        (random_layers(196, 4, scale=np.nan), "finite"),
        (random_layers(196, 4, scale=1e37), "overflow"),
        ([np.zeros((196, 5))], "not a pair"),
        ([("weights", "bias")], "not a pair"),
    ],
)
def test_layers_that_cannot_be_run_are_refused_with_the_cause(layers, cause):
    with pytest.raises(bg.FormatError, match=cause):
        coach.Network.from_layers(layers)


def test_a_function_gets_a_few_large_calls_and_no_row_twice(states):
    for state in states[:12]:
        counted = Counted()
        coach.Coach(2, evaluator=counted).rank(state)
        rows = [row.tobytes() for call in counted.calls for row in call]
        assert len(counted.calls) <= 8
        assert len(set(rows)) == len(rows)


def test_a_forced_play_is_not_evaluated(states):
    forced = bg.GameState(bg.Position.from_points({24: 1}, {6: 15}), dice=(6, 4))
    counted = Counted()
    bot = coach.Coach(1, evaluator=counted)
    assert (bot.choose(forced), counted.calls) == (forced.legal_plays()[0], [])
    mixed = [forced, states[1], forced, states[2]]
    assert bot.choose_many(mixed) == [bot.rank(state)[0].play for state in mixed]


def test_a_function_that_learns_is_asked_afresh():
    answer = np.zeros(5)
    own = coach.Coach(0, evaluator=lambda rows: np.tile(answer, (len(rows), 1)))
    assert own.value(bg.GameState(START)).probabilities.win == 0
    answer[0] = 1
    assert own.value(bg.GameState(START)).probabilities.win == 1


def test_short_bear_offs_are_exact_with_any_evaluator():
    state = bg.GameState(bg.Position.from_points({1: 6}, {1: 6}))
    own = coach.Coach(0, evaluator=lambda rows: np.zeros((len(rows), 5)))
    assert own.cube(state) == coach.Coach(0).cube(state)


def test_a_duel_with_the_cube_asks_a_function_about_many_games_at_once():
    counted = Counted()
    bots.duel(coach.Coach(0, evaluator=counted), bots.RandomBot(), games=200)
    assert max(map(len, counted.calls)) > 1000


@pytest.mark.parametrize("plies", [0, 1])
def test_batches_of_decisions_are_answered_as_single_ones(states, plies):
    bot = coach.Coach(plies, evaluator=Counted())
    assert bot.choose_many(states) == [bot.rank(state)[0].play for state in states]
    before = [bg.GameState(state.position, variant=state.variant) for state in states]
    assert bot.doubles_many(before) == [s.can_double and bot.cube(s).should_double for s in before]
    offers = [state.after(bg.Action.DOUBLE) for state in before if state.can_double]
    assert bot.takes_many(offers) == [bot.cube(state).should_take for state in offers]
    assert bot.choose_many([]) == []


def test_labels_hold_every_play_at_the_full_depth_and_the_cube(states):
    over, before = bg.GameState(bg.Position.from_points({6: 1}, {})), bg.GameState(START)
    asked, judge = [over, *states[:9], before], coach.Coach(1)
    labels = judge.label(iter(asked))
    assert np.diff(labels.offsets)[[0, -1]].tolist() == [0, 0]
    for state, first in zip(asked[1:-1], labels.offsets[1:], strict=False):
        for index, play in enumerate(state.legal_plays(), first):
            assert bg.Position(labels.after[index]) == play.after
            if not play.after.is_over:
                theirs = judge.value(state.after(play))
                assert labels.equities[index] == pytest.approx(-theirs.equity, abs=2e-4)
                assert labels.probabilities[index, 3] == pytest.approx(theirs.probabilities[1])
    advice = judge.cube(before)
    assert labels.cube[-1] == pytest.approx([advice.no_double, advice.double_take, 1])
    assert np.isnan(labels.cube[:-1]).all()
    assert judge.label([]).offsets.tolist() == [0]
    with pytest.raises(TypeError, match="GameState"):
        judge.label([START])


def test_one_state_in_place_of_a_list_is_refused_by_name():
    with pytest.raises(TypeError, match="list of states"):
        coach.Coach(0).label(bg.GameState(START))


@pytest.mark.parametrize("given", [bg.GameState(START), [bg.GameState(START)], (bg.Game(),)])
def test_a_state_in_place_of_a_board_is_refused_by_name(given):
    with pytest.raises(TypeError, match=r"\.position"):
        coach.Coach(0).evaluate(given)


def test_labels_are_the_same_on_an_executor(states):
    with ThreadPoolExecutor(2) as pool:
        together = coach.Coach(0).label(states * 30, executor=pool)
    np.testing.assert_array_equal(
        together.equities, np.tile(coach.Coach(0).label(states).equities, 30)
    )


def sigmoid(values):
    return (1 + np.tanh(values / 2)) / 2


ACTIVATIONS = {"relu": lambda values: values.clip(0), "sigmoid": sigmoid, "tanh": np.tanh}


def with_outputs(count, layers):
    weights, bias = layers[-1]
    return [*layers[:-1], (np.resize(weights, (len(weights), count)), np.resize(bias, count))]


def last_sums(layers, activation, values):
    for weights, bias in layers[:-1]:
        values = ACTIVATIONS[activation](values @ weights + bias)
    return values @ layers[-1][0] + layers[-1][1]


@pytest.mark.parametrize("scale", [1, 300])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_each_activation_gives_the_float_answer_on_each_instruction_set(activation, scale, boards):
    layers = random_layers(196, 80, 9)
    layers[0] = layers[0][0] * scale, layers[0][1]
    layers[1] = layers[1][0] / (scale if activation == "relu" else 1), layers[1][1]
    expected = sigmoid(last_sums(layers, activation, batch.encode(boards)))
    packed = coach.Network.from_layers(layers, activation)._packed
    for name in cpu.AVAILABLE:
        found = PlainEngine(packed, name).evaluate_rows(boards)[:, :5]
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("widths", [(196,), (256, 40)])
def test_one_or_six_outputs_become_the_five_probabilities(widths, boards, tmp_path):
    def run(count, outputs):
        layers = with_outputs(count, random_layers(*widths))
        coach.Network.from_layers(layers, "tanh", outputs).save(tmp_path / "mine")
        inputs = batch.encode(boards) if widths[0] == 196 else coach.inputs(boards)
        return coach.Network.load(tmp_path / "mine")(boards), last_sums(layers, "tanh", inputs)

    found, sums = run(1, "win")
    np.testing.assert_allclose(found, np.pad(sigmoid(sums), ((0, 0), (0, 4))), atol=1e-5)
    found, sums = run(1, "points")
    assert np.abs(sums).max() > 2
    np.testing.assert_allclose(batch.equities(found), sums[:, 0].clip(-3, 3), atol=1e-4)
    found, sums = run(6, "six")
    np.testing.assert_allclose(
        exclusive(found), np.exp(sums) / np.c_[np.exp(sums).sum(1)], atol=1e-5
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"activation": "gelu"}, "'relu', 'sigmoid', 'tanh'"),
        ({"outputs": 1}, "'five', 'win', 'points', 'six'"),
        ({"outputs": "six"}, "pass outputs='five'"),
    ],
)
def test_an_unknown_or_wrong_kind_of_layer_is_refused(options, cause):
    with pytest.raises(bg.FormatError, match=cause):
        coach.Network.from_layers(random_layers(196, 4), **options)


@pytest.mark.parametrize("shape", [(40,), (40, 1)])
@pytest.mark.parametrize(("bias", "number"), [(None, 0), (0.5, 0.5), ([0.5], 0.5)])
def test_a_unit_may_be_a_vector_and_a_bias_one_number_or_none(shape, bias, number, boards):
    (hidden, _), (last, _) = random_layers(196, 40)
    layers = [(hidden, None), (last[:, 0].reshape(shape), bias)]
    found = coach.Network.from_layers(layers, "tanh", "win")(boards)[:, 0]
    expected = sigmoid(np.tanh(batch.encode(boards) @ hidden) @ last[:, 0] + number)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("shape", "biases", "hints"),
    [((5, 196), 5, [".T"]), ((198, 5), 5, ["TD-Gammon"]), ((196, 5), 4, []), ((197, 5), 5, [])],
)
def test_a_refused_layer_gets_only_the_hint_that_fits(shape, biases, hints):
    with pytest.raises(bg.FormatError) as refusal:
        coach.Network.from_layers([(np.zeros(shape), np.zeros(biases))])
    assert [hint for hint in (".T", "TD-Gammon") if hint in str(refusal.value)] == hints


def test_a_coach_corrects_chances_that_contradict_each_other():
    own = coach.Coach(0, evaluator=lambda rows: np.tile([0.2, 0.5, 0.6, 0.9, 0.95], (len(rows), 1)))
    assert own.evaluate([START])[0] == pytest.approx([0.2, 0.2, 0.2, 0.8, 0.8])


@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
def test_a_function_may_give_only_the_chance_to_win(states, shape):
    def wins(rows):
        return coach.evaluate(rows)[:, 0].reshape(shape)

    def no_gammons(rows):
        return coach.evaluate(rows) * [1, 0, 0, 0, 0]

    short, long = (coach.Coach(1, evaluator=each).rank(states[1]) for each in (wins, no_gammons))
    assert short == long
    assert bots.GreedyBot(wins).choose(states[1]) == bots.GreedyBot(no_gammons).choose(states[1])


@pytest.mark.parametrize("plies", [0, 1])
@pytest.mark.parametrize(
    "evaluator",
    [
        lambda rows: coach.evaluate(rows)[:, 0],
        coach.Network.from_layers([(8 * (np.eye(196)[97] - np.eye(196)[195]), 0)], outputs="win"),
    ],
)
def test_a_coach_that_knows_only_wins_comes_home_to_save_a_gammon(evaluator, plies):
    position = bg.Position.from_points({12: 1, 6: 5, 5: 5, 1: 4}, {1: 3})
    state = bg.GameState(position, dice=(4, 2), variant=bg.Variant(cube=False))
    assert str(coach.Coach(plies, evaluator=evaluator).choose(state)) == "12/6"


@pytest.mark.parametrize("outside", [{7: 3}, {12: 1, 9: 2}, {16: 3}, {22: 2, 20: 1}])
@pytest.mark.parametrize("left", [2, 5, 8, 15])
def test_the_gammons_that_are_added_to_a_race_are_near_the_bundled_networks(outside, left):
    position = bg.Position.from_points({6: 4, 5: 4, 2: 4} | outside, {2: left})
    rows, own = [position, position.flip()], lambda rows: coach.evaluate(rows)[:, 0]
    found = coach.Coach(0, evaluator=own).evaluate(rows)
    np.testing.assert_allclose(found, coach.evaluate(rows), atol=0.25)


@pytest.fixture(scope="module")
def cfunc():
    return pytest.importorskip("numba").cfunc("void(CPointer(int8), CPointer(float32))")


@pytest.fixture(scope="module")
def counts(cfunc):
    @cfunc
    def counts(row, inputs):
        for cell in range(27):
            if row[cell]:
                inputs[cell] = row[cell] / 4

    return counts


@pytest.mark.parametrize("widths", [(27,), (27, 30)])
def test_inputs_of_a_users_own_are_compiled_saved_and_pickled(counts, widths, boards, tmp_path):
    layers = random_layers(*widths)
    network = coach.Network.from_layers(layers, inputs=counts)
    network.save(tmp_path / "mine")
    loaded = coach.Network.load(tmp_path / "mine", inputs=counts.ctypes)
    expected = sigmoid(last_sums(layers, "relu", boards[:, :27] / 4))
    for copy in network, loaded, pickle.loads(pickle.dumps(network)):
        np.testing.assert_allclose(copy(boards), expected, atol=1e-5)


def test_inputs_that_do_not_fit_the_network_are_refused(cfunc, counts, tmp_path):
    @cfunc
    def other(row, inputs):
        inputs[0] = np.nan if row[1] == 15 else row[6]

    with pytest.raises(bg.FormatError, match="writes 27 inputs, but layer 0 has 20"):
        coach.Network.from_layers(random_layers(20), inputs=counts)
    with pytest.raises(TypeError, match="compiled function"):
        coach.Network.from_layers(random_layers(27), inputs=lambda row, inputs: None)
    coach.Network.from_layers(random_layers(27), inputs=counts).save(tmp_path / "mine")
    for inputs, cause in (None, "inputs of its own"), (other, "other inputs"):
        with pytest.raises(bg.FormatError, match=cause):
            coach.Network.load(tmp_path / "mine", inputs=inputs)
    with pytest.raises(bg.BackgammonError, match="NaN"):
        coach.Network.from_layers(random_layers(27, 3), inputs=other)(
            [bg.Position.from_points({1: 15}, {6: 15})]
        )


IN_CTYPES = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_int8), ctypes.POINTER(ctypes.c_float))


@pytest.mark.parametrize("kind", ["numba", "ctypes"])
def test_an_exception_in_the_inputs_is_an_error_in_its_own_thread(cfunc, kind):
    @(cfunc if kind == "numba" else IN_CTYPES)
    def fails(row, inputs):
        inputs[0] = 1
        if row[1] == 15 or row[24] == -15:
            raise ValueError("a full point")

    def cause(position):
        try:
            network([position] * 200)
        except bg.BackgammonError as error:
            return type(error.__cause__)

    hook, full = sys.unraisablehook, bg.Position.from_points({1: 15}, {13: 15})
    network = coach.Network.from_layers(random_layers(1), inputs=fails)
    with ThreadPoolExecutor(2) as pool:
        assert [*pool.map(cause, [full, START] * 4)] == [ValueError, None] * 4
    with pytest.raises(bg.BackgammonError, match="a full point"):
        coach.Coach(1, evaluator=network).value(bg.GameState(full.flip()))
    assert sys.unraisablehook is hook


def test_inputs_that_always_raise_are_refused_at_once():
    with pytest.raises(bg.BackgammonError, match="ZeroDivisionError"):
        coach.Network.from_layers(random_layers(1), inputs=IN_CTYPES(lambda row, inputs: 1 / 0))


def test_td_gammons_inputs_fold_as_the_manual_says(boards):
    page = (Path(__file__).parents[2] / "docs" / "own-network.md").read_text("utf-8")
    examples = doctest.DocTestParser().get_examples(page)
    names = {"np": np}
    exec(next(each.source for each in examples if "def fold" in each.source), names)

    def side(points, bar, off):
        units = [points >= 1, points >= 2, points >= 3, (points - 3).clip(0) / 2]
        return np.c_[np.stack(units, axis=2).reshape(-1, 96), bar / 2, off / 15]

    white = side(boards[:, 1:25], boards[:, 25], boards[:, 26])
    black = side(-boards[:, 1:25], -boards[:, 0], -boards[:, 27])
    inputs = np.c_[white, black, np.tile([1, 0], (len(boards), 1))]
    hidden, last = with_outputs(1, random_layers(198, 80))
    network = coach.Network.from_layers([names["fold"](*hidden), last], "sigmoid", "win")
    expected = sigmoid(last_sums([hidden, last], "sigmoid", inputs))
    np.testing.assert_allclose(network(boards)[:, :1], expected, atol=1e-5)


def large_network(kind):
    if kind == "plain":
        return coach.Network.from_layers(random_layers(196, *[1024] * 4))
    rng, shapes = np.random.default_rng(0), [(257, 1024), *[(1025, 1024)] * 3, (1025, 10)]
    layers = [rng.normal(0, 0.03, shape).astype(np.float32) for shape in shapes]
    stages = {f"{stage}_{n}": w for stage in ("contact", "race") for n, w in enumerate(layers)}
    return coach.Network(weights_file.dumps(stages))


def signalled(handler, call, returned):
    """No Python runs between the signal and the call, so only compiled code can see it first."""
    before = signal.signal(signal.SIGINT, handler)
    try:
        returned.extend(map(operator.call, [_thread.interrupt_main, call]))
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("kind", ["plain", "staged"])
def test_a_search_on_a_worker_ends_once_its_caller_has_given_up(kind):
    tree = Search.of(engine_for(large_network(kind)), CUBELESS, None, STRONGEST.pruning).tree
    rows = START.legal_plays((2, 1)).array
    begun, abandoned, ended = threading.Event(), threading.Event(), []

    def work(searches):
        if not searches:
            begun.wait()
            raise ZeroDivisionError
        begun.set()
        abandoned.wait()
        ended.append(tree.values(rows, 1, 0))

    with ThreadPoolExecutor(2) as pool:
        with pytest.raises(ZeroDivisionError):
            list(run_chunks(work, [False, True], executor=pool, total=2, unit="", progress=False))
        time.sleep(0.2)  # A worker looks at most ten times a second.
        abandoned.set()
    assert not ended


@pytest.mark.usefixtures("_ctrl_c_is_heard")
@pytest.mark.parametrize("kind", ["plain", "staged"])
def test_a_large_network_answers_ctrl_c_after_few_rows(kind):
    network = large_network(kind)
    rows = batch.all_rolls(START.legal_plays((2, 1)).array[:3])[0]
    tree = Search.of(engine_for(network), CUBELESS, None, STRONGEST.pruning).tree
    direct = partial(network._engines()[0].evaluate_rows, rows)
    for call in direct, partial(tree.values, rows, 0, 0), partial(tree.values, rows[:5], 1, 0):
        returned = []
        with pytest.raises(KeyboardInterrupt):
            signalled(signal.default_int_handler, call, returned)
        assert len(returned) == 1

    # The cache is still right, even if the handler of a signal uses it.
    others, returned = batch.flip(rows), []
    cached = engine_for(network).evaluate_rows
    signalled(lambda *_: cached(rows), partial(tree.values, others, 0, 0), returned)
    assert np.allclose(returned[1][:, 1], network(others)[:, 0])
