import csv
import dataclasses
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import coach, events, formats
from backgammon.coach import CubeAction, Mark
from backgammon.formats import json as saves
from backgammon.formats import mat, sgf

WHITE, BLACK = bg.Player
# GNU Backgammon played this match with no cube, and its export does not say so.
NO_CUBE = Path(__file__).with_name("no_cube.mat")


@pytest.fixture(scope="module")
def match():
    """The coach at 0 plies against a player who moves at random."""

    class Careless(coach.Coach):
        rng = random.Random(0)

        def choose(self, state):
            return self.rng.choice(state.legal_plays())

    players = coach.Coach(0), Careless(0)
    match = bg.Match(11, players=("north", "south"))
    while not match.is_over:
        game = match.new_game(dice=bg.FairDice(f"game {len(match.games)}"))
        while not game.is_over:
            players[game.to_act].act(game)
    return match


@pytest.fixture(scope="module")
def review(match):
    return coach.Coach(0).review(match)


def last_roll(points, dice=(), **fields):
    state = bg.GameState(bg.Position.from_points(points, {1: 1}), **fields)
    return bg.Game.from_state(state, bg.ScriptedDice(dice))


def test_every_play_is_judged_in_order(match, review):
    played = [
        (number, event.player, event.play)
        for number, game in enumerate(match.games, 1)
        for event in game.history
        if isinstance(event, events.Played)
    ]
    plays = [d for d in review.decisions if d.cube is None]
    assert [(d.game, d.player, d.made) for d in plays] == played
    first_game = [d.move for d in plays if d.game == 1]
    assert first_game == list(range(1, len(first_game) + 1))
    for decision in plays:
        equities = {candidate.play: candidate.equity for candidate in decision.candidates}
        assert decision.loss == pytest.approx(
            max(equities.values()) - equities[decision.made], abs=2e-6
        )
        assert decision.counts == (len(decision.state.legal_plays()) > 1)
        assert decision.best in equities


def test_the_coach_finds_no_fault_in_its_own_play_and_much_in_random_play(review):
    north, south = review.totals
    assert (north.name, north.loss, north.error_rate) == ("north", 0, 0)
    assert south.error_rate == pytest.approx(1000 * south.loss / south.decisions)
    assert south.error_rate > 50
    assert south.doubtful + south.bad + south.very_bad == len(review.mistakes) > 5
    assert all(m.player is BLACK and m.loss >= 0.04 and m.best != m.made for m in review.mistakes)


def test_the_winning_chances_end_with_the_winner(match, review):
    last = review.decisions[-1]
    assert (last.player, last.win_chance, last.match_chance) == (match.winner, 1, pytest.approx(1))
    assert 0.4 < review.decisions[0].match_chance < 0.6


def test_each_game_carries_what_verifies_its_dice(match, review):
    assert [g.result for g in review.games] == [g.result for g in match.games]
    assert all(bg.verify_dice(g.commitment, g.seed, g.dice) for g in review.games)


def test_an_unfinished_games_seed_stays_secret():
    game = bg.Game(dice=bg.FairDice("not yet public"))
    game.roll()
    game.play(game.legal_plays()[0])
    review = coach.Coach(0).review(game)
    assert (review.games[0].commitment, review.games[0].seed) == (game.commitment, None)
    assert b"not yet public" not in pickle.dumps(review)


def test_a_review_is_a_frozen_value_whoever_computed_it(match, review):
    with ThreadPoolExecutor(2) as pool:
        again = coach.Coach(0).review(match, executor=pool)
    assert again == review == pickle.loads(pickle.dumps(review))
    assert hash(again) == hash(review)
    with pytest.raises(dataclasses.FrozenInstanceError):
        review.plies = 3


@pytest.fixture(scope="module")
def blunder():
    """A bad play, a good one, and a double that is much too early."""
    game = bg.Game(dice=bg.ScriptedDice([6, 6, 3, 1]), first=WHITE, players=("north", "south"))
    for play in ("8/2(3) 13/7", "8/5 6/5"):
        game.roll()
        game.play(play)
    game.double()
    return game


def test_the_play_made_is_searched_as_deeply_as_the_best(blunder):
    decision = coach.Coach(1).review(blunder).decisions[0]
    assert decision.candidates[-1].play == decision.made
    assert decision.candidates[-1].plies == decision.candidates[0].plies == 1
    assert (decision.mark, decision.level) == (Mark.VERY_BAD, "1-ply")


def test_what_would_get_a_mark_is_judged_again_and_every_report_names_the_level(blunder):
    review = coach.Coach().review(blunder)
    levels = ["champion" if d.mark else "2-ply" for d in review.decisions]
    assert [d.level for d in review.decisions] == levels
    assert (levels[0], levels[-2], levels[-1]) == ("champion", "2-ply", "champion")
    double = review.decisions[-1]
    assert double.cube == coach.Coach.at_level("champion").cube(double.state)
    assert double.loss == pytest.approx(double.cube.no_double - double.cube.double_take)
    assert [row["level"] for row in review.to_dict()["decisions"]] == levels
    assert [row["level"] for row in csv.DictReader(review.to_csv().splitlines())] == levels
    first, *_, last = sgf.loads(review.to_sgf(blunder)).notes.decisions
    assert (first.candidates[0].level, last.cube.level) == ("champion", "champion")
    assert review.to_text().count("Level of analysis: champion.") == len(review.mistakes)
    assert all(f"Level of analysis: {level}." in review.to_html() for level in levels)
    worst = coach.study([blunder], "north").worst
    assert {d for _, d in worst} == {m for m in review.mistakes if m.player is WHITE}


