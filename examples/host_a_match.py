"""A small host: it takes requests from two players and keeps nothing in memory between them.

    python examples/host_a_match.py

A real site would call `Host.handle` from a web handler, with the player taken from the login and
one request per match at a time. The host knows no rule of the game: the library refuses what is
not allowed.
"""

import random
import tempfile
from pathlib import Path

import backgammon as bg
from backgammon.formats import json

# A list, so that a request can never name a ruling such as `adjudicate`.
ACTIONS = ("roll", "play", "double", "take", "drop", "resign", "accept", "reject")


class Host:
    """One match, kept in a folder: a save that anyone may see, and secrets that nobody may."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.save = self.folder / "match.json"

    def open_match(self, length, players, variant=bg.BACKGAMMON):
        self._start_game(bg.Match(length, variant=variant, players=players))

    def view(self):
        """The match for showing to players. It has no seed, so it cannot roll."""
        return json.load(self.save)

    def handle(self, player, action, *details):
        """Carry out one request. The reply is a refusal, a finished game's proof, or empty."""
        if action not in ACTIONS:
            return {"refused": "there is no such action"}
        secret = self._secret_file(self.view().game.commitment).read_bytes()
        match = json.load(self.save, dice=bg.FairDice(secret))
        game = match.game
        try:
            getattr(game, action)(*details, by=player)
        except (bg.BackgammonError, TypeError) as error:
            return {"refused": str(error)}
        if game.is_over and not match.is_over:
            self._start_game(match)
        else:
            json.dump(match, self.save)
        if not game.is_over:
            return {}
        return {"result": str(game.result), "seed": game.revealed_seed.hex()}

    def _start_game(self, match):
        dice = bg.FairDice()
        # The secret is stored first: a save without it could never roll again.
        secret_file = self._secret_file(dice.commitment)
        secret_file.touch(mode=0o600)
        secret_file.write_bytes(dice.secret)
        match.new_game(dice=dice)
        json.dump(match, self.save)

    def _secret_file(self, commitment):
        return self.folder / f"{commitment}.secret"


def choose_request(state, rng):
    """A stand-in for a person: what to ask for, seeing only the state."""
    if state.phase is bg.Phase.PLAY:
        return "play", str(rng.choice(state.legal_plays()))
    if state.phase is bg.Phase.DOUBLE:
        return (rng.choice(["take", "drop"]),)
    if state.phase is bg.Phase.RESIGNATION:
        return ("accept",)
    mine, theirs = state.position.pips
    return ("double",) if state.can_double and mine < theirs - 10 else ("roll",)


def main(folder, length=3, variant=bg.BACKGAMMON):
    host = Host(folder)
    host.open_match(length, ("north", "south"), variant)
    rng = random.Random()
    while not (match := host.view()).is_over:
        # The players note the commitment before the first die, and check the dice themselves.
        number, commitment = len(match.games), match.game.commitment
        print(f"Game {number}, commitment {commitment}")
        reply = {}
        while "result" not in reply:
            state = host.view().game.state
            reply = host.handle(state.to_act, *choose_request(state, rng))
        dice = host.view().games[number - 1].dice_thrown
        print(f"  {reply['result']}\n  Seed {reply['seed']}")
        print(f"  Check: {bg.verify_dice(commitment, reply['seed'], dice)}")
    print(f"{match.players[match.winner]} wins the match; the score is {match.score}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
