"""``verify``: fair dice, from three values or from a save."""

import bisect
import itertools
import os
import re
from argparse import Namespace
from collections.abc import Iterable

from backgammon._base.errors import BackgammonError, FormatError, InvalidDiceError, quote
from backgammon._base.messages import LANGUAGES, translate
from backgammon._display.dice_page import fields, page
from backgammon._display.names import printable
from backgammon._display.phrases import counted, short_names
from backgammon._rules.action import Phase
from backgammon._rules.dice_stream import fair_dice
from backgammon._rules.fair_dice import (
    DiceReport,
    FairDice,
    PlayerSeeds,
    is_commitment,
    verify_dice,
)
from backgammon._rules.game import Game
from backgammon._rules.player import Player
from backgammon.cli._arguments import Parser, at_least, explain
from backgammon.cli._console import FOUND_FAULT, OK
from backgammon.cli._files import add_force, for_shell, load_save, write_output
from backgammon.draw import dice_checker
from backgammon.formats._save.proofs import Proof, Throw, read_proofs

_MOST_SEED_WORDS = 50


def define(parser: Parser) -> None:
    explain(
        parser,
        "Recompute fair dice from their seed. The exit status is 0 if they are right, 1 if the "
        "seed or a die differs, and 2 if the input is damaged or holds nothing to check.",
        "verify match.json",
        "verify match.json --game 2 --html game2.html",
        "verify 4104d36f8da2c254349f85836793ebe029e0c957063a34c91c2e9203187b5631 "
        '"correct horse" 62 45',
    )
    parser.usage = "%(prog)s [-h] (SAVE [--game N] | COMMITMENT SEED DICE...) [OPTIONS]"
    parser.add_argument("first", metavar="SAVE | COMMITMENT", help="a JSON save, or 64 hex digits")
    parser.add_argument("seed", nargs="?", metavar="SEED", help="in hexadecimal or as plain text")
    parser.add_argument(
        "dice",
        nargs="*",
        default=[],
        metavar="DICE",
        help="every roll of both players, in order",
    )
    for colour in ("white", "black"):
        parser.add_argument(f"--{colour}-seed", metavar="TEXT", help="what that player added")
    parser.add_argument("--game", type=at_least(1), metavar="N", help="only this game of a save")
    parser.add_argument(
        "--html", metavar="PAGE", help="also write a page that checks the game in a browser"
    )
    parser.add_argument("--language", choices=LANGUAGES, default="en", help="the page's language")
    add_force(parser)


def run(arguments: Namespace) -> int:
    added: PlayerSeeds = arguments.white_seed or None, arguments.black_seed or None
    if arguments.seed is None and (
        os.path.exists(arguments.first) or not is_commitment(arguments.first.lower())
    ):
        if any(added):
            raise BackgammonError("a save holds the players' seeds itself")
        return _verify_save(arguments)
    if arguments.game is not None:
        raise BackgammonError("--game goes with a save, not with a commitment")
    _check_quoted(arguments.first, arguments.seed, arguments.dice)
    dice = _read_dice(" ".join(arguments.dice))
    is_fair, verdict = _check_copied(arguments.first, arguments.seed, dice, added)
    if arguments.html:
        proof = fields(arguments.first, arguments.seed, dice, added)
        write_output(arguments.html, page(proof, arguments.language))
    if arguments.html != "-":
        print(verdict)
    return OK if is_fair else FOUND_FAULT


def _check_quoted(commitment: str, seed: str | None, words: list[str]) -> None:
    """Refuse a seed that the shell has split at its spaces, so that its end looks like dice."""
    for word in words[:_MOST_SEED_WORDS]:
        if verify_dice(commitment, seed := f"{seed} {word}", ()) and word.strip():
            raise BackgammonError(f"the seed has spaces, so put it in quotes: {for_shell(seed)}")


