"""``hint``: the best plays, the cube decision, or the equity after each roll."""

import dataclasses
import functools
from argparse import Namespace

from backgammon import draw
from backgammon._base.errors import BackgammonError
from backgammon._base.messages import Message, translate
from backgammon._board.dice import Dice
from backgammon._board.position import Play
from backgammon._display import rolls
from backgammon._display.phrases import decimal
from backgammon._display.table import Row, Table
from backgammon._review import tables
from backgammon._review.judging import cube_choices
from backgammon._rules.action import Action
from backgammon._rules.advice import CubeAdvice
from backgammon._rules.cube import Cube
from backgammon._rules.player import COLOURS, Player
from backgammon._rules.refusals import why_no_cube, why_no_double
from backgammon._rules.state import GameState, offers_made
from backgammon._rules.variant import for_match
from backgammon.cli._arguments import Parser, add_position, at_least, explain
from backgammon.cli._bots import add_level, coach_for
from backgammon.cli._console import OK, complain
from backgammon.cli._pictures import add_picture, look, wants_picture, write_picture
from backgammon.cli._pool import add_jobs, pool
from backgammon.cli._positions import read_state, split_roll
from backgammon.coach import Coach, CubeAction, Rollout


def define(parser: Parser) -> None:
    explain(
        parser,
        "With a roll, rank its plays. Without one, say whether to double and whether to take.",
        "hint 4HPwATDgc/ABMA 6-5",
        "hint XGID=--BBCBC------------cbbcc--:0:0:1:00:0:0:0:0:10",
        "hint start 4-3 --length 7 --score 2 5 --cube 2 --owner opponent",
        "hint start 2-1 --top 3 --rollout 1296",
        "hint start --rolls --png rolls.png",
    )
    add_position(parser)
    add_level(parser)
    parser.add_argument(
        "--top", type=at_least(1), default=5, metavar="N", help="plays to list (default: 5)"
    )
    parser.add_argument(
        "--rolls",
        action="store_true",
        help="show the temperature map instead: the equity after each of the 36 throws",
    )
    add_picture(parser, "the temperature map", of_board=False)

    stakes = parser.add_argument_group("the score and the cube, in place of those in the ID")
    stakes.add_argument("--length", type=at_least(0), metavar="N", help="of the match; 0 is money")
    stakes.add_argument("--score", type=at_least(0), nargs=2, metavar=("MOVER", "OPPONENT"))
    stakes.add_argument("--crawford", action="store_true", help="this is the Crawford game")
    stakes.add_argument("--cube", type=at_least(1), metavar="N", help="its value")
    stakes.add_argument(
        "--owner",
        choices=("mover", "opponent"),
        help="who owns the cube; a cube of 1 then becomes 2",
    )

    games = parser.add_argument_group("rollouts")
    games.add_argument(
        "--rollout", type=at_least(2), metavar="N", help="play each choice out N times"
    )
    games.add_argument(
        "--rollout-plies",
        type=int,
        choices=range(4),
        default=0,
        help="how deeply those games are played (default: 0)",
    )
    games.add_argument("--truncate", type=at_least(1), metavar="N", help="stop them after N turns")
    games.add_argument("--seed", type=at_least(0), default=0, metavar="N", help="for their dice")
    add_jobs(parser)


