"""A written match, played through the rules: its variant, its scores and its games in turn."""

import dataclasses
import itertools
from typing import Any, TypeAlias

from backgammon import events
from backgammon._base.errors import BackgammonError, FormatError, located, quote
from backgammon._rules.cube import CENTRED
from backgammon._rules.game import Game, record_of, repeat
from backgammon._rules.match import Match
from backgammon._rules.notes import Note
from backgammon._rules.player import Player
from backgammon._rules.state import GameState, with_notes
from backgammon._rules.variant import Variant
from backgammon.formats._problem import OnProblem, Problem, report
from backgammon.formats._replay import board, rules
from backgammon.formats._replay.entries import CubeTurn
from backgammon.formats._replay.game_replay import GameReplay
from backgammon.formats._replay.remarks import merged
from backgammon.formats._replay.results import settle
from backgammon.formats._replay.tags import opening_cube, read_variant, stated_cube, switch, word
from backgammon.formats._replay.turns import Roll
from backgammon.formats._replay.written import Tag, WrittenGame, WrittenMatch

Loaded: TypeAlias = Match | Game | GameState

_MAY_BE_GIVEN = (
    *(events.PositionSet, events.Rolled, events.Resigned),
    *(events.Doubled, events.Beavered, events.Raccooned),
)


def replay_all(
    matches: list[WrittenMatch], on_problem: OnProblem, variant: Variant | None, *, is_one: bool
) -> list[Loaded]:
    """The `Match`, `Game` or `GameState` of each. Oddities are reported in the file's order."""
    if is_one and len(matches) > 1:
        raise FormatError(
            f"a second match begins at {matches[1].unit} {matches[1].line};"
            f" formats.load_all reads all {len(matches):,}"
        )
    if on_problem is not None and not callable(on_problem):
        raise TypeError(f"on_problem must be callable, not {type(on_problem).__name__}")
    replays = [_best_replay(written, variant) for written in matches]
    loaded = []
    for number, replay in enumerate(replays, 1):
        written, found = replay.written, sorted(replay.oddities, key=lambda oddity: oddity[0])
        problems = [Problem(*oddity, number, written.unit) for oddity in found]
        for problem in problems:
            report(problem, on_problem)
        oddities = tuple((problem.game, str(problem)) for problem in problems)
        loaded.append(replay.loaded(oddities))
    return loaded


def _best_replay(written: WrittenMatch, given: Variant | None) -> "_MatchReplay":
    is_jacoby_assumed = rules.read_galaxy_money(written, given) or "jacoby" not in written.tags
    with located("the tags do not give possible rules"):
        variant, oddities = read_variant(written, given)
    best = _MatchReplay(written, variant)

    def fits_better(**changes: Any) -> bool:
        nonlocal best
        other = _MatchReplay(written, dataclasses.replace(best.match.variant, **changes))
        best = min(best, other, key=lambda replay: len(replay.oddities))
        return best is other

    # A site may write the same variation for every game.
    if best.oddities and given and given.start != variant.start:
        fits_better(start=given.start)
    # GNU Backgammon does not say whether a session had the Jacoby rule, but its points may show it.
    if best.oddities and variant.cube and is_jacoby_assumed and not written.length:
        fits_better(jacoby=not variant.jacoby)
    if best.oddities and (limit := variant.cube_limit) and fits_better(cube_limit=None):
        oddities.append((written.line, f"the cube goes past its limit of {limit}; it stands"))
    if given and (why := rules.why_unused(given, best.match.variant)):
        oddities.append((written.line, why))
    if given is None and variant.cube and not (best.match.variant.jacoby or variant.beavers):
        best.cube_is_assumed = stated_cube(written) is None
    best.oddities += [(line, 0, message) for line, message in written.oddities + oddities]
    return best


