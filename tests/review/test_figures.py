"""The rating, the kinds of error, match chances and resignations.

The positions are last rolls, whose equities follow from the dice and not from the network.
"""

import dataclasses

import pytest

import backgammon as bg
from backgammon import coach, formats
from backgammon.coach import Mark, ResignAction, Tally

WHITE, BLACK = bg.Player
BEAVERS = dataclasses.replace(bg.BACKGAMMON, beavers=True)
# The chance to win a match to 2 from 1-0, in the Kazaross-XG2 table.
LEADING = 0.67736


def game_from(points, other=None, rolls=(), **fields):
    state = bg.GameState(bg.Position.from_points(points, other or {1: 1}), **fields)
    return bg.Game.from_state(state, bg.ScriptedDice(rolls))


def judged(game, *actions):
    for action in actions:
        getattr(game, action)()
    return coach.Coach(1).review(game)


def test_the_rating_is_500_times_the_loss_per_rated_decision(review):
    for player, totals in zip(bg.Player, review.totals, strict=True):
        rated = [d for d in review.decisions if d.player is player and d.is_rated]
        for rating, part in (
            (totals.rating, rated),
            (totals.play_rating, [d for d in rated if d.candidates]),
            (totals.cube_rating, [d for d in rated if d.cube]),
        ):
            assert rating == pytest.approx(500 * sum(d.loss for d in part) / len(part))
        everything = totals.loss + totals.resignation_loss
        assert sum(tally.loss for tally in totals.by_error.values()) == pytest.approx(everything)


@pytest.mark.parametrize(
    ("rating", "grade"),
    [
        (0, "world champion"),
        (2.5, "world class"),
        (7.4, "expert"),
        (7.5, "advanced"),
        (15, "intermediate"),
        (20, "casual"),
        (29.9, "beginner"),
        (300, "distracted"),
    ],
)
def test_each_grade_has_its_band_of_ratings(review, rating, grade):
    rated = Tally(decisions=500, loss=rating)
    totals = dataclasses.replace(review.totals[0], rated_plays=rated, rated_cube=Tally())
    assert totals.grade == grade


def test_with_no_rated_play_there_is_no_grade(review):
    only_cube = {"rated_plays": Tally(), "rated_cube": Tally(decisions=1)}
    assert dataclasses.replace(review.totals[0], **only_cube).grade is None
    assert coach.Coach(0).review(bg.Game()).totals[0].grade is None


def test_a_choice_that_cannot_matter_counts_for_the_error_rate_but_is_not_rated():
    game = game_from({6: 3, 5: 3, 4: 3, 3: 3}, dice=(2, 1))
    assert len(game.legal_plays()) > 6
    game.play(game.legal_plays()[0])
    (decision,) = judged(game).decisions
    assert (decision.counts, decision.is_rated) == (True, False)


@pytest.mark.parametrize(
    ("points", "is_rated"),
    [
        ({2: 2}, True),  # A double.
        ({4: 1, 3: 1}, True),  # A double would lose 6/36, which is under 0.2.
        ({5: 1, 3: 1}, False),  # It would lose 8/36.
    ],
)
def test_rolling_on_is_rated_unless_it_is_right_by_over_a_fifth(points, is_rated):
    (decision,) = judged(game_from(points, rolls=[2, 1]), "roll").decisions
    assert decision.is_rated == is_rated


@pytest.mark.parametrize(
    ("points", "actions", "errors"),
    [
        ({2: 2}, ["roll"], ["missed double"]),
        ({2: 2}, ["double", "take"], [None, None]),
        ({2: 2}, ["double", "drop"], [None, "wrong drop"]),
        ({2: 2}, ["double", "beaver"], [None, "wrong beaver"]),
        ({4: 1, 1: 1}, ["double", "take"], [None, "wrong take"]),
        ({4: 1, 3: 1}, ["double", "take"], ["wrong double", "missed beaver"]),
    ],
)
def test_each_cube_error_has_its_kind(points, actions, errors):
    review = judged(game_from(points, rolls=[2, 1], variant=BEAVERS), *actions)
    assert [decision.error for decision in review.decisions] == errors
    for decision in review.decisions:
        tally = Tally(decisions=1, mistakes=1, loss=decision.loss)
        expected = {decision.error: tally} if decision.error else {}
        assert review.totals[decision.player].by_error == expected


def test_doubling_away_a_sure_gammon_is_its_own_kind_of_error():
    (decision,) = judged(game_from({1: 1}, {12: 15}), "double").decisions
    assert (decision.error, decision.loss) == ("double when too good", pytest.approx(1))


