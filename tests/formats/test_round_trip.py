"""A game reads back from a file as it was, but for the losses that docs/formats.md lists."""

import dataclasses
import io

import pytest

import backgammon as bg
from backgammon import events, formats
from backgammon.cli._convert import _left_out
from backgammon.formats import mat, sgf
from random_records import random_records

ENDINGS = events.Adjudicated | events.Forfeited


def as_kept(game, lost):
    """Each event that a file keeps, with its state and comment. `lost` names the rest."""
    kept, comments = [], []
    said = {note.index: note.comment for note in game.notes.decisions}
    history = (*game.history, None, None)
    for index, (state, event) in enumerate(game.replay()):
        after, comment = history[index + 1], said.get(index)
        is_replaced = isinstance(after, events.Adjudicated)
        match event:
            case events.RolledOff():
                why = "roll-offs"
            case events.Rejected():
                why = "rejected resignations"
            case events.Resigned() if isinstance(after, events.Rejected):
                why = "rejected resignations"
            case events.Resigned() if not isinstance(after, events.Accepted):
                why = "unanswered resignations"
            case events.Resigned() if history[index + 2]:
                why = "accepted resignations"
            case events.Accepted() if is_replaced:
                why = "accepted resignations"
            case events.Adjudicated() if is_replaced:
                why = "rulings"
            case events.Forfeited() if is_replaced:
                why = "that a game was forfeited"
            case events.PositionSet(_, position) if position == state.position and not state.dice:
                why = "rulings"
            case _:
                why = None
        comments += [comment] if comment else []
        if why:
            lost.add(why)
            continue
        if isinstance(event, events.Forfeited):
            lost.add("that a game was forfeited")
            event = events.Adjudicated(game.result.winner, game.result.points)
        elif isinstance(event, events.Rolled):
            event = event.player, event.dice
        elif isinstance(event, events.PositionSet):
            event = event.position
        elif isinstance(event, events.Resigned):
            event = event, event.is_recorded
        if isinstance(event, events.Accepted) and kept:
            kept[-1][-1].extend(comments)
            comments = []
        # Before the roll-off, nobody is on turn and there are no automatic doubles yet.
        is_vague = state.is_opening or isinstance(event, events.Adjudicated)
        facts = None if is_vague else (state.position, state.cube, state.can_double)
        kept.append((event, facts, comments))
        comments = []
    result = game.result and (game.result.winner, game.result.points, game.result.win)
    end = result, game.state.score, game.state.is_crawford, game.cube, game.position
    kept.append((None, end, [*comments, said.get(len(game.history))]))
    return [(*rest, "\n".join(filter(None, comments))) for *rest, comments in kept]


def games_of(record):
    return record.games if isinstance(record, bg.Match) else [record]


@pytest.mark.parametrize("module", [mat, sgf])
def test_all_reads_back_but_the_listed_losses_and_convert_names_those(module):
    for seed in range(150):
        for record in random_records(seed):
            check(module, record, seed)


def check(module, record, seed):
    try:
        text = module.dumps(record)
    except bg.FormatError:
        kinds = [type(e) for e in record.history if type(e) in (events.Doubled, events.Rolled)]
        first = record.at(0)
        assert module is mat
        assert first.cube.owner or first.state.double_pending or kinds[0] is events.Doubled
        return
    again = formats.load(io.StringIO(text), lambda problem: None)
    lost, lost_again = set(), set()
    assert [as_kept(game, lost) for game in games_of(record)] == [
        as_kept(game, lost_again) for game in games_of(again)
    ], seed
    assert not lost_again
    facts = [dataclasses.replace(each.notes, decisions=(), tags=()) for each in (record, again)]
    assert (facts[0], sorted(record.notes.tags)) == (facts[1], sorted(again.notes.tags))
    assert (again.variant, again.players) == (record.variant, record.players)
    if isinstance(record, bg.Match):
        assert (again.score, again.is_crawford) == (record.score, record.is_crawford)
        if any(isinstance(entry, events.MatchForfeited) for entry in record.history):
            lost.add("that the match was forfeited")
        if scores_set(record) > scores_set(again):
            lost.add("rulings")
    elif record.at(0).state.resignation and not any(
        isinstance(event, events.Accepted | events.Rejected) for event in record.history[:1]
    ):
        lost.add("unanswered resignations")
    if places(record) != places(again):
        lost.add("the exact place of comments")
    assert {name.partition(" (")[0] for name in _left_out([record], [again])} == lost, seed


def test_mat_load_says_that_a_match_has_no_place_for_the_first_cube_decision():
    game = bg.Game.from_state(bg.GameState(bg.Position.start()))
    problems = []
    assert not mat.loads(mat.dumps(game), problems.append).game.can_double
    assert len(problems) == 1


def scores_set(match):
    return sum(type(entry) is events.ScoreSet for entry in match.history)


def places(record):
    """The kind of event on which each line of a comment stands."""
    return {
        line: [isinstance(e, ENDINGS) or type(e) for e in game.history[note.index :][:1]]
        for game in games_of(record)
        for note in game.notes.decisions
        for line in note.comment.splitlines()
    }
