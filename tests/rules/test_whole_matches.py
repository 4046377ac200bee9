"""Whole matches of legal and illegal actions, against a second, plain account of the rules."""

import collections
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

import backgammon as bg
from backgammon.formats import json
from game_setups import MONEY, refused, snapshot

ACTIONS = ["roll", "play", "double", "take", "drop", "beaver", "resign", "accept", "reject", "undo"]
ACTIONS += ["raccoon"]
TABLE = replace(MONEY, raccoons=True, automatic_doubles=1, cube_limit=16)
WEIGHTS = {"resign": 1, "undo": 3, "accept": 3, "double": 20, "beaver": 20}
players = st.sampled_from(list(bg.Player))


class Referee:
    """Who may do what in one game, and what it scores. It reads the game only for the board."""

    def __init__(self, variant, has_cube, turn):
        self.variant, self.has_cube, self.turn = variant, has_cube, turn
        self.cube, self.owner = 1, None
        self.rolled = self.started = self.doubled = self.beavered = self.just_played = False
        self.offer = self.won = None

    def allows(self, action, player, win):
        if self.won:
            return False
        if self.offer:
            return action in ("accept", "reject") and player != self.offer[0]
        if action == "resign":
            return win < 3 or self.variant != bg.TAVLA
        if self.doubled:
            may_beaver = self.variant.beavers and self.owner != player and self.fits(4)
            return action in ("take", "drop", *["beaver"] * may_beaver) and player != self.turn
        if self.beavered:
            may_raccoon = self.variant.raccoons and self.fits(2)
            answers = "roll", "take", "drop", *["raccoon"] * may_raccoon
            return action in answers and player == self.turn
        if action == "undo":
            return self.just_played and player != self.turn
        if self.turn is not None and player != self.turn:
            return False
        if action == "double":
            mine = self.owner in (None, player)
            return self.has_cube and mine and self.started and not self.rolled and self.fits(2)
        return action == ("play" if self.rolled else "roll")

    def fits(self, factor):
        return self.cube * factor <= (self.variant.cube_limit or self.cube * factor)

    def record(self, action, player, win, game):
        beavered = self.beavered
        if action not in ("resign", "reject"):
            self.beavered = action == "beaver"
        self.just_played = action == "play"
        if action == "roll":
            if self.turn is None:
                white, black = game.history[-2].thrown[-2:]
                self.turn = int(black > white)
                ties = len(game.history[-2].thrown) // 2 - 1
                self.cube <<= min(ties, self.variant.automatic_doubles)
            self.rolled = self.started = True
        elif action in ("play", "undo"):
            self.turn, self.rolled = 1 - self.turn, action == "undo"
            loser = np.asarray(game.position)
            if not (loser[:26] < 0).any():
                self.score(player, 1 if loser[26] else 3 if (loser[19:26] > 0).any() else 2)
        elif action in ("double", "raccoon"):
            self.doubled = True
        elif action in ("take", "beaver"):
            if not beavered:
                self.cube *= 2 if action == "take" else 4
                self.owner, self.doubled = player, False
        elif action == "drop":
            self.cube >>= beavered
            self.score(1 - player, 1)
        elif action == "accept":
            self.score(player, self.offer[1])
        else:
            self.offer = (player, win) if action == "resign" else None

    def score(self, winner, size):
        if self.variant == bg.TAVLA:
            size = min(size, 2)
        if self.variant.jacoby and self.owner is None:
            size = 1
        self.won = (winner, self.cube * size)


