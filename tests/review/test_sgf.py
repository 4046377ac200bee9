"""A review as SGF, opened by the real GNU Backgammon."""

import json
import re
import subprocess
import warnings

import pytest

import backgammon as bg
from backgammon import coach
from backgammon._analysis import rating
from backgammon.formats import sgf

SCRIPT = """
import json
# It marks each decision again from the equities in the file, by its own thresholds.
for mark, loss in (("doubtful", 0.04), ("bad", 0.08), ("verybad", 0.16)):
    gnubg.command(f"set analysis threshold {mark} {loss}")
gnubg.command("load match review.sgf")
games = gnubg.match(analysis=1, boards=0, statistics=0)["games"]
print("ACTIONS", json.dumps([action for game in games for action in game["game"]]), flush=True)
gnubg.command("show statistics match")
"""


@pytest.fixture(scope="module")
def match(blunders):
    """With a double that is missed, too."""
    match = blunders()
    match.game.adjudicate(bg.Player.WHITE, 1)
    game = match.new_game(dice=bg.ScriptedDice([3, 1, 2, 1]), first=bg.Player.WHITE)
    game.roll()
    game.set_position(bg.Position.from_points({2: 2}, {1: 1}))
    game.roll()
    game.play(game.legal_plays()[0])
    return match


@pytest.fixture(scope="module")
def review(match):
    return coach.Coach(0).review(match)


