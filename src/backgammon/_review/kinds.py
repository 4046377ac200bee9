"""The kinds of error, and of position."""

from backgammon._analysis.advice import CubeAction, CubeAdvice
from backgammon._analysis.plans import game_plan
from backgammon._base.messages import Message
from backgammon._board.position import Play
from backgammon._review.decision import Choice, Decision, ResignAction
from backgammon._review.facts import PlayFacts

ERRORS = {
    str(kind): kind
    for kind in (
        Message("missed hit"),
        Message("wrong hit"),
        Message("too bold"),
        Message("too safe"),
        Message("other play"),
        Message("missed double"),
        Message("wrong double"),
        Message("double when too good"),
        Message("wrong take"),
        Message("wrong drop"),
        Message("missed beaver"),
        Message("wrong beaver"),
        Message("wrong resignation"),
        Message("wrong acceptance"),
        Message("wrong rejection"),
    )
}
"""Each kind as a message, for translating."""

_BY_ACTION = {
    CubeAction.NO_DOUBLE: "missed double",
    CubeAction.DOUBLE: "wrong double",
    CubeAction.TAKE: "wrong take",
    CubeAction.DROP: "wrong drop",
    CubeAction.BEAVER: "wrong beaver",
    ResignAction.RESIGN: "wrong resignation",
    ResignAction.ACCEPT: "wrong acceptance",
    ResignAction.REJECT: "wrong rejection",
}
# A play is bolder or safer than another only if this many more rolls hit after it.
_MORE_SHOTS = 4
# The opening is each player's first three turns. The pips rule out a game set up in its middle.
_OPENING_MOVES, _OPENING_PIPS = 6, 120


def plan_of(decision: Decision) -> str:
    """The player's game plan, or "opening" while it is too early to have one."""
    position = decision.state.position_for(decision.player)
    if decision.move <= _OPENING_MOVES and min(position.pips) >= _OPENING_PIPS:
        return "opening"
    return game_plan(position)


def kind_of_error(made: Choice, best: Choice, cube: CubeAdvice | None) -> str | None:
    """One of `ERRORS`, or None for the best choice."""
    if made == best:
        return None
    if isinstance(made, Play):
        assert isinstance(best, Play)
        return _kind_of_play(PlayFacts.of(made), PlayFacts.of(best))
    if made is CubeAction.TAKE and best is CubeAction.BEAVER:
        return "missed beaver"
    if made is CubeAction.DOUBLE and cube is not None and cube.no_double > cube.double_drop:
        return "double when too good"
    return _BY_ACTION[made]


def _kind_of_play(made: PlayFacts, best: PlayFacts) -> str:
    if made.hits != best.hits:
        return "missed hit" if made.hits < best.hits else "wrong hit"
    if abs(made.shots - best.shots) >= _MORE_SHOTS:
        return "too bold" if made.shots > best.shots else "too safe"
    return "other play"
