"""The trees of an SGF file as written matches: their first nodes, and where one match ends."""

import dataclasses
import re
from collections.abc import Iterator

from backgammon._base.errors import FormatError, quote
from backgammon._rules.notes import Notes
from backgammon._rules.player import DEFAULT_NAMES
from backgammon._rules.variant import TOURNAMENT
from backgammon.formats._kinds import OUTSIDE, left_out
from backgammon.formats._replay.entries import CubeTurn, Remark, SetUp
from backgammon.formats._replay.own_tags import RULES, RULINGS, is_readable, take_tags
from backgammon.formats._replay.remarks import is_only_a_date, read_date
from backgammon.formats._replay.tags import ON_OFF, switch, tag_key, word
from backgammon.formats._replay.turns import Roll
from backgammon.formats._replay.written import (
    MAX_DIGITS,
    MAX_GAMES,
    Outcome,
    Tag,
    WrittenGame,
    WrittenMatch,
    composed,
)
from backgammon.formats._sgf.analysis import has_own_luck_mark, with_program
from backgammon.formats._sgf.nodes import read_nodes
from backgammon.formats._sgf.points import CUBE_OWNER, PLAYERS
from backgammon.formats._sgf.syntax import Node, main_lines

MAX_SIZE = 32_000_000

TAGS = "ZZ"
"""A property of this library's own, with a ``Name:value`` for each tag that SGF has no word for."""
NO_GAME = "No game"
FACTS = {"EV": "event", "RO": "round", "PC": "place", "AN": "annotator", "GC": "comment"}
VARIATIONS = {
    "Nackgammon": "NackGammon",
    **{f"Hypergammon{count}": f"HyperGammon ({count})" for count in (1, 2, 3)},
}
RATINGS = {"WR": "Player 1 Elo", "BR": "Player 2 Elo"}
# With GS, GW, GB and MR, which only sum up the analysis.
_FIRST_NODE = "FF GM CA AP MI PW PB DT RU RE GS"
_LATER_NODES = "W B C AE AW AB CV CP CO PL DI A DA DO BM DC BC LU ZA ZB ZD GW GB MR"
READ = {*FACTS, TAGS, *_FIRST_NODE.split(), *_LATER_NODES.split()}
_READ_LATER = {*_LATER_NODES.split(), "GS"}
# Only a match's first game gives these, and only their first value is read.
_OF_THE_MATCH = {*FACTS, "DT", "PW", "PB"} - {"GC"}
_MATCH_KEYS = {*RULES, "money", "holds", "doubled"}
_RULE_WORDS = {"crawford", "jacoby", "nocube", "hyper", *map(str.lower, VARIATIONS)}
_MATCH_INFO = ("length", "game", "ws", "bs")

_WITHOUT_CRAWFORD = dataclasses.replace(TOURNAMENT, crawford=False)
_MOST_NAMED = 20
_OTHER_GAMES = {"1": "Go", "2": "Othello", "3": "chess", "4": "Gomoku", "7": "Chinese chess"}
_OTHER_GAMES |= {"8": "shogi", "9": "Lines of Action", "11": "Hex", "18": "Amazons"}
_NUMBER = re.compile(rf"[0-9]{{1,{MAX_DIGITS}}}")
_RESULT = re.compile(rf"([WB]) *\+ *([0-9]{{0,{MAX_DIGITS}}})(?![0-9])")
_PLAIN_RESULT = re.compile(r"[WB] *\+ *[0-9]* *(?:R|RESIGN)?")
# PlayStrategy's older files write a result as in chess, with no points.
_CHESS_RESULTS = {"1-0": "W+", "0-1": "B+"}