class _MatchReplay:
    def __init__(self, written: WrittenMatch, variant: Variant) -> None:
        games = written.games
        self.written, self.number, self.cube_is_assumed = written, 0, False
        self.oddities: list[tuple[int, int, str]] = []
        self.notes: list[Note] = []
        self.left_out: set[str] = set()
        self.cut_short: tuple[int, ...] = ()
        # Whether the score so far is the sum of results, against which the next can be checked.
        self.is_summed = False
        self.lone_game: Game | None = None
        first = games[0] if games else WrittenGame(written.line)
        with located(f"{written.unit} {first.score_line}"):
            self.match = Match(
                written.length or None,
                variant=variant,
                players=written.names,
                score=first.score or (0, 0),
                is_crawford=rules.begins_with_crawford(written, first, variant),
            )
        for game, following in zip(games, [*games[1:], None], strict=False):
            self.number += 1
            if not self._prepare(game):
                break
            self._play(game, following)
            if following and (tag := game.tags.get("finalscore")):
                why = "it belongs after the last game"
                self._report(tag.line, f"the tag FinalScore {quote(tag.text)} is left out: {why}")
        else:
            self._apply_final_score(games[-1].tags if games else written.tags)

    def loaded(self, oddities: tuple[tuple[int, str], ...]) -> Loaded:
        """What the file holds, with its notes."""
        decisions, loaded = self.notes, self.lone_game or self.match
        is_position = self.lone_game and self.written.holds == "Position"
        if is_position:
            decisions = [dataclasses.replace(note, index=0) for note in decisions]
        groups = itertools.groupby(decisions, lambda note: (note.game, note.index))
        found = (merged(list(group)) for _, group in groups)
        kept = tuple(note for note in found if note != Note(note.game, note.index))
        loaded.notes = notes = self.written.notes
        if kept or oddities or self.left_out or self.cube_is_assumed:
            loaded.notes = dataclasses.replace(
                notes,
                decisions=kept,
                left_out=(*notes.left_out, *sorted(self.left_out)),
                oddities=oddities,
                cut_short=self.cut_short,
                cube_is_assumed=self.cube_is_assumed,
            )
        if is_position and isinstance(loaded, Game):
            notes = dataclasses.replace(loaded.notes, players=loaded.players)
            return with_notes(loaded.state, notes)
        return loaded

    def _report(self, line: int, message: str) -> None:
        self.oddities.append((line, self.number, message))

    def _prepare(self, written: WrittenGame) -> bool:
        """Bring the score to what the game's heading says. False if no game can follow."""
        match, length, summed = self.match, self.written.length, self.match.score
        score = written.score or summed
        if written.score is None:
            self._report(written.line, "the game has no score line")
        if length and max(score) >= length:
            rest = self.written.games[self.number - 1 :]
            has_more = any(g.entries or g.outcome or g.oddities or g.tags for g in rest)
            if has_more or not match.is_over:
                self._report(written.line, "the match is over; the rest of the file is left out")
            return False
        if score != summed:
            if self.is_summed and not switch(written.tags, "ScoreSet"):
                self._report(
                    written.score_line,
                    f"the score is given as {_shown(score)}, but the games so far add up to"
                    f" {_shown(summed)}; the written score stands",
                )
            # One ruling may have set both the score and the Crawford game.
            is_crawford = switch(written.tags, "CrawfordGame")
            if is_crawford is None and rules.is_past_crawford(match, score):
                is_crawford = False
            try:
                match.set_score(score, is_crawford=is_crawford)
            except BackgammonError:
                match.set_score(score)
        # A 1-point match has no Crawford game, though some programs flag its only one.
        if length < 2 or not match.variant.crawford:
            return True
        is_due, is_crawford = match.is_crawford, switch(written.tags, "CrawfordGame")
        if (is_due or is_crawford) and (line := rules.cube_turned_at(written)):
            if is_crawford or (self.is_summed and is_crawford is None):
                self._report(line, "the cube is turned in the Crawford game; it stands")
            is_crawford = False
        if is_crawford not in (None, is_due):
            self._set_score(written.line, score, is_crawford)
        return True

    def _play(self, written: WrittenGame, following: WrittenGame | None) -> None:
        match = self.match
        cube = 1
        if most := match.variant.automatic_doubles:
            cube = opening_cube(self.written, written, written.first_turns().get("double"))
            cube = min(cube, 1 << most, match.variant.cube_limit or cube)
        game = match.new_game(first=_starter(written), cube=cube)
        is_alone = len(self.written.games) == 1
        if is_alone and self._is_lone(game, written):
            game = self.lone_game = self._start_alone(game, written)
        elif word(self.written.tags, "Holds") == "game" and _may_double_first(game, written):
            why = "a match's game has no cube decision before its first roll, so that is left out"
            advice = "; formats.load reads this file as a Game" if is_alone else ""
            self._report(written.line, why + advice)
        replay = GameReplay(game, written, self.number, self._report)
        replay.play_entries()
        next_score = following.score if following else None
        points = settle(replay, next_score, has_jacoby_tag="jacoby" in self.written.tags)
        self.notes += replay.notes
        if replay.has_stopped:
            self.cut_short += (self.number,)
        if replay.has_lost_analysis:
            self.left_out.add("analysis of the cube")
        if replay.written.has_rejected_resignation:
            self.left_out.add("rejected resignations")
        state = replay.record.state
        result, self.is_summed = state.result, state.result is not None
        for line, message in written.oddities:
            self._report(line, message)
        if game is self.lone_game:
            self._start_later(game, word(written.tags, "StartsAfter"))
            return
        if result is None:
            is_abandoned = word(written.tags, "Ending") == "abandoned"
            if following and not is_abandoned:
                self._report(written.line, "the game has no result; it stays unfinished")
            if following or is_abandoned:
                match.abandon_game()
        elif points:
            winner, score = result.winner, list(state.score)
            # GNU Backgammon's SGF has automatic doubles in each result, but not in the score.
            if next_score and cube * (next_score[winner] - score[winner]) == points:
                points //= cube
            if points < result.points:
                score[winner] += points
                match.set_score(score)
        if written.ends_match and written.outcome and match.length and not match.is_over:
            why = f"the score is {_shown(match.score)} in a match to {match.length}; it goes on"
            self._report(written.outcome.line, f"the match is said to be won, but {why}")

    def _is_lone(self, game: Game, written: WrittenGame) -> bool:
        """A match's games begin with the cube centred and a roll; a lone game begins anywhere."""
        if self.written.holds == "Match":
            return False
        set_up, after = written.opening()
        starts_late = set_up and (
            isinstance(after, CubeTurn) or set_up.cube not in (None, game.cube)
        )
        return bool(self.written.holds or starts_late)

    def _start_alone(self, game: Game, written: WrittenGame) -> Game:
        state, (set_up, _) = game.state, written.opening()
        is_opening = switch(written.tags, "FromOpening")
        if (
            is_opening
            or not set_up
            or (set_up.board is None and set_up.cube == game.cube != CENTRED)
        ):
            return Game.from_state(state, players=game.players)
        with located(f"{self.written.unit} {set_up.line}"):
            position = state.position
            if set_up.board is not None:
                cells = board.set_up(set_up, state)
                # The replay must not add those checkers a second time.
                whole = set_up._replace(board=cells, kept=frozenset())
                written.entries[written.entries.index(set_up)] = whole
                cells = cells if state.turn is Player.WHITE else board.turned(cells)
                sides = position.flip() if switch(written.tags, "SidesSwapped") else position
                position = board.position_of(cells, sides.checkers)
            state = dataclasses.replace(state, needs_roll_off=False, is_opening=False)
            state = dataclasses.replace(state, position=position, cube=set_up.cube or game.cube)
        return Game.from_state(state, players=game.players)

    def _start_later(self, game: Game, tag: str) -> None:
        """Make the first board, roll or offers part of the start: no player chose them."""
        if tag not in ("1", "2", "3", "4"):
            return
        count, history = int(tag), game.history
        if sum(isinstance(event, _MAY_BE_GIVEN) for event in history[:count]) < count:
            return
        self.lone_game = Game.from_state(record_of(game).state_at(count), players=game.players)
        for event in history[count:]:
            repeat(self.lone_game, event)
        self.notes = [
            dataclasses.replace(note, index=note.index - count)
            if note.index >= count
            else Note(note.game, 0, note.comment)
            for note in self.notes
        ]

    def _apply_final_score(self, tags: dict[str, Tag]) -> None:
        if tag := tags.get("finalscore"):
            white, black = map(int, tag.text.strip().split("-"))
            self._set_score(tag.line, (white, black), switch(tags, "CrawfordNext"))

    def _set_score(self, line: int, score: tuple[int, int], is_crawford: bool | None) -> None:
        try:
            self.match.set_score(score, is_crawford=is_crawford)
        except BackgammonError as error:
            self._report(line, f"a tag is left out: {error}")


def _starter(written: WrittenGame) -> Player | None:
    """Who acts first, if the file shows it."""
    for entry in written.entries:
        if isinstance(entry, (Roll, CubeTurn)):
            return entry.player
    named = {str(player).lower(): player for player in Player}.get(word(written.tags, "Starter"))
    set_up, _ = written.opening()
    return named or (set_up.turn if set_up else None)


def _may_double_first(game: Game, written: WrittenGame) -> bool:
    """Whether a game that was written as starting from a position began with a cube decision."""
    if "fromopening" in written.tags or "startsafter" in written.tags or not written.opening()[0]:
        return False
    return dataclasses.replace(game.state, needs_roll_off=False, is_opening=False).can_double


def _shown(score: tuple[int, int]) -> str:
    return f"{quote(score[0])}-{quote(score[1])}"