@pytest.mark.parametrize("answer", ["take", "drop"])
@pytest.mark.parametrize(
    "xgid",
    ["-b----E-C---eE---c-e----B-", "----BDE-BB-------b-eec----", "-BBBBBE-----------------o-"],
)
def test_a_double_and_its_answer_share_one_analysis_even_in_a_study(xgid, answer):
    game = bg.Game.from_state(formats.xgid.loads(f"XGID={xgid}:0:0:1:00:0:0:0:0:10"))
    game.double()
    getattr(game, answer)()
    review = coach.Coach().review(game)
    double, answered = review.decisions
    assert double.cube == answered.cube
    for name, totals in zip(review.players, review.totals, strict=True):
        assert coach.study([game], name).cube_loss == totals.cube_loss


def test_the_second_look_can_take_a_mark_away():
    def loss(judge, state, play):
        ranked = judge.rank(state)
        return ranked[0].equity - next(each.equity for each in ranked if each.play == play)

    # The first roll whose second best play the champion likes better than the search does.
    for dice in bg.Dice.all():
        state = bg.GameState(bg.Position.start(), dice=dice)
        play = coach.Coach().rank(state)[1].play
        first = loss(coach.Coach(), state, play)
        if 0 < first < 0.02 and loss(coach.Coach.at_level("champion"), state, play) < first - 0.001:
            break
    game = bg.Game.from_state(state)
    game.play(play)
    thresholds = coach.Thresholds(first - 0.001)
    (decision,) = coach.Coach().review(game, thresholds=thresholds).decisions
    assert (decision.mark, decision.level) == (None, "champion")


@pytest.mark.parametrize("form", [mat, sgf, saves])
def test_a_game_that_just_stops_is_no_mistake_in_any_file_that_it_goes_through(form):
    text = (
        "0 point match\n Game 1\n north : 0   south : 0\n"
        "  1) 31: 8/5 6/5   65: 24/13\n  2) 62:\n      Wins 3 points"
    )
    match = form.loads(form.dumps(mat.loads(text)))
    for record in (match, match.games[0]):
        review = coach.Coach(0).review(record)
        assert not review.plays_only
        assert (review.games[0].result.points, review.resignations, review.mistakes) == (3, (), ())


@pytest.mark.parametrize(
    ("points", "answer", "expected"),
    [
        ({2: 2}, "take", [(CubeAction.DOUBLE, 0), (CubeAction.TAKE, 0)]),
        ({2: 2}, "drop", [(CubeAction.DOUBLE, 0), (CubeAction.TAKE, 4 / 36)]),
        ({2: 2}, "beaver", [(CubeAction.DOUBLE, 0), (CubeAction.TAKE, 32 / 36)]),
        ({4: 1, 1: 1}, "take", [(CubeAction.DOUBLE, 0), (CubeAction.DROP, 8 / 36)]),
        ({4: 1, 3: 1}, "take", [(CubeAction.NO_DOUBLE, 6 / 36), (CubeAction.BEAVER, 4 / 36)]),
    ],
)
def test_cube_errors_cost_what_the_last_roll_says(points, answer, expected):
    game = last_roll(points, variant=dataclasses.replace(bg.BACKGAMMON, beavers=True))
    game.double()
    getattr(game, answer)()
    review = coach.Coach().review(game)
    assert [d.player for d in review.decisions] == [WHITE, BLACK]
    for decision, (best, loss), totals in zip(
        review.decisions, expected, review.totals, strict=True
    ):
        assert (decision.best, decision.loss) == (best, pytest.approx(loss, abs=1e-6))
        assert (totals.cube_loss, totals.play_loss) == (decision.loss, 0)


def test_a_missed_double_is_a_mistake():
    game = last_roll({2: 2}, [6, 5])
    game.roll()
    (missed,) = coach.Coach().review(game).mistakes
    assert (missed.made, missed.best) == (CubeAction.NO_DOUBLE, CubeAction.DOUBLE)
    assert (missed.loss, missed.mark) == (pytest.approx(16 / 36), Mark.VERY_BAD)


def test_a_drop_leaves_the_match_chance_of_the_new_score():
    game = last_roll({2: 2}, match_length=2)
    game.double()
    game.drop()
    double, drop = coach.Coach().review(game).decisions
    assert (double.match_chance, drop.match_chance) == pytest.approx((0.67736, 0.32264))
    assert drop.win_chance == 0