def parse(text: str) -> list[WrittenMatch]:
    """A `WrittenMatch` for each match in the file."""
    matches: list[WrittenMatch] = []
    last_number, outside = -1, list[str]()
    for count, (nodes, has_variations) in enumerate(main_lines(text, outside), 1):
        root = nodes[0]
        if count > MAX_GAMES:
            raise FormatError(f"line {root.line}: a file holds up to {MAX_GAMES:,} games")
        _check_is_backgammon(root)
        # CP is SGF's copyright notice, and also GNU Backgammon's word for the cube's owner.
        if not CUBE_OWNER.fullmatch(root.text("CP").strip()):
            root.properties["Copyright"] = root.properties.pop("CP")
        info = _match_info(root)
        game = WrittenGame(root.line, (info.get("ws", 0), info.get("bs", 0)), root.line)
        number = info.get("game", last_number + 1)
        is_ours = any(tag_key(n) == "holds" and is_readable("holds", v) for _, n, v in _tags(root))
        # In our own files, only the first game of a match has the tag `Holds`.
        starts_again = is_ours or (
            number <= last_number and (game.score == (0, 0) or matches[-1].holds == "Position")
        )
        if not matches or starts_again or _differ(matches[-1], root, info):
            matches.append(_begin_match(root, info))
            first, rules = root, _rule_words(root) & _RULE_WORDS
        elif "ws" not in info:
            game.score = None
        last_number = number
        game.oddities += [(root.line, why) for why in _contradictions(root, rules)]
        _read_tags(matches[-1], game, root, is_first=root is first)
        later = _read_game(matches[-1], game, nodes, is_ours=is_ours)
        variations = ["side variations"] * has_variations
        has_marks = bool(later & {"GB", "GW"}) and any(map(has_own_luck_mark, nodes[1:]))
        marks = ["marks of lucky and unlucky rolls"] * has_marks
        _name_the_rest(matches[-1], variations + marks + _unread(root, first, later))
    if not matches:
        raise FormatError("this is not an SGF file: it has no game, which would begin with '(;'")
    for match in matches:
        _keep_tags(match)
    if rest := "\n".join(outside).strip():
        _name_the_rest(matches[0], [OUTSIDE])
        if why := left_out(rest):
            matches[0].oddities.append((1, why))
    return matches


def _check_is_backgammon(root: Node) -> None:
    # A file that names no game is Go.
    kind = root.text("GM").partition(":")[0].strip() or "1"
    if kind != "6":
        name = _OTHER_GAMES.get(kind, f"type {quote(kind)}")
        raise FormatError(f"line {root.line}: this SGF file is a game of {name}, not of backgammon")


def _pairs(root: Node, name: str) -> dict[str, str]:
    pairs = {}
    for value in root.properties.get(name, ()):
        key, _, text = value.partition(":")
        pairs[tag_key(key)] = text.strip()
    return pairs


def _match_info(root: Node) -> dict[str, int]:
    info = {}
    for key, text in _pairs(root, "MI").items():
        if key in _MATCH_INFO:
            if not _NUMBER.fullmatch(text) or (key == "length" and len(text) > 9):
                raise FormatError(f"line {root.line}: {key} in MI cannot be {quote(text)}")
            info[key] = int(text)
    return info


def _rules(root: Node) -> list[str]:
    # PlayStrategy's older files name the start only in SU.
    words = f"{root.text('RU')}:{root.text('SU')}".lower().split(":")
    return [*map(str.strip, words)]


def _rule_words(root: Node) -> set[str]:
    """The words of RU. The Crawford game implies the Crawford rule."""
    words = root.text("RU").lower().replace("crawfordgame", "crawford").split(":")
    return set(map(str.strip, words)) - {""}


def _contradictions(root: Node, rules: set[str]) -> Iterator[str]:
    """Where a game's first node disagrees with itself, or with the `rules` of the first game."""
    info = _pairs(root, "MI")
    for value in root.properties.get("MI", ()):
        name, _, text = value.partition(":")
        if (key := tag_key(name)) in _MATCH_INFO and text.strip() != info[key]:
            yield f"{quote(value)} in MI is left out: a later value replaces it"
    if "RU" in root.properties and _rule_words(root) & _RULE_WORDS != rules:
        yield f"{quote(root.text('RU'))} in RU is not applied: the first game has other rules"


def _names(root: Node, usual: tuple[str, str] = DEFAULT_NAMES) -> tuple[str, str]:
    given, (white, black) = root.properties, usual
    return given["PW"][0] if "PW" in given else white, given["PB"][0] if "PB" in given else black


def _begin_match(root: Node, info: dict[str, int]) -> WrittenMatch:
    length, rules = info.get("length", 0), _rules(root)
    # GNU Backgammon names each rule that is on. Other programs may not know of some.
    is_complete = root.text("AP").startswith("GNU Backgammon")
    tags = {"variation": "Backgammon", "cube": "On"} if is_complete else {}
    if length and (is_complete or "RU" in root.properties):
        tags["crawford"] = ON_OFF["crawford" in rules or "crawfordgame" in rules]
    if is_complete or "jacoby" in rules:
        tags["jacoby"] = ON_OFF["jacoby" in rules]
    if "nocube" in rules:
        tags["cube"] = "Off"
    for rule, name in VARIATIONS.items():
        if rule.lower() in rules or (rule == "Hypergammon3" and "hyper" in rules):
            tags["variation"] = name
    written = WrittenMatch(root.line, length, _names(root))
    written.usual_rules = _WITHOUT_CRAWFORD if length else TOURNAMENT
    written.tags = {key: Tag(root.line, text) for key, text in tags.items()}
    facts = {field: root.text(name) for name, field in FACTS.items()}
    facts["comment"] = _game_comment(root)
    date = read_date(root.text("DT"))
    written.other_tags = [
        (RATINGS.get(name, name), value)
        for name, values in root.properties.items()
        if name not in READ or (name == "DT" and not is_only_a_date(root.text("DT")))
        for value in values
    ]
    written.notes = Notes(date=date, **facts)  # type: ignore[arg-type]
    return written