@pytest.fixture(scope="module")
def opened(gnubg, match, review, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gnubg")
    with pytest.warns(UserWarning, match="resign"):
        (folder / "review.sgf").write_text(review.to_sgf(match), "utf-8")
    (folder / "script.py").write_text(SCRIPT)
    command = [gnubg, "-t", "-q", "-r", "-p", "script.py"]
    return subprocess.check_output(command, cwd=folder, stdin=subprocess.DEVNULL, encoding="utf-8")


def test_gnubg_shows_our_marks_and_candidates(review, opened):
    actions = json.loads(re.search("ACTIONS (.*)", opened)[1])
    moves = [action["analysis"] for action in actions if action["action"] == "move"]
    plays = [decision for decision in review.decisions if decision.candidates]
    for move, play in zip(moves, plays, strict=True):
        assert move.get("skill") == (play.mark and play.mark.value)
        assert [each["score"] for each in move["moves"]] == pytest.approx(
            [each.equity for each in play.candidates], abs=1e-5
        )
        assert play.candidates[move["imove"]].play == play.made
    assert moves[-1]["cube-skill"] == review.decisions[-2].mark.value == "very bad"
    assert {play.mark for play in plays} > {None}


def test_gnubg_adds_up_the_same_losses_luck_and_match_chances(review, opened):
    def last_row(label):
        row = re.findall(rf"{label} total EMG \(MWC\)(.*)", opened)[-1]
        return [float(figure) for figure in re.findall(r"[-+]?\d+\.\d+", row)]

    errors, luck = [], []
    for player, totals in zip(bg.Player, review.totals, strict=True):
        resigned = sum(d.match_loss for d in review.resignations if d.player is player)
        errors += [-totals.loss, -100 * (totals.match_loss - resigned)]
        luck += [totals.luck, 100 * totals.match_luck]
    assert last_row("Error") == pytest.approx(errors, abs=0.01)
    assert last_row("Luck") == pytest.approx(luck, abs=0.01)


def test_gnubg_adds_up_the_same_cube_losses_where_only_the_double_is_a_mistake(gnubg, tmp_path):
    game = bg.Game(dice=bg.ScriptedDice([3, 1, 6, 1]), first=bg.Player.WHITE)
    for play in ("8/5 6/5", "13/7 8/7"):
        game.roll()
        game.play(play)
    game.double()
    game.take()
    review = coach.Coach().review(game)
    assert [bool(decision.mark) for decision in review.decisions[-2:]] == [True, False]
    (tmp_path / "review.sgf").write_text(review.to_sgf(game), "utf-8")
    (tmp_path / "commands").write_text("load match review.sgf\nshow statistics match\n")
    command = [gnubg, "-t", "-q", "-r", "-c", "commands"]
    printed = subprocess.check_output(command, cwd=tmp_path, stdin=subprocess.DEVNULL, text=True)
    _, cube, _ = re.findall(r"Error total EMG \(\w+\) +(\S+) +\(.*?\) +(\S+)", printed)
    losses = [-totals.cube_loss for totals in review.totals]
    assert list(map(float, cube)) == pytest.approx(losses, abs=0.001)


def test_the_file_itself_holds_every_mark(match, review):
    with pytest.warns(UserWarning, match="resign"):
        loaded = sgf.loads(review.to_sgf(match), on_problem=lambda problem: None)
    marks = [note.mark for note in loaded.notes.decisions if note.mark]
    assert marks == [decision.mark.value for decision in review.decisions if decision.mark]


def test_our_analysis_replaces_a_files_own_and_its_comments_stay():
    match = sgf.loads("(;GM[6]MI[length:3]EV[Club night];W[31hefe]BM[2]C[The best start.])")
    kept = sgf.loads(coach.Coach(0).review(match).to_sgf(match)).notes
    (note,) = kept.decisions
    assert (kept.event, note.comment, note.mark) == ("Club night", "The best start.", None)
    assert str(note.candidates[0].play) == "8/5 6/5"


def test_another_match_is_refused(review, blunders):
    with pytest.raises(bg.BackgammonError, match="not the match that was reviewed"):
        review.to_sgf(blunders())
    with pytest.raises(TypeError, match="Match or Game, not str"):
        review.to_sgf("match.sgf")


def wrong_drop(length, score=(0, 0), variant=bg.BACKGAMMON):
    match = bg.Match(length, variant=variant, score=score)
    game = match.new_game(dice=bg.ScriptedDice([4, 1, 3, 1]), first=bg.Player.WHITE)
    for play in ("6/2 6/5", "8/5 6/5"):
        game.roll()
        game.play(play)
    game.double()
    game.drop()
    return match


@pytest.mark.parametrize(
    ("length", "score", "crawford"), [(5, (3, 3), False), (64, (0, 62), True), (64, (61, 0), True)]
)
def test_cube_equities_read_back_the_same_at_any_score(length, score, crawford):
    match = wrong_drop(length, score, bg.Variant(crawford=crawford))
    review = coach.Coach(0).review(match)
    with warnings.catch_warnings(action="error"):
        stored = coach.stored_review(sgf.loads(review.to_sgf(match)))
    ours, again = (each.decisions[-1].cube.equities for each in (review, stored))
    assert again == pytest.approx(ours, abs=2e-4)


def test_a_warning_names_the_decisions_whose_analysis_sgf_cannot_hold():
    match = wrong_drop(70)
    with pytest.warns(UserWarning, match=r"move 3 \(double\); game 1, move 3 \(drop\)$"):
        coach.Coach(0).review(match).to_sgf(match)


def test_a_warning_names_a_resignation_that_is_a_mistake():
    game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    game.roll()
    game.play("8/5 6/5")
    game.resign()
    with pytest.warns(UserWarning, match=r"game 1, move 2 \(resign\)$"):
        coach.Coach(0).review(game).to_sgf(game)


def test_every_figure_reads_back_the_same(match, review):
    with pytest.warns(UserWarning, match="resign"):
        stored = coach.stored_review(sgf.loads(review.to_sgf(match), on_problem=lambda _: None))
    for ours, read in zip(review.decisions, stored.decisions, strict=True):
        assert (read.made, read.is_rated, read.level) == (ours.made, ours.is_rated, ours.level)
        assert (read.loss, read.luck) == pytest.approx((ours.loss, ours.luck), abs=5e-4)


def test_a_play_on_the_edge_of_being_rated_counts_the_same_with_six_decimals():
    equities = [0.9001004, 0.9000004], [0.5001001, 0.4999999], [0.1234561, 0.1233559]
    for pair in equities:
        assert rating.play_counts(pair) == rating.play_counts([round(each, 6) for each in pair])