@pytest.mark.parametrize(("dice", "luck"), [([6, 5], 1 - 16 / 36), ([2, 1], -1 - 16 / 36)])
def test_luck_is_the_rolls_equity_less_the_average(dice, luck):
    game = last_roll({2: 2}, dice, variant=bg.TAVLA)
    game.roll()
    game.play(game.legal_plays()[0])
    assert coach.Coach().review(game).totals[WHITE].luck == pytest.approx(luck, abs=1e-6)


@pytest.mark.parametrize("form", [None, mat, sgf])
@pytest.mark.parametrize("variant", [bg.TOURNAMENT, bg.TAVLA])
def test_an_opening_roll_is_compared_only_with_rolls_that_could_have_come(variant, form):
    def luck(dice):
        match = bg.Match(7, variant=variant)
        roll_off = [] if variant.roll_off_is_first_roll else [2, 1]
        game = match.new_game(dice=bg.ScriptedDice([*roll_off, *dice]))
        game.roll()
        game.play(game.legal_plays()[0])
        record = form.loads(form.dumps(match)) if form else match
        return coach.Coach(0).review(record).totals[WHITE].luck / (1 + dice.is_double)

    rolls = [dice for dice in bg.Dice.all() if variant is bg.TAVLA or not dice.is_double]
    assert sum(map(luck, rolls)) == pytest.approx(0, abs=1e-5)


def test_a_cube_that_nobody_uses_and_the_file_does_not_name_is_not_held_against_anyone():
    def reviewed(**options):
        return coach.Coach(0).review(formats.load(NO_CUBE, **options))

    silent, told = reviewed(), reviewed(variant=bg.TOURNAMENT)
    cubeless = reviewed(variant=dataclasses.replace(bg.TOURNAMENT, cube=False, crawford=False))
    assert silent.totals == cubeless.totals
    assert told.totals[WHITE].rating > 2 * silent.totals[WHITE].rating
    for review, says_why in ((silent, True), (told, False), (cubeless, False)):
        reports = review.to_text(summary=True), review.to_html(), str(review.to_dict())
        assert ["Nobody doubles" in report for report in reports] == [says_why] * 3
    study = coach.study(NO_CUBE, "north", coach=coach.Coach(0))
    assert (study.rating, "Nobody doubles" in study.oddities[0]) == (silent.totals[0].rating, True)
    study = coach.study(NO_CUBE, "north", coach=coach.Coach(0), variant=bg.TOURNAMENT)
    assert (study.rating, study.oddities) == (told.totals[WHITE].rating, ())


def test_a_ruling_is_not_judged_and_resignations_are_kept_apart():
    game = bg.Game(dice=bg.ScriptedDice([3, 1, 4, 2]), first=WHITE, variant=bg.TAVLA)
    game.roll()
    game.set_position(game.position.parse_play("24/13", (6, 5)).after)
    game.roll()
    game.play("8/4 6/4")
    game.resign()
    game.accept()
    (decision,) = coach.Coach(0).review(game).decisions
    assert (decision.move, decision.player) == (2, BLACK)


def test_past_the_tables_end_there_is_no_match_chance():
    game = last_roll({2: 2}, match_length=65)
    game.double()
    assert coach.Coach().review(game).decisions[0].match_chance is None


def test_marks_start_at_their_thresholds():
    losses = [0, 0.039, 0.04, 0.079, 0.08, 0.159, 0.16]
    marks = [None, None, Mark.DOUBTFUL, Mark.DOUBTFUL, Mark.BAD, Mark.BAD, Mark.VERY_BAD]
    assert [coach.Thresholds().mark(loss) for loss in losses] == marks


def test_thresholds_can_be_moved(match, review):
    lenient = coach.Coach(0).review(match, thresholds=coach.Thresholds(0.3, 0.5, 1))
    assert [m.state for m in lenient.mistakes] == [
        d.state for d in review.decisions if d.loss >= 0.3
    ]


@pytest.mark.parametrize("losses", [(0, 0.1, 0.2), (0.1, 0.05, 0.2), (0.04, float("nan"), 0.2)])
def test_thresholds_out_of_order_are_refused(losses):
    with pytest.raises(bg.BackgammonError, match="doubtful <= bad"):
        coach.Thresholds(*losses)


def test_wrong_types_are_refused():
    with pytest.raises(TypeError, match="Match or a Game, not str"):
        coach.Coach().review("match.mat")
    with pytest.raises(TypeError, match="Thresholds"):
        coach.Coach().review(bg.Game(), thresholds=(0.1, 0.2, 0.3))
    with pytest.raises(TypeError, match="numbers"):
        coach.Thresholds("0.1")


def test_progress_shows_when_asked_for(match, capsys):
    coach.Coach(0).review(match.games[0])
    assert capsys.readouterr().err == ""
    coach.Coach(0).review(match.games[0], progress=True)
    assert "decision" in capsys.readouterr().err


def test_real_transcripts_are_reviewed(real_matches):
    for path in sorted(real_matches.glob("*.mat"))[::8]:
        review = coach.Coach(0).review(mat.load(path, on_problem=lambda problem: None))
        assert all(0 <= d.loss < 4 and 0 <= d.win_chance <= 1 for d in review.decisions)
        assert all(0 < totals.error_rate < 300 for totals in review.totals), path.name