def _differ(match: WrittenMatch, root: Node, info: dict[str, int]) -> bool:
    """Whether a game cannot belong to the match before it."""
    other_length = info.get("length", match.length) != match.length
    return other_length or composed(*_names(root, match.names)) != composed(*match.names)


def _game_comment(root: Node) -> str:
    return "\n".join(root.properties.get("GC", ()))


def _tags(root: Node) -> list[tuple[int, str, str]]:
    return [(root.line, *value.partition(":")[::2]) for value in root.properties.get(TAGS, ())]


def _read_tags(written: WrittenMatch, game: WrittenGame, root: Node, *, is_first: bool) -> None:
    tags = take_tags(
        written, _tags(root), lambda key, _: key in RULINGS or (is_first and key in _MATCH_KEYS)
    )
    game.tags |= {key: tag for key, tag in tags.items() if key in RULINGS}
    if is_first:
        for key in sorted(tags.keys() & written.tags.keys()):
            meaning = word if key == "variation" else switch
            if meaning(tags, key) != meaning(written.tags, key):
                why = f"RU and the tag {key.title()} {quote(tags[key].text)} disagree"
                written.oddities.append((root.line, f"{why}; the tag stands"))
        written.tags |= tags
        _keep_tags(written)


def _keep_tags(written: WrittenMatch) -> None:
    """Move the tags that were not read to the notes."""
    tags, written.other_tags = (*written.notes.tags, *written.other_tags), []
    written.notes = dataclasses.replace(written.notes, tags=tags)


def _unread(root: Node, first: Node, later: set[str]) -> list[str]:
    """The properties of a game that have a value which is neither read nor kept.

    `first` is the root of the match's first game, and `later` the properties of the later nodes.
    """
    names = later - _READ_LATER
    for name, values in root.properties.items():
        is_new = root is not first and values != first.properties.get(name)
        if is_new and (name in _OF_THE_MATCH or name not in READ):
            names.add(name)
        if len(set(values)) > 1 and (name in _OF_THE_MATCH or name in ("RE", "RU")):
            names.add(name)
    result = root.text("RE").strip().upper()
    has_more = {
        "MI": _pairs(root, "MI").keys() - _MATCH_INFO,
        "RU": _rule_words(root) - _RULE_WORDS,
        "RE": _RESULT.match(result) and not _PLAIN_RESULT.fullmatch(result),
    }
    more = [f"a part of the property {name}" for name, rest in has_more.items() if rest]
    return [f"the property {name}" for name in sorted(names)] + more


def _name_the_rest(written: WrittenMatch, found: list[str]) -> None:
    """Name what has no place in the notes."""
    notes = written.notes
    if new := [each for each in found if each not in notes.left_out]:
        written.notes = dataclasses.replace(notes, left_out=(*notes.left_out, *new)[:_MOST_NAMED])