def _check_copied(
    commitment: str, seed: str, dice: list[int], added: PlayerSeeds
) -> tuple[bool, str]:
    """Like the page, this takes dice as a review shows them: larger first, without a roll-off."""
    report = verify_dice(commitment, seed, dice, player_seeds=added)
    if report or not report.seed_matches:
        return bool(report), _verdict(report)
    source = FairDice(seed)
    if not verify_dice(commitment, source.secret, ()):
        is_text = verify_dice(commitment, seed.strip().encode(), ())
        source = FairDice(seed.strip()) if is_text else FairDice.from_hex(seed)
    found = [dice[i : i + 2] for i in range(0, len(dice), 2)]
    drawn = fair_dice(source.secret, 2 * len(found) + 100, added)
    right = [drawn[i : i + 2] for i in range(0, len(drawn), 2)]
    ties = next(i for i, (white, black) in enumerate(right) if white != black)

    is_larger_first = all(roll[0] >= roll[-1] for roll in found)

    def fits(roll: list[int], number: int) -> bool:
        # The order of the roll-off says who starts. Only a list like a review's may have lost it.
        due, may_turn = right[number], is_larger_first or number != ties
        return roll == due[: len(roll)] or (may_turn and roll == due[::-1])

    def wrong(first: int) -> list[int]:
        return [i for i, roll in enumerate(found) if not fits(roll, first + i)]

    def leaves_one_out(first: int) -> bool:
        return len(wrong(first)) > 1 and max(wrong(first + 1), default=-1) < wrong(first)[0]

    def misfit(first: int) -> tuple[int, int, int]:
        # The best fit has at most one roll changed or left out, and then the longest matching
        # start. The page's script chooses in the same way.
        differing = wrong(first)
        faults = 1 if leaves_one_out(first) else min(len(differing), 2)
        return faults, -min(differing, default=0), len(differing)

    first = min(0, ties, ties + 1, key=misfit)
    if differing := wrong(first):
        i = differing[0]
        was, due = _shown(found[i]), _shown(right[first + i])
        verdict = f"FAILED: roll {i + 1} of the list was {was}, but the seed gives {due}."
        if leaves_one_out(first):
            verdict += "\nThe list seems to leave out that roll: all the rest then fits."
        elif found[i] == right[first + i][::-1]:
            verdict += (
                "\nIn a roll-off, White's die comes first."
                " If the game had no roll-off, give each roll with its larger die first."
            )
        elif i < 2 and len(differing) > max(1, len(found) / 2) and not all(added):
            verdict += "\nIf the players added seeds, give --white-seed and --black-seed."
        return False, verdict
    skipped = f"The list leaves out the first {2 * first} dice, as if they were a roll-off.\n"
    return True, (
        f"{_verdict(DiceReport(seed_matches=True, checked=len(dice)))}\n"
        f"{skipped if first else ''}The order within rolls was not checked. If the game began with"
        f" a roll-off, the seed gives it to {Player(right[ties][0] < right[ties][1])}."
    )


def _read_dice(text: str) -> list[int]:
    """The same forms as the checker page reads: "62 45", "6-2, 4-5", "[6, 2, 4, 5]"."""
    if stray := re.search(r"[^1-6\s,;:\-–/()\[\]]", text):
        raise InvalidDiceError(f"{quote(stray[0])} is not a die from 1 to 6")
    dice = [int(digit) for digit in re.findall("[1-6]", text)]
    if not dice:
        raise InvalidDiceError("give the commitment, the seed and then the dice, such as 62 45 24")
    return dice