def test_passing_up_the_only_hope_is_a_missed_hit():
    game = game_from({24: 2, 6: 5, 5: 4, 4: 4}, {4: 1}, dice=(2, 1))
    game.play("24/22 24/23")
    assert [mistake.error for mistake in judged(game).mistakes] == ["missed hit"]


def test_a_needless_blot_is_too_bold():
    game = game_from({6: 2, 2: 5, 1: 4}, {22: 2, 6: 4, 5: 3, 4: 2, 3: 2, 2: 2}, dice=(2, 1))
    game.play("6/4 6/5")
    assert [mistake.error for mistake in judged(game).mistakes] == ["too bold"]


def test_luck_and_errors_in_match_chances_add_up_to_the_result():
    # White wins 26 rolls of 36, and should double; Black would then drop.
    game = game_from({2: 2}, rolls=[6, 5], match_length=2)
    game.roll()
    game.play(game.legal_plays()[0])
    totals = judged(game).totals[WHITE]
    rolling = (26 * LEADING + 10 * (1 - LEADING)) / 36
    assert totals.match_loss == pytest.approx(LEADING - rolling, abs=1e-5)
    assert totals.match_luck == pytest.approx(LEADING - rolling, abs=1e-5)


@pytest.mark.parametrize(
    ("variant", "length", "weight"),
    [(bg.BACKGAMMON, 1, 1.5), (bg.TAVLA, 1, 1.5), (bg.NACKGAMMON, 7, 0.952), (bg.TAVLA, 3, 1)],
)
def test_a_1_point_match_and_nackgammon_are_scaled_also_in_a_study(review, variant, length, weight):
    match = bg.Match(length, variant=variant, players=review.players)
    game = match.new_game(dice=bg.ScriptedDice([3, 1]), first=WHITE)
    game.roll()
    game.play("6/3 6/5")
    scaled = coach.Coach(0).review(match)
    (decision,), totals = scaled.decisions, scaled.totals[WHITE]
    assert totals.rating == totals.play_rating == pytest.approx(500 * weight * decision.loss)
    assert totals.loss == decision.loss > 0
    losses = [d.loss for d in review.decisions if d.is_rated and d.player is WHITE]
    together = 500 * (sum(losses) + weight * decision.loss) / (len(losses) + 1)
    assert coach.study([scaled, review], "north").rating == pytest.approx(together)


def test_rolling_on_is_not_rated_where_a_double_changes_nothing():
    (decision,) = judged(game_from({1: 4}, {6: 14}, rolls=[2, 1]), "roll").decisions
    assert (decision.cube.no_double, decision.is_rated) == (pytest.approx(1), False)


def test_money_has_no_match_chances():
    totals = judged(game_from({2: 2}), "double").totals[WHITE]
    assert (totals.match_loss, totals.match_luck) == (None, None)


@pytest.mark.parametrize(("length", "expected"), [(3, 0.0), (None, None)])
def test_a_player_with_no_decision_has_match_chances_unless_it_is_for_money(length, expected):
    game = game_from({2: 2}, match_length=length)
    review = judged(game, "double")
    for totals in review.totals[BLACK], *(coach.study([each], "Black") for each in (review, game)):
        assert (totals.match_loss, totals.match_luck) == (expected, expected)


def test_a_study_adds_up_match_chances_unless_a_game_is_for_money(review, odd_review):
    study = coach.study([review, odd_review], "north")
    first, second = review.totals[WHITE], odd_review.totals[WHITE]
    assert study.match_loss == pytest.approx(first.match_loss + second.match_loss)
    assert study.match_luck == pytest.approx(first.match_luck + second.match_luck)
    money = dataclasses.replace(judged(game_from({2: 2}), "double"), players=review.players)
    assert coach.study([review, money], "north").match_loss is None


@pytest.mark.parametrize(
    ("points", "rules", "take", "beaver"),
    [
        ({2: 2}, {}, 32 / 36, 128 / 36),
        ({2: 2}, {"cube_limit": 8}, 32 / 36, 128 / 36),
        ({2: 2}, {"cube_limit": 4}, 32 / 36, 64 / 36),
        ({2: 2}, {"raccoons": False}, 32 / 36, 64 / 36),
        # The best answer is a drop, and the raccoon would be dropped too.
        ({4: 1}, {}, 1, 4),
    ],
)
def test_a_wrong_beaver_is_judged_against_a_raccoon_if_one_is_allowed(points, rules, take, beaver):
    variant = dataclasses.replace(BEAVERS, **{"raccoons": True} | rules)
    game = game_from(points, variant=variant)
    review = judged(game, "double", "beaver")
    for each in review, coach.stored_review(formats.sgf.loads(review.to_sgf(game))):
        double, answer = each.decisions
        assert (double.loss, answer.loss) == pytest.approx((0, beaver - take), abs=1e-4)
        assert f"+{beaver:.3f}" in double._repr_html_()
    table = formats.table([formats.sgf.loads(review.to_sgf(game))])
    assert table["loss"] == pytest.approx([0, beaver - take], abs=1e-4)


