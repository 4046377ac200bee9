import collections
import dataclasses
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import backgammon as bg
from backgammon import bots, coach
from backgammon.bots._traits import Traits
from sparring import FailsOnSixes, Gambler, Racer, Saver, arbitrary

SHORT = bg.Variant(start=bg.Position.from_points(*[{9: 2, 6: 2, 5: 2}] * 2, checkers=6))
SURE_DOUBLE = bg.GameState(bg.Position.from_points({5: 1, 2: 1}, {1: 1}, checkers=15))


class Counted:
    def __init__(self):
        self.sizes = []

    def __call__(self, rows):
        self.sizes.append(len(rows))
        return arbitrary(rows)


class OneByOne(bots.GreedyBot):
    def reset(self, seed):
        pass


class Bold(bots.GreedyBot):
    keeps = "nothing"

    def doubles(self, state):
        return state.position.pips[0] < state.position.pips[1]


@pytest.mark.parametrize("match_length", [None, 3])
@pytest.mark.parametrize("opponent", [bots.RandomBot(), Bold(arbitrary)], ids=repr)
def test_games_side_by_side_are_the_same_as_one_by_one(opponent, match_length):
    networks = Counted(), Counted()
    together, alone = (
        bots.duel(
            kind(network), opponent, games=40, variant=SHORT, match_length=match_length, record=True
        )
        for kind, network in zip((bots.GreedyBot, OneByOne), networks, strict=True)
    )
    assert dataclasses.replace(together, names=alone.names) == alone
    last_games = [[getattr(r, "game", r).history for r in d.records] for d in (together, alone)]
    assert last_games[0] == last_games[1]
    assert sum(networks[0].sizes) == sum(networks[1].sizes)
    assert len(networks[0].sizes) * 10 < len(networks[1].sizes)


@pytest.mark.parametrize("level", ["beginner", "expert"])
def test_a_coach_plays_the_same_games_side_by_side(level):
    opponent = coach.Coach.at_level(level)
    together, alone = (
        bots.duel(kind(arbitrary), opponent, games=4, record=True).records
        for kind in (bots.GreedyBot, OneByOne)
    )
    assert [game.history for game in together] == [game.history for game in alone]


@pytest.mark.parametrize("match_length", [None, 3])
@pytest.mark.parametrize("opponent", [bots.RandomBot, Gambler, lambda: Bold(arbitrary)])
def test_act_plays_the_games_of_a_duel(opponent, match_length):
    def noting(bot):
        bot.reset = lambda seed: (seeds.append(seed), type(bot).reset(bot, seed))
        bot.keeps = "game"
        return bot

    seeds, options = [], {"games": 6, "variant": SHORT, "match_length": match_length}
    records = bots.duel(Bold(arbitrary), opponent(), record=True, **options).records
    bots.duel(Bold(arbitrary), noting(opponent()), **options)
    games = [game for record in records for game in getattr(record, "games", [record])]
    for played, seed in zip(games, seeds, strict=True):
        players = {"first bot": Bold(arbitrary), "second bot": opponent()}
        players["second bot"].reset(seed)
        start = next(played.replay())[0]
        game = bg.Game.from_state(start, dice=bg.ScriptedDice(played.dice_thrown))
        while not game.is_over:
            players[played.players[game.to_act]].act(game)
        assert game.history == played.history


def test_the_benchmark_gets_the_same_answers_in_batches_as_one_by_one():
    networks = Counted(), Counted()
    together, alone = map(bots.benchmark, (bots.GreedyBot(networks[0]), OneByOne(networks[1])))
    assert dataclasses.replace(together, name=alone.name) == alone
    assert len(networks[0].sizes) * 100 < len(networks[1].sizes)


class Batched(Racer):
    """Doubles when ahead, and takes unless far behind. It notes the size of each call."""

    def __init__(self):
        self.sizes = collections.defaultdict(list)

    def _note(self, method, states):
        self.sizes[method].append(len(states))
        return np.array([np.subtract(*state.position.pips) for state in states])

    def choose_many(self, states):
        self._note("choose", states)
        return super().choose_many(states)

    def doubles_many(self, states):
        return self._note("doubles", states) < 0

    def takes_many(self, states):
        return self._note("takes", states) > -9


def test_plays_doubles_and_takes_are_all_asked_in_batches():
    together, alone = Batched(), Batched()
    alone.keeps = "game"
    results = [bots.duel(bot, bot, games=200, variant=SHORT) for bot in (together, alone)]
    assert results[0] == results[1]
    for method in "choose", "doubles", "takes":
        assert max(together.sizes[method]) > 20 > max(alone.sizes[method]) == 1