def _verify_save(arguments: Namespace) -> int:
    if arguments.first == "-":
        raise BackgammonError("verify cannot read standard input: give the name of the save's file")
    try:
        record = load_save(arguments.first)
    except FormatError:
        # A changed die keeps a save from loading, and is the very thing to be found.
        if _report_changed_dice(arguments):
            return FOUND_FAULT
        raise
    games = dict(enumerate([record] if isinstance(record, Game) else record.games, 1))
    if arguments.game is not None:
        if arguments.game not in games:
            raise BackgammonError(f"{arguments.first} holds {counted(len(games), 'game')}")
        games = {arguments.game: games[arguments.game]}
    if arguments.html:
        if len(games) != 1:
            raise BackgammonError("a page checks one game: choose it with --game")
        write_output(arguments.html, dice_checker(*games.values(), language=arguments.language))
    reports = {number: game.verify() for number, game in games.items() if game.revealed_seed}
    if arguments.html != "-":
        for number, game in games.items():
            print(f"Game {number}: {_describe(game, reports.get(number))}")
    if not reports and arguments.game is not None:
        raise BackgammonError(f"game {arguments.game} has no revealed seed to check its dice with")
    if not reports:
        raise BackgammonError(f"{arguments.first} holds no game with a revealed seed to check")
    for number, game in games.items():
        if game.is_over and number not in reports:
            raise BackgammonError(f"game {number} is over, yet has no seed to check its dice with")
    return OK if all(reports.values()) else FOUND_FAULT


def _report_changed_dice(arguments: Namespace) -> bool:
    """Name each game whose dice are not its seed's, and write the page of the first."""
    try:
        proofs = [p for p in read_proofs(arguments.first) if arguments.game in (None, p.game)]
        faults = [(proof, fault) for proof in proofs if (fault := _fault(proof))]
    except BackgammonError:
        return False
    if faults and arguments.html:
        write_output(arguments.html, _page(faults[0][0], arguments.language))
    if arguments.html != "-":
        for proof, fault in faults:
            print(f"Game {proof.game}: FAILED: {fault}.")
    return bool(faults)


def _fault(proof: Proof) -> str:
    dice = [die for throw in proof.throws for die in throw.dice]
    report = verify_dice(proof.commitment, proof.seed, dice, player_seeds=proof.player_seeds)
    if report.index is None:
        return "" if report else str(report)
    ends = list(itertools.accumulate(len(throw.dice) for throw in proof.throws))
    number = bisect.bisect_right(ends, report.index)
    is_roll_off, player, thrown = proof.throws[number]
    secret = FairDice.from_hex(proof.seed).secret
    right = _shown(fair_dice(secret, ends[number], proof.player_seeds)[-len(thrown) :])
    turn = sum(not throw.is_roll_off for throw in proof.throws[: number + 1])
    who = f"in turn {turn}, {printable(proof.players[player])} rolled"
    return (
        f"{'the roll-off was' if is_roll_off else who} {_shown(thrown)}, but the seed gives {right}"
    )


def _page(proof: Proof, language: str) -> str:
    dice = [die for throw in proof.throws for die in throw.dice]
    game = fields(proof.commitment, proof.seed, dice, proof.player_seeds)
    game["white"], game["black"] = (translate(n, language) for n in short_names(proof.players))
    match proof.throws:
        case [Throw(is_roll_off=False, player=player), *_]:
            game["start"] = player.name.lower()
        case [_, Throw(dice=()), *_]:
            game["start"] = "roll-off-played"
        case _:
            game["start"] = "roll-off"
    return page(game, language)


def _shown(dice: Iterable[int]) -> str:
    return "-".join(map(str, dice))


def _describe(game: Game, report: DiceReport | None) -> str:
    if game.commitment is None:
        return "Not checked: it was not played with fair dice."
    if report is not None:
        verdict = _verdict(report)
    elif game.phase is Phase.ABANDONED:
        verdict = "Not checked: the game was abandoned, and its seed was not revealed."
    elif game.is_over:
        verdict = "Not checked: the game is over, but the save lacks its seed."
        verdict += "\n  If the save has a .secret file, play --resume copies the seed from there."
    else:
        verdict = "Not checked: the seed is not revealed yet."
    seeds = zip(Player, game.player_seeds, strict=True)
    added = "".join(f"\n  {player} added {printable(seed)}" for player, seed in seeds if seed)
    return f"{verdict}\n  commitment {game.commitment}{added}"


def _verdict(report: DiceReport) -> str:
    return f"{'Fair dice' if report else 'FAILED'}: {report}."
