"""What happened in a game and what it waits for, as sentences with the players' names."""

from backgammon._base.errors import quote
from backgammon._base.messages import Message
from backgammon._rules import events
from backgammon._rules.action import Phase
from backgammon._rules.player import Player
from backgammon._rules.record import Record
from backgammon._rules.refusals import waiting_for
from backgammon._rules.scoring import Ending, result_sentence, win_name
from backgammon._rules.variant import is_tavla

_THROW = Message("{white} {first}, {black} {second}")
_SENTENCES = {
    events.Took: Message("{name} takes."),
    events.Dropped: Message("{name} drops."),
    events.Doubled: Message("{name} doubles to {value}."),
    events.Beavered: Message("{name} beavers to {value}."),
    events.Raccooned: Message("{name} raccoons to {value}."),
    events.Accepted: Message("{name} accepts."),
    events.Rejected: Message("{name} rejects the offer, and the game goes on."),
    events.Adjudicated: Message("A director gives the game to {name}."),
    events.PositionSet: Message("A director changes the board."),
    events.Forfeited: Message("{name} forfeits."),
    events.TimedOut: Message("{name} runs out of time."),
}
_MATCH_ENDINGS: dict[Ending | None, Message] = {
    Ending.TIME: Message("{name} wins the match on time."),
    Ending.FORFEIT: Message("{name} wins the match by forfeit."),
}


def tell(record: Record, index: int, names: tuple[str, str]) -> str:
    """The event with this index."""
    before, event = record.state_at(index), record.event_at(index)
    name = names[event.player]
    match event:
        case events.RolledOff(_, thrown):
            told = ""
            for first, second in zip(thrown[::2], thrown[1::2], strict=True):
                throw = _THROW.filled(white=names[0], first=first, black=names[1], second=second)
                told = Message("{first}; {second}", first=told, second=throw) if told else throw
            told = Message("Roll-off: {throws}. {name} starts.", throws=told, name=name)
            if (cube := record.state_at(index + 1).cube) == before.cube:
                return told
            return Message("{told} A tie turns the cube to {value}.", told=told, value=cube.value)
        case events.Rolled(_, dice, _):
            call = f"{dice} ({dice.tavla_name})" if is_tavla(before.variant) else str(dice)
            return Message("{name} rolls {dice}.", name=name, dice=call)
        case events.Played(_, play) if play.is_pass:
            return Message("{name} cannot move.", name=name)
        case events.Played(_, play):
            return Message("{name} plays {play}.", name=name, play=str(play))
        case events.Doubled() | events.Beavered() | events.Raccooned():
            after = record.state_at(index + 1)
            value = quote(after.cube.value << after.double_pending)
            return _SENTENCES[type(event)].filled(name=name, value=value)
        case events.Resigned(_, win):
            offer = win_name(win, before.variant)
            return Message("{name} offers to resign {win}.", name=name, win=offer)
    return _SENTENCES[type(event)].filled(name=name)


def status(record: Record, names: tuple[str, str]) -> str:
    """The game's result, or else what it waits for."""
    state, phase, clocks = record.state, record.phase, record.clocks
    if state.result:
        sentence = result_sentence(state.result, names)
    elif phase is Phase.ABANDONED:
        sentence = Message("The game was abandoned")
    elif clocks and (late := clocks.out_of_time(clocks.now())):
        sentence = Message("{name} has run out of time", name=names[late])
    elif clocks and clocks.is_paused:
        sentence = Message("The match is paused")
    elif phase is Phase.ROLL_OFF:
        sentence = Message("The roll-off decides who starts")
    else:
        sentence = waiting_for(state, phase, names)
    return Message("{sentence}.", sentence=sentence)


def match_status(winner: Player | None, ending: Ending | None, names: tuple[str, str]) -> str:
    """Who has won a match, if anyone."""
    words = _MATCH_ENDINGS.get(ending, Message("{name} wins the match."))
    return "" if winner is None else words.filled(name=names[winner])
