"""One game's supply of dice."""

from backgammon._base.errors import IllegalActionError, InvalidDiceError
from backgammon._board.dice import check_die
from backgammon._rules.dice_sources import DiceSource, RandomDice
from backgammon._rules.fair_dice import NO_SEEDS, FairDice, claim, throw

# Honest dice tie this often in a row once in 10**77 games; a broken source would tie for ever.
_MOST_TIES = 100


class DiceStream:
    """Draws checked dice from a source, and keeps a fair game's commitment and seed.

    A die that was drawn for a roll which then failed stays `ahead` for the next try, so that a
    refusal does not change the dice.
    """

    def __init__(self, commitment: str | None = None) -> None:
        self.source: DiceSource | None = None
        self.commitment = commitment
        self.seed: bytes | None = None
        self.player_seeds = NO_SEEDS
        self.ahead: list[int] = []
        self.next_fair_die = 0
        # Set by a match that has moved on. The game then takes no more actions.
        self.is_closed = False

    def draw_from(self, source: DiceSource | None, thrown: int = 0) -> None:
        """Draw from this source from now on, or from random dice."""
        if source is None:
            source = RandomDice()
        elif isinstance(source, FairDice):
            claim(source, thrown)
            self.commitment = source.commitment
        elif isinstance(source, type) or not callable(getattr(source, "die", None)):
            raise TypeError(
                "dice must be a source with a die() method, such as FairDice(), RandomDice(seed) "
                f"or ScriptedDice([3, 1]), not {type(source).__name__}"
            )
        self.source = source
        self.next_fair_die = thrown

    def die(self) -> int:
        """Use up the next die."""
        return self.take(1)[0]

    def look_ahead(self, count: int) -> None:
        """Have at least so many dice ahead."""
        source, ahead = self.source, self.ahead
        while len(ahead) < count:
            if type(source) is FairDice:
                # By number, so that nothing else done with the source can put the game out of step.
                ahead.append(throw(source, self.next_fair_die, self.player_seeds))
                self.next_fair_die += 1
            elif source is not None:
                ahead.append(check_die(source.die()))
            else:
                raise IllegalActionError(
                    "cannot roll: this game has fair dice but was loaded without their seed; "
                    "load it with dice=FairDice(secret)"
                )

    def take(self, count: int) -> tuple[int, ...]:
        """Use up the next dice."""
        self.look_ahead(count)
        dice = tuple(self.ahead[:count])
        del self.ahead[:count]
        return dice

    def roll_off_length(self) -> int:
        """How many dice the roll-off takes, ties included."""
        for count in range(2, 2 * _MOST_TIES + 1, 2):
            self.look_ahead(count)
            if self.ahead[count - 2] != self.ahead[count - 1]:
                return count
        raise InvalidDiceError(f"the source of dice tied the roll-off {_MOST_TIES} times in a row")

    def reveal(self) -> None:
        """Publish the seed, if this stream has it."""
        if isinstance(self.source, FairDice):
            self.seed = self.source.reveal()


def as_stream(dice: DiceSource | None) -> DiceStream:
    """A stream that draws from this source. A reader of records passes a stream of its own."""
    if isinstance(dice, DiceStream):
        return dice
    stream = DiceStream()
    stream.draw_from(dice)
    return stream