@pytest.mark.parametrize(("points", "play_on"), [({2: 2}, 32 / 36), ({6: 2}, -0.5)])
def test_playing_on_after_a_beaver_means_its_best_answer(points, play_on):
    game = game_from(points, variant=dataclasses.replace(BEAVERS, raccoons=True))
    (offer,) = judged(game, "double", "beaver", "resign").resignations
    assert (offer.player, offer.play_on) == (WHITE, pytest.approx(play_on, abs=1e-5))


def test_resigning_a_won_game_is_a_very_bad_mistake():
    review = judged(game_from({1: 1}), "resign", "accept")
    (mistake,) = review.mistakes
    assert (mistake.made, mistake.best) == (ResignAction.RESIGN, ResignAction.PLAY_ON)
    assert (mistake.loss, mistake.mark) == (pytest.approx(2), Mark.VERY_BAD)
    assert (review.totals[WHITE].very_bad, review.totals[WHITE].resignation_loss) == (
        1,
        mistake.loss,
    )
    for report in (review.to_text(), review.to_html()):
        assert ("no mistakes" in report, "resign instead of play on" in report) == (False, True)


LOST, GAMMONED = {"points": {6: 14}}, {"points": {12: 15}}
JACOBY = dataclasses.replace(bg.BACKGAMMON, jacoby=True)


@pytest.mark.parametrize(
    ("start", "by", "win", "answer", "losses"),
    [
        (LOST, WHITE, 1, "accept", (0, 0)),
        (LOST, WHITE, 2, "accept", (1, 0)),
        (LOST, WHITE, 2, "reject", (1, 1)),
        (GAMMONED, WHITE, 1, "accept", (0, 1)),
        (GAMMONED, WHITE, 1, "reject", (0, 0)),
        (GAMMONED | {"variant": JACOBY}, WHITE, 3, "accept", (0, 0)),
        (GAMMONED | {"match_length": 1}, WHITE, 1, "accept", (0, 0)),
        (
            LOST | {"match_length": 5, "score": (0, 3), "cube": bg.Cube(2, WHITE)},
            WHITE,
            3,
            "accept",
            (0, 0),
        ),
        # Out of turn, before a roll that loses 26 times in 36, with no cube.
        ({"points": {2: 2}, "variant": bg.TAVLA}, BLACK, 1, "accept", (20 / 36, 0)),
        # With the cube, White would double first.
        ({"points": {2: 2}}, BLACK, 1, "accept", (4 / 36, 0)),
        ({"points": {2: 2}, "double_pending": True}, BLACK, 1, "accept", (4 / 36, 0)),
        # The dice on the table count.
        ({"points": {2: 2}, "dice": (2, 1)}, WHITE, 1, "accept", (0, 0)),
        ({"points": {2: 2}, "dice": (6, 5)}, WHITE, 1, "accept", (2, 0)),
    ],
)
def test_a_resignation_and_its_answer_are_compared_with_playing_on(start, by, win, answer, losses):
    game = game_from(**start)
    game.resign(bg.Win(win), by=by)
    review = judged(game, answer)
    assert [decision.player for decision in review.resignations] == [by, by.opponent]
    assert [decision.loss for decision in review.resignations] == pytest.approx(losses, abs=0.01)
    assert [totals.rating for totals in review.totals] == [0, 0]


def test_each_decision_names_its_event(blunders, review):
    games = [list(game.replay()) for game in blunders().games]
    for decision in review.decisions + review.resignations:
        state, event = games[decision.game - 1][decision.event]
        assert (state.position, event.player) == (decision.state.position, decision.player)


def test_about_as_many_plays_are_rated_as_extreme_gammon_rates(analysed):
    # Counted from the flag that eXtreme Gammon stores with each play.
    review = coach.Coach(0).review(formats.load(analysed / "comments.xg"))
    assert [totals.rated_plays.decisions for totals in review.totals] == pytest.approx(
        [66, 82], abs=5
    )