class WholeMatch(RuleBasedStateMachine):
    def __init__(self, variant, seen):
        super().__init__()
        self.variant, self.seen = variant, seen

    @initialize(length=st.sampled_from([2, 3, 1]), seed=st.integers(0, 2**32))
    def start(self, length, seed):
        self.rng = random.Random(seed)
        self.length = None if self.variant.jacoby else length
        self.start_match()

    def start_match(self):
        self.match = bg.Match(self.length, variant=self.variant)
        self.wins, self.had_crawford = [], False
        self.start_game()

    def start_game(self):
        score = self.expected_score()
        crawford = self.length is not None and self.variant.crawford and not self.had_crawford
        crawford = crawford and bool(self.wins) and self.length - 1 in score
        self.had_crawford |= crawford
        self.seen["Crawford"] += crawford
        starter = self.wins[-1][0] if self.wins and self.variant != bg.TOURNAMENT else None
        has_cube = self.variant != bg.TAVLA and self.length != 1 and not crawford
        self.referee = Referee(self.variant, has_cube, starter)
        self.secret = self.rng.randbytes(16)
        assert self.match.new_game(dice=bg.FairDice(self.secret)).state.is_crawford == crawford

    def expected_score(self):
        return tuple(sum(points for who, points in self.wins if who == side) for side in (0, 1))

    def is_decided(self):
        return self.length is not None and max(self.expected_score()) >= self.length

    def do(self, action, player, win=1):
        game = self.match.game
        details = [win] if action == "resign" else []
        if action == "play":
            details = [self.rng.choice(game.legal_plays()) if game.dice else "pass"]
        if not self.referee.allows(action, player, win):
            with refused(self.match, None):
                getattr(game, action)(*details, by=player)
            self.seen["refusal"] += 1
            return
        getattr(game, action)(*details, by=player)
        self.referee.record(action, player, win, game)
        self.seen[action] += 1
        if self.referee.won:
            self.wins.append(self.referee.won)
            self.seen[game.result.ending] += 1
            self.seen["match won"] += self.is_decided()
            assert game.verify()

    # One rule, as Hypothesis switches whole rules off for a run, and a match needs them all.
    @rule(
        action=st.sampled_from([*ACTIONS, "bad play", "new game"]),
        player=players,
        win=st.integers(1, 3),
    )
    def anything_by_anyone_and_then_something_legal(self, action, player, win):
        if action == "bad play":
            with refused(self.match, None, bg.BackgammonError):
                self.match.game.play("1/24", by=player)
        elif action != "new game":
            self.do(action, player, win)
        elif not self.referee.won or self.is_decided():
            with refused(self.match, "over"):
                self.match.new_game()
        if not self.referee.won:
            self.do_something_legal()
        elif self.is_decided() or (self.length is None and len(self.wins) == 2):
            self.start_match()
        else:
            self.start_game()

    def do_something_legal(self):
        referee = self.referee
        legal = [(a, p) for a in ACTIONS for p in bg.Player if referee.allows(a, p, 1)]
        weights = [WEIGHTS.get(action, 10) for action, _ in legal]
        self.do(*self.rng.choices(legal, weights)[0])
        if self.rng.random() < 0.02:
            while not (referee.won or referee.offer or referee.doubled):
                self.do("play" if referee.rolled else "roll", referee.turn or 0)

    @invariant()
    def checkers_are_conserved(self):
        row, start = np.asarray(self.match.game.position), self.variant.start
        assert (row[row > 0].sum(), -row[row < 0].sum()) == start.checkers

    @invariant()
    def the_score_equals_the_results(self):
        results = [game.result for game in self.match.games if game.is_over]
        assert [(result.winner, result.points) for result in results] == self.wins
        assert self.match.score == self.expected_score()
        assert self.match.winner == (self.wins[-1][0] if self.is_decided() else None)

    @invariant()
    def the_state_is_valid_and_says_what_is_allowed(self):
        game, referee = self.match.game, self.referee
        assert replace(game.state) == game.state
        assert (game.state.phase, game.cube) == (game.phase, bg.Cube(referee.cube, referee.owner))
        assert game.can_double == referee.allows("double", game.turn, 1)

    @invariant()
    def save_then_load_gives_the_same_match(self):
        before = snapshot(self.match)
        loaded = json.loads(before[0], dice=bg.FairDice(self.secret))
        assert [(game.state, game.history) for game in loaded.games] == before[1]
        assert (loaded.score, loaded.is_crawford) == (self.match.score, self.match.is_crawford)
        if self.rng.random() < 0.3:
            self.match = loaded


@pytest.mark.parametrize(
    "variant",
    [bg.BACKGAMMON, bg.TAVLA, bg.TOURNAMENT, bg.NACKGAMMON, bg.HYPERGAMMON, TABLE],
    ids=lambda variant: variant.name,
)
def test_whole_matches_keep_the_rules(variant):
    seen = collections.Counter()
    run_state_machine_as_test(
        lambda: WholeMatch(variant, seen),
        settings=settings(max_examples=8, stateful_step_count=60, phases=[Phase.generate]),
    )
    expected = {"refusal", "undo", "reject", bg.Ending.BEAR_OFF, bg.Ending.RESIGNATION}
    if variant.cube:
        expected |= {"take", "drop", "beaver" if variant.beavers else "Crawford"}
    if variant is TABLE:
        expected.add("raccoon")
    else:
        expected.add("match won")
    assert expected <= set(+seen), "the matches were too tame to test everything"
