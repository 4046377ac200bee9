"""The review beside the analysis that other programs stored, and the memory of a study.

    python benchmarks/review.py [FOLDER] [--plies 2] [--matches 1000] [--quick]

FOLDER holds matches that eXtreme Gammon (.xg) or GNU Backgammon (.sgf) has analysed. By default it
is the one that BACKGAMMON_ANALYSED names. The other program's figures are worked out from the
equities in its files. --quick uses 0 plies and 100 matches.
"""

import argparse
import os
import resource
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import backgammon as bg
from backgammon import coach, formats
from backgammon._analysis import rating
from backgammon._review.judging import cube_choices
from backgammon.coach import CubeAction, Decision
from backgammon.formats import notes

PROGRAMS = {".xg": "eXtreme Gammon", ".sgf": "GNU Backgammon"}
RSS_UNIT = 1 if sys.platform == "darwin" else 1024
MARKS = (None, *coach.Mark)
NO_MARKS = coach.Thresholds(100, 100, 100)  # So nothing is judged again.


class Verdict(NamedTuple):
    """The other program's view of one of our decisions."""

    decision: Decision
    loss: float
    is_rated: bool


def verdicts(review: coach.Review, stored: notes.Notes) -> Iterator[Verdict]:
    by_place = {(note.game, note.index): note for note in stored.decisions}
    for decision in review.decisions:
        note = by_place.get((decision.game, decision.event), notes.Note(0, 0))
        equities = {each.play: each.equity for each in note.candidates}
        if isinstance(decision.made, bg.Play) and decision.made in equities:
            loss = note.candidates[0].equity - equities[decision.made]
            yield Verdict(decision, max(loss, 0), rating.play_counts(equities.values()))
        elif note.cube and decision.made in (worth := cube_choices(note.cube, decision.state)):
            is_rated = decision.made is not CubeAction.NO_DOUBLE or rating.no_double_counts(
                note.cube.no_double, note.cube.double_take
            )
            yield Verdict(decision, max(worth.values()) - worth[decision.made], is_rated)


def compare(paths: list[Path], program: str, judge: coach.Coach) -> None:
    print(f"\n{program}")
    print(f"{'match':24}{'side':>6}{'its PR':>8}{'ours':>7}{'its count':>11}{'ours':>6}")
    gaps: list[float] = []
    ratios: list[float] = []
    first_look = with_checks = 0.0
    marks: Counter[tuple[coach.Mark | None, coach.Mark | None]] = Counter()
    for path in paths:
        match = formats.load(path, on_problem=lambda problem: None)
        if not isinstance(match, bg.Match) or not any(
            note.candidates for note in match.notes.decisions
        ):
            continue
        start = time.process_time()
        judge.review(match, thresholds=NO_MARKS)
        middle = time.process_time()
        review = judge.review(match)
        first_look += middle - start
        with_checks += time.process_time() - middle
        found = list(verdicts(review, match.notes))
        if len(found) < 0.75 * sum(decision.counts for decision in review.decisions):
            sys.exit(f"{path.name}: too much of its analysis fits none of our decisions")
        for player, ours in zip(bg.Player, review.totals, strict=True):
            own = [v for v in found if v.is_rated and v.decision.player is player]
            rated = [v.loss * rating.weight(v.decision.state) for v in own]
            theirs = rating.rating(sum(rated), len(rated))
            count = ours.rated_plays.decisions + ours.rated_cube.decisions
            print(
                f"{path.name:24}{player:>6}{theirs:8.2f}{ours.rating:7.2f}{len(rated):11}{count:6}"
            )
            gaps.append(ours.rating - theirs)
            ratios += [ours.error_rate / ours.rating] if ours.rating else []
        marks.update((v.decision.mark, review.thresholds.mark(v.loss)) for v in found if v.is_rated)
    if not gaps:
        print("no analysed match")
        return
    print(
        f"our PR less its PR, over {len(gaps)} players: mean {statistics.mean(gaps):+.2f}, "
        f"mean size {statistics.mean(map(abs, gaps)):.2f}, largest {max(map(abs, gaps)):.2f}"
    )
    print(f"our error rate is {statistics.mean(ratios):.2f} times our PR")
    print(f"checking the mistakes makes a review take {with_checks / first_look:.1f} times as long")
    print("our marks (down), and its losses at our thresholds (across):")
    print(f"{'':10}", *(f"{mark or 'none'!s:>9}" for mark in MARKS))
    for mark in MARKS:
        print(f"{mark or 'none'!s:10}", *(f"{marks[mark, other]:9}" for other in MARKS))


def short_match(seed: int) -> bg.Match:
    match = bg.Match(1, players=("north", "south"))
    game = match.new_game(dice=bg.RandomDice(seed))
    for _ in range(12):
        game.roll()
        game.play(game.legal_plays()[0])
    game.adjudicate(bg.Player.WHITE, 1)
    return match


def memory(count: int) -> None:
    print("The peak memory of this process in a study of 12-turn matches in files, at 0 plies")

    def paths(folder: str) -> Iterator[Path]:
        for number in range(1, count + 1):
            path = Path(folder, f"{number}.mat")
            formats.mat.dump(short_match(number), path)
            yield path
            if number in (count // 10, count):
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
                print(f"after {number:6} matches {peak * RSS_UNIT / 1e6:6.1f} MB")

    with tempfile.TemporaryDirectory() as folder:
        study = coach.study(paths(folder), "north", coach=coach.Coach(0), progress=False)
    if len(study.matches) != count or not study.rating:
        sys.exit(f"the study of {count} matches has {len(study.matches)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", nargs="?", default=os.environ.get("BACKGAMMON_ANALYSED"))
    parser.add_argument("--plies", type=int, default=2)
    parser.add_argument("--matches", type=int, default=1000)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    memory(100 if options.quick else options.matches)  # First, as a peak never falls.
    if options.folder:
        judge = coach.Coach(0 if options.quick else options.plies)
        for suffix, program in PROGRAMS.items():
            compare(sorted(Path(options.folder).glob(f"*{suffix}")), program, judge)
    else:
        print("No folder of analysed matches was named, so nothing is compared.")


if __name__ == "__main__":
    main()
