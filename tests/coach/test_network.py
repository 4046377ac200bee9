import contextlib
import io
import json
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path

import numpy as np
import pytest

import backgammon as bg
from backgammon import batch, bots, coach
from backgammon._analysis.probabilities import exclusive
from backgammon._engine.network import weights as file
from backgammon._engine.network.compiled import BUILDS, StagedEngine, backgame_shares
from backgammon._native import cpu

WEIGHTS = resources.files("backgammon._engine.network") / "weights.npz"


@pytest.fixture(scope="module")
def weights():
    with WEIGHTS.open("rb") as file:
        return dict(np.load(file))


@pytest.fixture(scope="module")
def played(data):
    return np.load(data / "games.npz")["boards"]


@pytest.fixture(scope="module")
def boards(data, played):
    """Real positions and odd ones."""
    rows = np.concatenate([played, np.load(data / "scattered.npz")["boards"]])
    return rows[np.abs(rows).sum(axis=1) == 30]


def rearmost(rows):
    points = np.arange(26)
    return ((rows[:, :26] > 0) * points).max(axis=1), ((rows[:, 25::-1] < 0) * points).max(axis=1)


def test_probabilities_are_consistent(boards):
    chances = coach.evaluate(boards)
    win, gammon, backgammon, lose_gammon, lose_backgammon = chances.T
    assert chances.dtype == np.float32
    assert ((backgammon >= 0) & (backgammon <= gammon) & (gammon <= win) & (win <= 1)).all()
    assert ((lose_backgammon >= 0) & (lose_backgammon <= lose_gammon)).all()
    assert (lose_gammon <= 1 - win).all()


def test_impossible_gammons_are_exactly_zero(boards):
    chances = coach.evaluate(boards)
    mover, opponent = rearmost(boards)
    race = mover + opponent < 25
    for impossible, columns in (
        (boards[:, 27] != 0, [1, 2]),
        (boards[:, 26] != 0, [3, 4]),
        (race & (opponent <= 18), [2]),
        (race & (mover <= 18), [4]),
    ):
        assert impossible.sum() > 1000
        assert not chances[impossible][:, columns].any()


@pytest.mark.parametrize(
    ("loser", "points"), [({6: 14}, 1), ({18: 15}, 2), ({19: 1, 6: 14}, 3), ({25: 1, 6: 14}, 3)]
)
def test_finished_games_are_exact(loser, points):
    lost = bg.Position.from_points(loser, {})
    gammon, backgammon = points > 1, points > 2
    expected = [[0, 0, 0, gammon, backgammon], [1, gammon, backgammon, 0, 0]]
    assert coach.evaluate([lost, lost.flip()]).tolist() == expected


@pytest.mark.parametrize("distance", range(1, 21))
def test_the_shots_input_counts_shots_on_an_open_board(distance):
    position = bg.Position.from_points({24: 1}, {1 + distance: 1})
    shots = file.inputs_of(np.array([position]))[0, 206] * 18
    assert shots == pytest.approx(bg.features.shots(position, 24 - distance), abs=0.02)


def test_0_ply_plays_lose_at_most_5_thousandths(data):
    bot = bots.GreedyBot(coach.evaluate)
    losses = []
    for line in (data / "decisions.jsonl").read_text().splitlines():
        decision = json.loads(line)
        state = bg.GameState(bg.Position.from_id(decision["position"]), dice=decision["dice"])
        losses.append(decision["loss"][bot.choose(state).after.id])
    assert np.mean(losses) <= 0.005


def test_threads_share_the_network(played):
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(coach.evaluate, np.array_split(played, 8)))
    np.testing.assert_array_equal(np.concatenate(parts), coach.evaluate(played))


def test_boards_are_checked_like_any_batch(played):
    assert coach.evaluate([]).shape == (0, 5)
    wide = played[:9].astype(np.int64)[::-1]
    np.testing.assert_array_equal(coach.evaluate(wide), coach.evaluate(played[:9])[::-1])
    wide[3, 5] = 256
    with pytest.raises(bg.InvalidPositionError, match="row 3"):
        coach.evaluate(wide)
    with pytest.raises(bg.InvalidPositionError, match="shape"):
        coach.evaluate(played[0])


def test_fewer_checkers_than_it_was_trained_on_are_refused():
    rows = [bg.Position.start(), bg.Position.start(bg.HYPERGAMMON)]
    assert not batch.outcomes(rows).any()
    with pytest.raises(bg.InvalidPositionError, match="row 1 of boards, with 3 against 3"):
        coach.evaluate(rows)


def test_the_weights_are_small():
    assert len(WEIGHTS.read_bytes()) < 5_000_000


def random_weights(widths, seed=0):
    rng, layers = np.random.default_rng(seed), {}
    for stage in file.STAGES:
        for n, shape in enumerate(zip([256, *widths], [*widths, 10], strict=True)):
            layers[f"{stage}_{n}"] = rng.normal(0, 0.1, (shape[0] + 1, shape[1]))
    return file.loads(file.dumps(layers))


def logits(weights, stage, rows):
    *hidden, last = file.layers_of(weights, stage)
    values = coach.inputs(rows)
    for layer in hidden:
        values = np.clip(values @ layer[:-1] + layer[-1], 0, 32)
    return values @ last[:-1] + last[-1]