def run(arguments: Namespace) -> int:
    is_drawn = wants_picture(arguments)
    if is_drawn and not arguments.rolls:
        raise BackgammonError("--svg and --png go with --rolls; to draw the board, use show")
    if arguments.rolls and (roll := split_roll(arguments)[1]):
        raise BackgammonError(f"--rolls shows every roll: leave out either {roll} or --rolls")
    if arguments.rolls and arguments.rollout is not None:
        raise BackgammonError("--rolls and --rollout do not go together")
    if arguments.rollout is None and (arguments.truncate or arguments.rollout_plies):
        raise BackgammonError("--truncate and --rollout-plies go with --rollout")
    state = _with_stakes(read_state(arguments), arguments)
    coach = coach_for(arguments.level, arguments.plies, arguments.evaluator)
    if arguments.rolls:
        # The figures leave out a resignation, so the board does too.
        state = dataclasses.replace(state, resignation=None)
        if offers_made(state):
            state = state.after(Action.TAKE)
            complain("a double is pending, so these are the rolls after a take")
        equities = coach.roll_equities(state)
        if is_drawn:
            write_picture(arguments, draw.temperature_map(equities, **look(arguments)))
        else:
            print(f"{_board(state)}\n\n{_temperature_map(equities, COLOURS[state.turn])}")
        return OK
    if state.resignation and arguments.rollout is not None:
        raise BackgammonError(
            "the answer to a resignation cannot be rolled out: leave out --rollout"
        )
    is_due = state.dice is not None or state.is_over or offers_made(state) or state.resignation
    if not is_due and (why := why_no_double(state)):
        raise BackgammonError(f"add a roll, such as 3-1: there is no cube decision, as {why}")
    if arguments.rollout is not None and offers_made(state) > 1:
        offer = "beaver" if state.beaver_pending else "raccoon"
        raise BackgammonError(f"the answer to a {offer} cannot be rolled out: leave out --rollout")
    # A rollout has the last word on the cube, so that there is one verdict.
    advice = advise(state, coach, arguments.top, verdict=arguments.rollout is None)
    print(f"{_board(state)}\n\n{advice}", flush=True)
    if arguments.rollout is not None:
        print(f"\n{_roll_out(state, coach, arguments)}")
    return OK


def advise(
    state: GameState, coach: Coach, top: int = 5, language: str = "en", *, verdict: bool = True
) -> str:
    """The answer to a resignation, the best plays if there are dice, or else the cube decision."""
    if state.resignation:
        if coach.accepts(state):
            return translate(Message("Accept the resignation."), language)
        return translate(Message("Reject the resignation: playing on is worth more."), language)
    if state.dice is not None:
        return str(tables.plays(coach.rank(state)[:top], language=language))
    advice, doubler = coach.cube(state), translate(COLOURS[state.turn], language)
    if offers_made(state) > 1:
        assert state.to_act is not None
        name = translate(COLOURS[state.to_act], language)
        return str(tables.choices(cube_choices(advice, state), name, advice.answer, None, language))
    table = tables.cube(advice, doubler, language=language)
    if not verdict:
        return str(table)
    return f"{table}\n{tables.cube_verdict(advice, doubler, language=language)}"


def _board(state: GameState) -> str:
    """The board names the Crawford game, but not those after it, which have the same scores."""
    at_match_point = [points + 1 == state.match_length for points in state.score]
    has_rule = state.variant.cube and state.variant.crawford
    if has_rule and sum(at_match_point) == 1 and not state.is_crawford:
        return f"{draw.text(state)}\nThis is a post-Crawford game."
    return draw.text(state)


def _temperature_map(equities: dict[Dice, float], name: str) -> str:
    figures = {dice: decimal(equity, signed=True) for dice, equity in equities.items()}
    rows = [
        Row((str(die), *(figures[dice] for dice in throws)))
        for die, throws in enumerate(rolls.GRID, 1)
    ]
    worst, *_, best = sorted(equities, key=equities.__getitem__)
    average = decimal(rolls.average(equities), signed=True)
    summary = f"The average is {average}. The best roll is {best}, and the worst is {worst}."
    if figures[best] == figures[worst]:
        summary = "Every roll has the same equity."
    return f"The equity for {name} after each roll:\n{Table(('', *'123456'), rows, summary)}"


