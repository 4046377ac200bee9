"""What a game waits for, and what a player can do."""

from backgammon._base.enums import Named


class Phase(Named):
    """What a game is waiting for.

    >>> game = bg.Game()
    >>> game.phase
    Phase.ROLL_OFF
    >>> dice = game.roll()
    >>> game.phase
    Phase.PLAY
    """

    ROLL_OFF = "roll-off"
    """The roll-off, which either player may call."""
    ROLL = "roll"
    """A roll, or a double. After a beaver, also its answer: a roll takes it."""
    PLAY = "play"
    """A play of the dice on the table."""
    DOUBLE = "double"
    """The answer to a double or a raccoon: take, drop or beaver."""
    RESIGNATION = "resignation"
    """The answer to a resignation: accept or reject."""
    OVER = "over"
    """Nothing: the game has ended."""
    ABANDONED = "abandoned"
    """Nothing: the match has left the game unfinished. Its `state` shows where it stopped."""


class Action(Named):
    """Something that a player can do. Each is named after its method of `Game`.

    >>> bg.GameState(bg.Position.start()).after(bg.Action.DOUBLE).phase
    Phase.DOUBLE
    >>> bg.Action("take")
    Action.TAKE
    """

    ROLL = "roll"
    """Roll the dice."""
    PLAY = "play"
    """Play the dice on the table."""
    UNDO = "undo"
    """Take back a play."""
    DOUBLE = "double"
    """Offer a double."""
    TAKE = "take"
    """Take a double, a beaver or a raccoon."""
    DROP = "drop"
    """Drop a double, a beaver or a raccoon."""
    BEAVER = "beaver"
    """Take a double and double again at once."""
    RACCOON = "raccoon"
    """Take a beaver and double once more."""
    RESIGN = "resign"
    """Offer to resign."""
    ACCEPT = "accept"
    """Accept a resignation."""
    REJECT = "reject"
    """Reject a resignation."""


class CubeAction(Named):
    """What a player can do about the cube.

    >>> from backgammon import coach
    >>> str(coach.CubeAction.NO_DOUBLE)
    'no double'
    """

    NO_DOUBLE = "no double"
    DOUBLE = "double"
    TAKE = "take"
    DROP = "drop"
    BEAVER = "beaver"
    RACCOON = "raccoon"

    def __str__(self) -> str:
        return self.value