def test_a_batch_with_too_few_answers_is_refused():
    class Short(Racer):
        def choose_many(self, states):
            return [self.choose(states[0])]

    with pytest.raises(bots.BotError, match=r"1 answers for \d+ states in choose_many"):
        bots.duel(Short(), bots.RandomBot(), games=10)


@pytest.mark.parametrize("at_once", [1, 4])
@pytest.mark.parametrize("answer", [lambda: None, lambda: 1 / 0])
def test_a_fault_in_a_batch_method_names_that_method(at_once, answer):
    class Wrong(Racer):
        games_at_once = at_once

        def choose_many(self, states):
            return [answer() for _ in states]

    with pytest.raises(bots.BotError, match=r"choose_many\(\)"):
        bots.duel(Wrong(), bots.RandomBot(), games=4)


class Blank(Racer):
    def __init__(self, argument):
        pass


class Memory:
    def reset(self, seed):
        pass


@pytest.mark.parametrize(
    ("bases", "fields", "declared"),
    [
        ((Blank,), {}, ("game", 1, False)),
        ((Blank,), {"keeps": "nothing"}, ("nothing", 1, False)),
        ((Blank,), {"choose_many": print}, ("nothing", 512, False)),
        ((Blank,), {"choose_many": print, "keeps": "game"}, ("game", 1, False)),
        ((Blank,), {"doubles_many": print}, ("game", 1, True)),
        ((Blank,), {"doubles": print, "ever_doubles": False}, ("game", 1, False)),
        ((bots.GreedyBot,), {"doubles": print}, ("game", 1, True)),
        ((bots.RandomBot,), {"choose_many": print}, ("game", 1, False)),
        ((Blank,), {"reset": Memory.reset}, ("game", 1, False)),
        ((Blank,), {"reset": Memory.reset, "keeps": "seed"}, ("seed", 1, False)),
        ((Memory, bots.GreedyBot), {}, ("game", 1, False)),
        ((Bold,), {"games_at_once": 8}, ("nothing", 8, True)),
        ((coach.Coach,), {}, ("nothing", 2048, True)),
        ((coach.Coach,), {"choose": print}, ("game", 1, True)),
        ((Blank,), {"keeps": property(lambda bot: "seed")}, ("seed", 1, False)),
        ((bots.RandomBot,), {}, ("seed", 1, False)),
        ((bots.RandomBot,), {"takes": Bold.doubles}, ("game", 1, False)),
    ],
)
def test_a_class_that_declares_nothing_gets_what_is_safe(bases, fields, declared):
    bot = type("Own", bases, fields)(arbitrary if issubclass(bases[-1], bots.GreedyBot) else 0)
    traits = Traits(bot)
    assert (traits.keeps, traits.games_at_once, traits.ever_doubles) == declared
    assert bot.keeps == declared[0]


def test_what_a_bot_has_not_declared_reads_as_it_is_run():
    found = [(b.keeps, b.games_at_once, b.ever_doubles) for b in (Racer(), Bold(arbitrary))]
    assert found == [("game", 1, False), ("nothing", 512, True)]


@pytest.mark.parametrize("make", [lambda: coach.Coach(0), lambda: coach.Coach.at_level("club")])
def test_a_method_that_is_set_on_a_bot_is_the_one_that_is_asked(make):
    bot = make()
    assert max(bots.duel(bot, bots.RandomBot(), games=4).points) in (2, 4, 6)
    bot.doubles = lambda state: False
    games = bots.duel(bot, bots.RandomBot(), games=4, record=True).records
    assert {game.cube.value for game in games} == {1}
    assert bot.act(bg.Game.from_state(SURE_DOUBLE)) is bg.Action.ROLL


@pytest.mark.parametrize(("name", "value"), [("keeps", "all"), ("games_at_once", 0)])
def test_a_wrong_declaration_is_refused(name, value):
    with pytest.raises(bg.BackgammonError, match=name):
        bots.duel(type("Own", (Racer,), {name: value})(), Racer())


def test_whatever_ran_a_bot_closes_it_and_its_copies():
    class Holder(FailsOnSixes):
        def close(self):
            closed.append(self)

    closed, bot = [], Holder()
    for run in bots.benchmark, lambda bot, **options: bots.duel(bot, Racer(), **options):
        with pytest.raises(bots.BotError):
            run(bot)
        assert closed == [bot]
        with ThreadPoolExecutor(1) as pool, pytest.raises(bots.BotError):
            run(bot, executor=pool)
        assert closed.count(bot) == 2 < len(closed)
        closed.clear()