def _with_stakes(state: GameState, arguments: Namespace) -> GameState:
    length, score, variant = state.match_length, state.score, state.variant
    if arguments.length is not None:
        length = arguments.length or None
        score = score if length and state.match_length else (0, 0)
    if arguments.score is not None:
        if length is None:
            raise BackgammonError("--score needs a match: add --length")
        mover, opponent = arguments.score
        score = (mover, opponent) if state.turn is Player.WHITE else (opponent, mover)
    if length is not None:
        if max(score) >= length:
            first, second = score[state.turn], score[state.turn.opponent]
            advice = "" if arguments.score else ": give --score to replace the position's score"
            raise BackgammonError(f"at {first}-{second}, a {length}-point match is over{advice}")
        variant = for_match(variant)
    is_same_game = (length, score) == (state.match_length, state.score)
    has_cube = arguments.owner is not None or (arguments.cube or 1) > 1
    may_be_crawford = sum(points + 1 == length for points in score) == 1 and not has_cube
    is_crawford = arguments.crawford or (state.is_crawford and (is_same_game or may_be_crawford))
    with_score = functools.partial(
        dataclasses.replace,
        match_length=length,
        score=score,
        is_crawford=is_crawford,
        variant=variant,
    )

    cube = state.cube
    if arguments.cube is not None or arguments.owner is not None:
        owner = {"mover": state.turn, "opponent": state.turn.opponent}.get(arguments.owner)
        value = arguments.cube or max(cube.value, 2)
        cube = Cube(value, None if value == 1 and not owner else owner or cube.owner)
        if value > 1 and (why := why_no_cube(with_score(GameState(variant.start)))):
            raise BackgammonError(f"leave out --cube and --owner: {why}")
        if (cube.value == 1) != (cube.owner is None):
            raise BackgammonError("a cube above 1 needs --owner, and a cube of 1 has none")
    return with_score(state, cube=cube)


def _roll_out(state: GameState, coach: Coach, arguments: Namespace) -> str:
    choices: dict[str, Play | CubeAction]
    if state.dice is None:
        choices = {"No double": CubeAction.NO_DOUBLE, "Double, take": CubeAction.TAKE}
    else:
        ranked = coach.rank(state)[: arguments.top]
        choices = {tables.name_of(each.play): each.play for each in ranked}
    with pool(arguments.jobs) as executor:
        results = {
            name: coach.rollout(
                state,
                choice,
                games=arguments.rollout,
                seed=arguments.seed,
                executor=executor,
                plies=arguments.rollout_plies,
                truncate=arguments.truncate,
            )
            for name, choice in choices.items()
        }
    length = f" of at most {arguments.truncate} turns" if arguments.truncate else ""
    depth = "1 ply" if arguments.rollout_plies == 1 else f"{arguments.rollout_plies} plies"
    title = f"Rollout: {arguments.rollout:,} games{length}, at {depth}."
    if state.dice is not None:
        results = dict(sorted(results.items(), key=lambda item: -item[1].equity))
    rows = [_row(name, result) for name, result in results.items()]
    head = "Play" if state.dice else "Cube", "Equity", "95% margin", "Win", "Win G", "Lose G"
    if state.dice is not None:
        return f"{title}\n{Table(head, rows)}"
    rows.append(Row(("Double, drop", "+1.000", "", "", "", "")))
    advice = _cube_advice(state, coach, *results.values())
    if advice.should_beaver:
        rows.append(Row(("Double, beaver", f"{advice.equities[advice.answer]:+z.3f}", *[""] * 4)))
    return f"{title}\n{Table(head, rows, tables.cube_verdict(advice, COLOURS[state.turn]))}"


def _row(name: str, result: Rollout) -> Row:
    win, gammon, _, lose_gammon, _ = result.probabilities
    chances = (f"{chance:.1%}" for chance in (win, gammon, lose_gammon))
    return Row((name, f"{result.equity:+z.3f}", f"{result.margin:.3f}", *chances))


def _cube_advice(state: GameState, coach: Coach, rolling: Rollout, taken: Rollout) -> CubeAdvice:
    # The rollout gives the figures, and a look at 0 plies gives what the rules allow.
    return dataclasses.replace(
        Coach(0, evaluator=coach.evaluator).cube(state),
        no_double=rolling.equity,
        double_take=taken.equity,
        probabilities=taken.probabilities,
    )