def _read_game(
    written: WrittenMatch, game: WrittenGame, nodes: list[Node], *, is_ours: bool
) -> set[str]:
    """Add a game to the match. Returns the properties of its later nodes."""
    root = nodes[0]
    # A later game may have a comment of its own.
    if (comment := _game_comment(root)) not in ("", written.notes.comment):
        game.entries.append(Remark(comment))
    is_crawford = "crawfordgame" in _rules(root)
    # GNU Backgammon and this library mark the Crawford game. Other programs may not.
    would_say = root.text("AP").startswith("GNU Backgammon") or is_ours
    follows_a_result = written.games and written.games[-1].outcome
    if is_crawford or (would_say and "RU" in root.properties and not follows_a_result):
        game.tags.setdefault("crawfordgame", Tag(root.line, ON_OFF[is_crawford]))
    said = root.text("RE").strip().upper()
    if (result := _RESULT.match(_CHESS_RESULTS.get(said, said))) and result[2] != "0":
        game.outcome = Outcome(root.line, PLAYERS[result[1]], int(result[2] or 0))
    elif said not in ("", "*", "?"):
        why = f"{quote(root.text('RE'))} is left out: it is not a win such as 'W+2'"
        game.oddities.append((root.line, why))
    if _has_last_cube(nodes):
        for name in ("CV", "CO"):
            root.properties.pop(name, None)
    holds = word(written.tags, "Holds")
    may_be_position = holds in ("", "position") and not (written.games or game.outcome)
    actions, later = read_nodes(game, nodes, written.length > 0, may_be_position, bool(holds))
    written.notes = with_program(written.notes, root, later)
    if holds == NO_GAME.lower() and not (written.games or game.entries or game.outcome):
        return later
    written.games.append(game)
    written.holds = "Match" if holds == "match" else "Game" if holds == "game" else None
    actions -= _drop_hinted_answer(game)
    may_be_position &= actions <= 1 or holds == "position"
    if may_be_position and _is_position(game, nodes, is_ours=bool(holds)):
        written.holds = "Position"
        _take_back_action(written, game, nodes[-1], is_ours=bool(holds))
    return later


def _has_last_cube(nodes: list[Node]) -> bool:
    """PlayStrategy writes in the first node the cube with which the game ended."""
    root = nodes[0]
    if root.text("AP").lower().startswith("playstrategy"):
        return True
    # Nobody owns the cube in the opening position.
    return (
        root.text("CO").lower() in ("w", "b")
        and any("take" in (node.text("W"), node.text("B")) for node in nodes)
        and not any(node.properties.keys() & {"AE", "AW", "AB"} for node in nodes)
    )


def _is_position(game: WrittenGame, nodes: list[Node], *, is_ours: bool) -> bool:
    """Whether a board is set, and then at most a double is offered or an action is analysed."""
    entries = [entry for entry in game.entries if not isinstance(entry, Remark)]
    if not (entries and isinstance(entries[0], SetUp) and entries[0].board is not None):
        return False
    plays = [entry for entry in entries if isinstance(entry, Roll) and entry.is_played]
    if not plays:
        return True
    if plays != game.entries[-1:] or not (plays[0].remark and plays[0].remark.candidates):
        return False
    if is_ours or _is_saved_position(nodes):
        return True
    # In a saved match, a play that was made replaces the node of its dice, and a hint does not.
    rolls = [sorted(node.text("DI")) for node in nodes]
    return _is_hint(nodes[-1]) and sorted(map(str, plays[0].thrown)) in rolls


def _is_saved_position(nodes: list[Node]) -> bool:
    """GNU Backgammon's ``save position`` writes the board, the cube, and at most one action."""
    names = zip(("AE", "CV", "CP"), nodes[1:4], strict=False)
    return len(nodes) in (4, 5) and all(name in node.properties for name, node in names)


def _is_hint(node: Node) -> bool:
    """Whether a play is as ``hint`` writes it: the first candidate, with no luck."""
    return node.properties.get("A", [])[:1] == ["0"] and "LU" not in node.properties


def _drop_hinted_answer(game: WrittenGame) -> bool:
    """After ``hint`` on a double, a take by the doubler carries the analysis."""
    match game.entries[-3:]:
        case [CubeTurn(_, doubler, "double"), Remark(cube=cube), CubeTurn(_, player, "take")]:
            if cube and player is doubler:
                game.entries.pop()
                return True
    return False


def _take_back_action(
    written: WrittenMatch, game: WrittenGame, node: Node, *, is_ours: bool
) -> None:
    """A position's analysis is on an action: one that nobody made, or the next one of its match."""
    entries, (set_up, action) = game.entries, game.opening()
    match entries[-2:]:
        case [*_, Roll(remark=Remark() as remark) as roll]:
            if roll.is_played and not (is_ours or _is_hint(node)):
                roll.remark = remark._replace(mark=None)
                _name_the_rest(written, ["the play that was made in this position"])
            roll.is_played = False
        case [before, CubeTurn(line, player, "take" | "drop") as last] if last is action:
            # The double itself is not written.
            doubler = player.opponent if set_up is None or set_up.turn is None else set_up.turn
            entries[-1] = CubeTurn(line, doubler, "double")
            if isinstance(before, Remark):
                entries[-2:] = entries[-1], before._replace(mark=None)
            if player is not doubler:
                _name_the_rest(written, ["the answer to the double"])
        case [Remark(cube=cube), CubeTurn(_, player)] if cube and "doubled" not in written.tags:
            entries.pop()
            game.tags["starter"] = Tag(game.line, str(player))