@pytest.mark.parametrize("has_store", [False, True])
def test_with_a_time_limit_the_copy_that_played_is_closed_last(tmp_path, has_store):
    store, path = tmp_path / "store" if has_store else None, tmp_path / "saved"
    bots.duel(Saver(path), Racer(), games=4, move_seconds=60, store=store)
    assert path.read_text().split()[-1] == "4"


def test_on_an_executor_only_copies_that_played_are_closed(tmp_path):
    bot = Saver(path := tmp_path / "saved")
    with ThreadPoolExecutor(1) as pool:
        bots.league({"a": bot, "b": Racer(), "c": Racer()}, games=4, executor=pool)
        assert sum(map(int, path.read_text().split())) == 8
        bots.benchmark(bot, executor=pool)
    assert "0" not in path.read_text().split()


@pytest.mark.parametrize("is_in_a_part", [False, True])
def test_a_bot_that_leaves_something_out_of_its_copies_is_still_closed(tmp_path, is_in_a_part):
    class Connection:
        if is_in_a_part:

            def __reduce__(self):
                return object, ()

    class Owner(Saver):
        if not is_in_a_part:

            def __getstate__(self):
                return vars(self) | {"connection": None}

        def close(self):
            if isinstance(self.connection, Connection):
                self.connection = None

    bot = Owner(tmp_path / "saved")
    bot.connection = Connection()
    with ThreadPoolExecutor(1) as pool:
        bots.duel(bot, Racer(), games=2, executor=pool)
    assert bot.connection is None


def test_a_network_gets_thousands_of_rows_in_a_call():
    network = Counted()
    bots.duel(bots.GreedyBot(network), bots.RandomBot(), games=1200, variant=SHORT)
    assert np.mean(network.sizes) > 1000


def test_a_bot_that_remembers_its_game_gets_one_game_at_a_time():
    together, alone = (
        bots.duel(kind(arbitrary), Gambler(), games=60, variant=SHORT).points
        for kind in (bots.GreedyBot, OneByOne)
    )
    assert together == alone


@pytest.mark.parametrize(("base", "argument"), [(bots.GreedyBot, arbitrary), (coach.Coach, 0)])
def test_a_subclass_that_decides_for_itself_is_asked(base, argument):
    decisions = {"choose": Racer.choose, "doubles": Bold.doubles, "takes": Bold.doubles}
    own, plain = type("Own", (base,), decisions)(argument), type("Plain", (Racer,), decisions)()
    assert bots.duel(own, Bold(arbitrary), games=10).points == (
        bots.duel(plain, Bold(arbitrary), games=10).points
    )


@pytest.mark.parametrize("at_once", [1, 512])
def test_an_exception_is_reported_once_and_the_bot_is_not_asked_again(at_once):
    def fussy(rows):
        failed.append((rows[:, bg.BAR] == 3).any())
        return arbitrary(rows) * (np.nan if failed[-1] else 1)

    bot, failed = bots.GreedyBot(fussy), []
    bot.games_at_once = at_once
    with pytest.raises(bots.BotError, match=r"GreedyBot\(fussy\), the first bot.*NaN") as caught:
        bots.duel(bot, bots.RandomBot(), games=20)
    assert failed.index(True) == len(failed) - 1
    if at_once == 1:
        with pytest.raises(bg.BackgammonError, match="NaN"):
            bot.choose(caught.value.state)


def test_a_bot_with_only_batch_methods_for_the_cube_answers_single_questions_by_them():
    class Bold(bots.RandomBot):
        def doubles_many(self, states):
            return [True] * len(states)

        def takes_many(self, states):
            return [False] * len(states)

    class Loops(bots.RandomBot):
        def takes_many(self, states):
            return [self.takes(state) for state in states]

    state = bg.GameState(bg.Position.start())
    assert (Bold().doubles(state), Bold().takes(state), Loops().takes(state)) == (True, False, True)


def test_a_fault_names_rules_that_only_lack_the_cube():
    class Silent(bots.Bot):
        def choose(self, state):
            return None

    rules = dataclasses.replace(bg.BACKGAMMON, cube=False)
    with pytest.raises(bots.BotError, match="backgammon without the cube"):
        bots.duel(Silent(), bots.RandomBot(), games=2, variant=rules)