@pytest.mark.parametrize("widths", [None, [64], [1024, 128, 64, 192]])
def test_each_instruction_set_computes_the_network_of_the_file(widths, weights, boards):
    weights = weights if widths is None else random_weights(widths)
    rows = boards[::23].copy()
    mover, opponent = rearmost(rows)
    gammons_possible = ~rows[:, 26:].any(axis=1) & (np.maximum(mover, opponent) > 6)
    engines = [StagedEngine(file.pack(weights), name) for name in {*cpu.AVAILABLE, *BUILDS}]
    contact = mover + opponent >= 25
    shares = backgame_shares(rows).clip(0, 1) * contact * ("backgame_0" in weights)
    for stage, members in (
        ("contact", contact),
        ("race", ~contact & (mover <= 18) & (opponent <= 18)),
    ):
        chosen, share = rows[members & gammons_possible], np.c_[shares[members & gammons_possible]]
        assert len(chosen) > 15
        found = logits(weights, stage, chosen)
        if share.any():
            assert {0, 1} < set(share.flat)
            found += share * (logits(weights, "backgame", chosen) - found)
        odds = np.exp(found[:, :6]) * ([1, 1, stage == "contact"] * 2)
        first, *others = (engine.evaluate_rows(chosen) for engine in engines)
        expected = odds / odds.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(exclusive(first[:, :5]), expected, atol=0.01)
        assert np.abs(exclusive(first[:, :5]) - expected).mean() < 3e-4
        for other in others:
            np.testing.assert_array_equal(other, first)


def test_an_answer_does_not_depend_on_the_questions_before_it(weights, boards):
    rows = boards[::11].copy()
    forwards, backwards = (
        StagedEngine(file.pack(weights)).evaluate_rows(order.copy()) for order in (rows, rows[::-1])
    )
    np.testing.assert_array_equal(forwards, backwards[::-1])


def test_the_roll_with_the_most_plays_fits():
    position = bg.Position.from_points(dict.fromkeys(range(10, 25), 1), {24: 1, 25: 1, 22: 13})
    assert len(position.legal_plays((1, 1))) > 700
    ours, own = coach.Coach(1), coach.Coach(1, evaluator=lambda rows: coach.evaluate(rows))
    wins = [each.value(bg.GameState(position)).probabilities.win for each in (ours, own)]
    assert wins[0] == pytest.approx(wins[1], abs=0.05)


def test_a_users_weights_get_the_compiled_search_and_pickle(tmp_path, played):
    (tmp_path / "mine.npz").write_bytes(WEIGHTS.read_bytes())
    network = pickle.loads(pickle.dumps(coach.Network.load(tmp_path / "mine.npz")))
    state = bg.GameState(bg.Position.start(), dice=(4, 3))
    assert coach.Coach(evaluator=network).rank(state) == coach.Coach().rank(state)
    np.testing.assert_array_equal(network(played[:50]), coach.evaluate(played[:50]))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": np.array(4)}, "'version' is 4"),
        ({"version": None}, "from_layers"),
        ({"inputs": np.array("0123456789abcdef")}, "'inputs' is '0123"),
        ({"race_widths": np.array([100, 10])}, "multiple of 64"),
        ({"race_widths": np.array([64, 10])}, r"race_0 must be .* \(257, 64\)"),
        ({"contact_1": None}, "contact_1"),
        ({"contact_sieve_1": np.full((129, 1), np.nan)}, "between -8 and 8"),
        ({"race_0": np.array([None])}, "not a weights file"),
    ],
)
def test_weights_that_do_not_fit_are_refused(weights, change, cause):
    content = io.BytesIO()
    np.savez(content, **{k: v for k, v in (weights | change).items() if v is not None})
    with pytest.raises(bg.FormatError, match=cause):
        coach.Network(content.getvalue())


def test_a_file_of_version_1_gives_what_it_gave_in_the_release_that_wrote_it():
    network = coach.Network.load(Path(__file__).parent / "files" / "network_v1.npz")
    race = bg.Position.from_points({8: 15}, {9: 15})
    wins = network([bg.Position.start(), bg.Position.start(bg.NACKGAMMON), race])[:, 0]
    assert wins == pytest.approx([0.428865, 0.403899, 0.438985], abs=1e-6)


@pytest.mark.parametrize("size", [0, 10, 5000, -30])
def test_a_cut_file_is_refused(size):
    with pytest.raises(bg.FormatError, match="damaged"):
        coach.Network(WEIGHTS.read_bytes()[:size])


def test_a_row_that_another_thread_spoils_is_refused_or_evaluated(played):
    rows, is_done = played[:4000].copy(), threading.Event()

    def spoil():
        while not is_done.wait(1e-4):
            rows[-1] = 100 if rows[-1, 0] <= 0 else played[0]

    with ThreadPoolExecutor(1) as pool:
        pool.submit(spoil)
        try:
            for _ in range(30):
                with contextlib.suppress(bg.InvalidPositionError):
                    assert np.isfinite(coach.evaluate(rows)).all()
        finally:
            is_done.set()


def test_a_file_of_version_2_gives_what_it_gave_in_the_release_that_wrote_it():
    network = coach.Network.load(Path(__file__).parent / "files" / "network_v2.npz")
    expected = [0.448188, 0.575295, 0.501639, 0.489145, 0.656228]
    assert network([bg.Position.start()])[0] == pytest.approx(expected, abs=2e-6)


def test_the_deepest_work_fits_a_thread_stack_of_128_kb():
    program = """
import threading
import backgammon as bg
from backgammon import coach

def work():
    state = bg.GameState(bg.Position.start(), dice=(6, 5))
    coach.Coach(3).rank(state)
    coach.Coach().rollout(state, "24/13", games=2, plies=1, truncate=2)
    coach.Coach().cube(bg.GameState(bg.Position.from_points({4: 3}, {3: 4}), match_length=9))
    print("done")

threading.stack_size(128 * 1024)
threading.Thread(target=work).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "done"
