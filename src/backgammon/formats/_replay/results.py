"""Compares a game's written result with the result of its replay."""

from collections.abc import Iterable

from backgammon._base.errors import quote
from backgammon._board.win import Win
from backgammon._rules.cube import CENTRED
from backgammon._rules.player import Player
from backgammon._rules.refusals import why_no_resignation
from backgammon._rules.scoring import counted_win
from backgammon.formats._replay.game_replay import GameReplay
from backgammon.formats._replay.tags import resigned_win, word
from backgammon.formats._replay.written import Outcome


def settle(
    replay: GameReplay, next_score: tuple[int, int] | None, *, has_jacoby_tag: bool
) -> int | None:
    """Give the game its result, by the players' own actions where they explain it.

    Returns the points that count in the score. They are fewer than the game's own where a site
    has capped those of the game that won the match.
    """
    game, outcome = replay.game, replay.written.outcome
    if outcome is None:
        return None
    is_ruling, state = word(replay.written.tags, "Ending") == "ruling", replay.record.state
    if (result := state.result) and not is_ruling:
        # Nearly always, the board, the written result and the next score agree.
        winner, loser = result.winner, 1 - result.winner
        is_scored = next_score is None or next_score[loser] <= state.score[loser]
        if is_scored and outcome.winner is winner and outcome.points == result.points:
            return result.points
    # A ruling may well go against the board.
    is_plain = is_ruling and outcome.is_certain
    winner = outcome.winner if is_plain else _winner(replay, outcome, next_score)
    points = outcome.points or _unwritten_points(replay, outcome)
    if is_ruling:
        game.adjudicate(winner, points)
        return points
    if (win := resigned_win(replay.written)) and not (game.is_over or replay.has_stopped):
        _concede(replay, winner, points, points, [win])
    if _is_uncounted_gammon(replay, winner, points, next_score, has_jacoby_tag):
        if not game.is_over:
            _resign(replay, winner, Win(points))
        return 1
    if not (game.is_over or replay.has_stopped):
        _concede(replay, winner, points, points)
    result, length = game.result, game.state.match_length
    if result and (result.winner, result.points) == (winner, points):
        return points

    def report(why: str, done: str = "the written result stands") -> None:
        written = f"{quote(game.players[winner])} wins {quote(points)}"
        replay.report(outcome.line, f"{written}, but {why}; {done}")

    needed = length - game.state.score[winner] if length else None
    cube = f"with the cube at {quote(game.cube.value)}"
    is_checkable = not (replay.cube_is_invalid or replay.has_stopped)
    if result and result.winner is not winner:
        report("the opponent won on the board")
    elif result and is_checkable:
        why = f"the rules give {quote(result.points)} {cube}"
        is_cap = points < result.points or points == length
        if needed and is_cap and min(points, result.points) >= needed:
            report(why, "either wins the match")
            return min(points, result.points)
        report(why)
    elif needed and points >= needed and (is_checkable or not _some_cube_gives(points)):
        report(f"no resignation gives that {cube}", "read as a resigned match")
        if not (is_checkable and _concede(replay, winner, needed, None)):
            game.adjudicate(winner, needed)
        return needed
    elif is_checkable:
        report(f"no resignation gives that {cube}")
    game.adjudicate(winner, points)
    return points


def _unwritten_points(replay: GameReplay, outcome: Outcome) -> int:
    """Those of the board, or else of a single game."""
    game, winner = replay.game, outcome.winner
    if game.result and game.result.winner is winner:
        return game.result.points
    length, points = game.state.match_length, game.cube.value
    if length is None or game.state.score[winner] + points < length:
        replay.report(outcome.line, "the result gives no points; read as a single game")
    return points


def _winner(replay: GameReplay, outcome: Outcome, next_score: tuple[int, int] | None) -> Player:
    """The written winner, unless the layout is unclear or both the board and the score disagree."""
    game = replay.game
    on_board = game.result.winner if game.result else None
    gainers = [p for p in Player if next_score and next_score[p] > game.state.score[p]]
    by_score = gainers[0] if len(gainers) == 1 else None
    if not outcome.is_certain or (outcome.is_beside_play and on_board):
        if outcome.doubt and not (by_score or on_board):
            name = quote(game.players[outcome.winner])
            replay.report(outcome.line, f"{outcome.doubt}; read as a win for {name}")
        if outcome.is_certain and not by_score and on_board is not outcome.winner:
            name = quote(game.players[outcome.winner])
            why = f"the win is in the column of {name}, but the opponent won on the board"
            replay.report(outcome.line, f"{why}; the board stands")
        return by_score or on_board or outcome.winner
    if on_board is by_score is outcome.winner.opponent:
        replay.report(
            outcome.line,
            f"the win is written for {quote(game.players[outcome.winner])}, but the board and the"
            " next score give it to the opponent; they stand",
        )
        return outcome.winner.opponent
    return outcome.winner


def _is_uncounted_gammon(
    replay: GameReplay,
    winner: Player,
    points: int,
    next_score: tuple[int, int] | None,
    has_jacoby_tag: bool,
) -> bool:
    """GNU Backgammon writes the points of a win that the Jacoby rule then counts as single."""
    game = replay.game
    if not game.variant.jacoby or game.cube != CENTRED or points not in (2, 3):
        return False
    if game.result:
        is_that_win = (game.result.winner, game.position.outcome) == (winner, points)
    else:
        is_that_win = not (replay.has_stopped or why_no_resignation(Win(points), game.variant))
    if next_score is None:
        return is_that_win and not has_jacoby_tag
    return is_that_win and next_score[winner] == game.state.score[winner] + 1


def _resign(replay: GameReplay, winner: Player, win: Win) -> None:
    is_recorded = replay.written.shows_resignation or bool(resigned_win(replay.written))
    replay.record.push("resign", winner.opponent, (win, is_recorded))
    replay.game.accept()


def _concede(
    replay: GameReplay, winner: Player, least: int, most: int | None, wins: Iterable[Win] = Win
) -> bool:
    """End the game by the smallest resignation whose points are in this range, if there is one."""
    game = replay.game
    for win in wins:
        points = game.cube.value * counted_win(win, game.cube, game.variant)
        if least <= points <= (most or points) and not why_no_resignation(win, game.variant):
            _resign(replay, winner, win)
            return True
    return False


def _some_cube_gives(points: int) -> bool:
    return points // (points & -points) <= Win.BACKGAMMON
