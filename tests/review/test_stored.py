"""Reviews and studies from the analysis stored in a file, and how they show in a notebook."""

import csv
import dataclasses
import itertools
import json
import re
import struct
import subprocess
import zipfile

import pytest

import backgammon as bg
import xg_files
from backgammon import coach, formats
from backgammon._review import tables
from backgammon.formats._xg.archive import read_members
from backgammon.formats.notes import Note, Notes

CHANCES = coach.Probabilities(0.5, 0.1, 0.0, 0.1, 0.0)


def opening(made, *equities):
    """A game of one play, whose notes rank the legal plays in their order, with these equities."""
    game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE)
    game.roll()
    plays = game.legal_plays()
    game.play(plays[made])
    ranked = tuple(coach.RankedPlay(p, e, CHANCES) for p, e in zip(plays, equities, strict=False))
    game.notes = Notes(decisions=(Note(1, len(game.history) - 1, candidates=ranked),))
    return game


def test_the_coachs_own_file_gives_its_review_again(review, analysed_sgf):
    stored = coach.stored_review(formats.sgf.loads(analysed_sgf))
    assert (stored.analysed_by, stored.unanalysed) == ("backgammon for Python", 0)
    assert (review.analysed_by, review.unanalysed) == (None, 0)
    for ours, again in zip(review.decisions, stored.decisions, strict=True):
        assert (again.best, again.mark, again.error) == (ours.best, ours.mark, ours.error)
        assert (again.loss, again.luck) == pytest.approx((ours.loss, ours.luck), abs=1e-4)
    assert [p.rating for p in stored.totals] == pytest.approx(
        [p.rating for p in review.totals], 0.01
    )


@pytest.mark.parametrize(
    ("made", "equities", "loss", "is_rated"),
    [
        (1, (0.2, 0.1, 0.5), 0.1, True),
        (2, (0.2, 0.1, 0.5), 0.0, True),
        (7, (0.2, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.0), 0.2, True),
        (0, (0.2,), 0.0, True),
        (1, (0.2, 0.2, 0.2), 0.0, False),
    ],
)
def test_a_play_is_compared_with_the_programs_first_choice(made, equities, loss, is_rated):
    review = coach.stored_review(opening(made, *equities))
    (decision,) = review.decisions
    assert (decision.loss, decision.is_rated) == (pytest.approx(loss), is_rated)
    assert decision.best == (decision.candidates[0].play if loss else decision.made)
    assert decision.made in [each.play for each in decision.candidates]
    assert review.analysed_by == "unknown"


def test_a_match_with_no_analysis_is_refused(blunders):
    for record in blunders(), opening(3, 0.2, 0.1):
        with pytest.raises(bg.BackgammonError) as refusal:
            coach.stored_review(record)
        assert refusal.value.code == "no_analysis"


def test_decisions_with_no_analysis_are_counted_and_not_rated(review, first_game_only):
    stored = coach.stored_review(first_game_only)
    later = [d for d in stored.decisions if d.game > 1]
    forced = [d for d in later if d.state.dice and len(d.state.legal_plays()) == 1]
    assert (len(later), len(forced), stored.unanalysed) == (10, 1, 9)
    assert not any(d.is_analysed or d.is_rated or d.counts or d.win_chance for d in later)
    for player, totals in enumerate(stored.totals):
        own = [d.loss for d in review.decisions if d.is_rated and (d.game, d.player) == (1, player)]
        assert totals.rating == pytest.approx(500 * sum(own) / len(own), abs=0.01)
    for report in stored.to_html(), stored.to_text(summary=True):
        assert "Analysis by backgammon for Python" in report
        assert "9 decisions have no analysis" in report
    assert "The coach looked" not in stored.to_html()
    assert json.loads(json.dumps(stored.to_dict(), allow_nan=False))["unanalysed"] == 9
    assert coach.stored_review(formats.sgf.loads(stored.to_sgf(first_game_only))).totals == (
        stored.totals
    )


def test_the_programs_name_stays_with_its_analysis():
    match = formats.xg.loads(xg_files.container(xg_files.match_records(opening_match())))
    for again in (
        formats.json.loads(formats.json.dumps(match)),
        formats.sgf.loads(formats.sgf.dumps(match)),
    ):
        assert coach.stored_review(again).analysed_by == "eXtreme Gammon"
    ours = formats.sgf.loads(coach.Coach(0).review(match).to_sgf(match))
    assert coach.stored_review(ours).analysed_by == "backgammon for Python"


def opening_match():
    match = bg.Match(3)
    game = match.new_game(dice=bg.RandomDice(1))
    for _ in range(2):
        game.roll()
        game.play(game.legal_plays()[1])
    return match


def test_a_study_skips_a_copy_with_no_analysis_and_reads_archives(blunders, analysed_sgf, tmp_path):
    with zipfile.ZipFile(tmp_path / "club.zip", "w") as archive:
        archive.writestr("a.sgf", formats.sgf.dumps(blunders()))
        archive.writestr("b.sgf", analysed_sgf)
    expected = coach.stored_review(formats.sgf.loads(analysed_sgf)).totals[1]
    for folder in tmp_path, tmp_path / "club.zip":
        study = coach.study(folder, "south", stored=True)
        assert (study.rating, study.luck, study.unanalysed) == (expected.rating, expected.luck, 0)
        assert [match.analysed_by for match in study.matches] == ["backgammon for Python"]
        assert ["a.sgf" in line for line in study.skipped] == [True]
    assert "Analysis by backgammon for Python, as stored in 1 match." in study.to_html()
    with pytest.raises(bg.BackgammonError, match="no analysis"):
        coach.study([bg.Match(1), blunders()], "south", stored=True)
    with pytest.raises(bg.BackgammonError):
        coach.study(tmp_path, "south", stored=True, coach=coach.Coach(0))


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_study_uses_the_copy_with_the_most_analysis(analysed_sgf, order):
    copies = [formats.sgf.loads(analysed_sgf) for _ in order]
    for copy, part in zip(copies, order, strict=True):
        notes = copy.notes.decisions
        copy.notes = dataclasses.replace(copy.notes, decisions=notes[: len(notes) // (part + 1)])
    whole, lines = order.index(0), []
    study = coach.study(copies, "south", stored=True, on_problem=lines.append)
    alone = coach.study(copies[whole], "south", stored=True)
    assert (study.rating, study.luck, study.unanalysed) == (alone.rating, alone.luck, 0)
    assert [mistake for _, mistake in study.worst] == [mistake for _, mistake in alone.worst]
    assert [match.source for match in study.matches] == [f"#{whole + 1}"]
    others = [f"#{number + 1}" for number in range(3) if number != whole]
    assert sorted(line[:2] for line in lines) == others
    assert list(study.skipped) == lines
    once = coach.study(iter(copies), "south", stored=True)
    assert [match.source for match in once.matches] == [f"#{whole + 1}"]


def test_exports_show_what_has_no_analysis(review, first_game_only):
    rows = coach.stored_review(first_game_only).to_dict()["decisions"]
    assert [row["kind"] for row in rows] == [row["kind"] for row in review.to_dict()["decisions"]]
    later = [row for row in rows if row["game"] > 1]
    assert {row["kind"] for row in later} == {"play", "cube", "resignation"}
    assert {(row["is_analysed"], row["best"], row["loss"]) for row in later} == {
        (False, None, None),
        (False, "bar/23 8/2", 0.0),  # It is forced.
    }


def test_exports_leave_out_the_luck_that_the_file_does_not_have(first_game_only):
    rows = list(csv.DictReader(coach.stored_review(first_game_only).to_csv().splitlines()))
    assert all(row["luck"] for row in rows if row["game"] == "1")
    later = [row for row in rows if row["game"] != "1"]
    assert {row["luck"] + row["match_luck"] for row in later} == {""}
    assert all(bool(row["match_loss"]) == bool(row["loss"]) for row in later)
    (analysed,) = coach.stored_review(opening(1, 0.2, 0.1)).to_dict()["decisions"]
    assert (analysed["is_analysed"], analysed["luck"]) == (True, None)


def test_the_cube_alone_gives_no_rating_in_any_report(blunders):
    matches = [blunders(seed=seed) for seed in ("", "a", "bb")]
    for match in matches[:2]:
        with pytest.warns(UserWarning, match="resign"):
            notes = formats.sgf.loads(coach.Coach(0).review(match).to_sgf(match)).notes
        cube_only = tuple(note for note in notes.decisions if note.cube)
        match.notes = dataclasses.replace(notes, decisions=cube_only)
    reviews = [*map(coach.stored_review, matches[:2]), coach.Coach(0).review(matches[2])]

    study = coach.study(reviews[:2], "south")
    assert all(match.decisions for match in study.matches)
    data = study.to_dict()
    assert [data[key] for key in ("rating", "grade", "play_rating", "margin")] == [None] * 4
    assert data["cube_rating"] == study.cube_rating
    assert [match["rating"] for match in data["matches"]] == [None, None]
    assert [row["rating"] for row in csv.DictReader(study.to_csv().splitlines())] == ["", ""]
    assert re.findall(r"#\d +north +\d+ +(\S+)", study.to_text()) == ["-", "-"]
    assert [row.cells[-1] for row in tables.by_plan(study, "en").rows] == ["-"] * len(study.by_plan)
    assert "The PR is" not in study.to_text()

    mixed = coach.study(reviews, "south")
    ratings = [match["rating"] for match in mixed.to_dict()["matches"]]
    assert ratings == [None, None, reviews[2].totals[1].rating]
    assert "PR, match by match" not in mixed.to_html()


def test_totals_are_those_that_gnubg_prints_for_its_own_analysis(gnubg, blunders, tmp_path):
    formats.sgf.dump(blunders(), tmp_path / "plain.sgf")
    commands = [
        f"set analysis {each} evaluation plies 0" for each in ("chequerplay", "cubedecision")
    ]
    commands += ["load match plain.sgf", "analyse match", "save match analysed.sgf"]
    (tmp_path / "commands").write_text("\n".join([*commands, "show statistics match", ""]))
    command = [gnubg, "-t", "-q", "-r", "-c", "commands"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    rows = re.findall(r"(?:Error|Luck) total EMG \(MWC\) +(\S+) \(.*?\) +(\S+)", printed.stdout)
    review = coach.stored_review(formats.load(tmp_path / "analysed.sgf"))
    assert (review.analysed_by, review.unanalysed) == ("GNU Backgammon", 0)
    for ours, *theirs in zip(review.totals, *rows[:3], strict=True):
        expected = pytest.approx(list(map(float, theirs)), abs=0.002)
        assert [-ours.play_loss, ours.luck, -ours.cube_loss] == expected


@pytest.mark.parametrize("name", ["charlot.xg", "comments.xg", "illegal-play.xg"])
def test_ratings_are_those_of_the_errors_that_xg_wrote_down(analysed, name):
    """The reader uses neither those errors, nor XG's own flag for a play that is not rated."""
    data, _, _ = read_members((analysed / name).read_bytes())
    lost, rated = [0.0, 0.0], [0, 0]
    for record in (data[start : start + 2560] for start in range(0, len(data), 2560)):
        if record[8] == 3 and record[2308] and record[2480] != 2:
            (sign,), (error,) = (
                struct.unpack_from("<i", record, 64),
                struct.unpack_from("<d", record, 2312),
            )
            lost[sign < 0] -= error
            rated[sign < 0] += not record[2304]
        elif record[8] == 2:
            sign, doubled, level, rolls, take, error, answer = struct.unpack_from(
                "<12x2i72xi56x2f40xd8xd", record
            )
            lead = rolls - min(take, 1)
            if level > 0 and doubled == 1:
                lost[sign > 0] -= answer
                rated[sign > 0] += 1
            if level > 0 and doubled in (0, 1):
                lost[sign < 0] += abs(error)
                rated[sign < 0] += doubled or (
                    abs(lead) >= 1e-4 and lead <= 0.2 and max(rolls, take) >= -0.9
                )
    review = coach.stored_review(formats.load(analysed / name, lambda problem: None))
    assert (review.analysed_by, review.unanalysed) == ("eXtreme Gammon", 0)
    expected = [500 * loss / count for loss, count in zip(lost, rated, strict=True)]
    assert [player.rating for player in review.totals] == pytest.approx(expected, abs=0.1)


def test_a_decision_shows_its_board_and_choices_in_a_notebook(review, first_game_only):
    for decision in *review.mistakes, *review.resignations:
        shown = decision._repr_html_()
        assert "<svg" in shown
        assert str(decision.best) in shown.lower()
    *_, unanalysed, forced = coach.stored_review(first_game_only).decisions
    assert "no analysis" in unanalysed._repr_html_()
    assert "no choice" in forced._repr_html_()


def test_a_game_of_a_match_knows_its_date_and_whose_analysis_it_holds(analysed_sgf):
    match = formats.sgf.loads(analysed_sgf.replace("GM[6]", "GM[6]DT[2024-03-09]EV[Club]", 1))
    game = match.games[-1]
    for alone in (game, game.at(-1), formats.sgf.loads(formats.sgf.dumps(game))):
        stored = coach.stored_review(alone)
        assert (stored.analysed_by, str(stored.date)) == ("backgammon for Python", "2024-03-09")
        assert alone.notes.event == "Club"


def test_a_game_follows_the_notes_of_its_match_and_keeps_its_comments():
    match = bg.Match(5)
    match.notes = Notes(event="Club", comment="On the whole match.")
    game = match.new_game(first=bg.Player.WHITE)
    assert game.notes == Notes(event="Club")
    game.roll()
    game.comment("Cocked.")
    match.notes = dataclasses.replace(match.notes, event="Final")
    assert game.notes == Notes(event="Final", decisions=(Note(1, 0, "Cocked."),))


@pytest.mark.parametrize(
    ("answers", "raccoons"),
    [
        ("drop", False),
        ("roll", False),
        ("roll", True),
        ("raccoon take", True),
        ("raccoon drop", True),
    ],
)
def test_sgf_keeps_the_analysis_of_the_answer_to_a_beaver_or_a_raccoon(answers, raccoons):
    rules = dataclasses.replace(bg.BACKGAMMON, beavers=True, raccoons=raccoons)
    game = bg.Game(first=bg.Player.WHITE, variant=rules, dice=bg.ScriptedDice([3, 1, 6, 5]))
    game.roll()
    game.play("8/5 6/5")
    for action in ["double", "beaver", *answers.split()]:
        getattr(game, action)()
    review = coach.Coach(0).review(game)
    stored = coach.stored_review(formats.sgf.loads(review.to_sgf(game)))
    assert stored.unanalysed == 0
    for ours, again in zip(review.decisions[1:], stored.decisions[1:], strict=True):
        assert (again.best, again.cube.equities.keys()) == (ours.best, ours.cube.equities.keys())
        assert again.loss == pytest.approx(ours.loss, abs=1e-4)


def reviewed_twice(game):
    review = coach.Coach(0).review(game)
    return review, coach.stored_review(formats.sgf.loads(review.to_sgf(game)))


def test_a_stored_review_asks_for_no_beaver_past_the_cubes_limit():
    game = bg.Game(variant=bg.Variant(beavers=True, cube_limit=2), first=bg.Player.WHITE)
    game.roll(thrown=(3, 1))
    game.play("8/5 6/5")
    game.double()
    game.take()
    for review in reviewed_twice(game):
        assert review.decisions[-1].best is coach.CubeAction.TAKE


def test_a_play_stays_rated_in_its_file_if_only_the_worst_plays_differ():
    game = bg.Game.from_state(
        formats.parse_id("XGID=-FCE---A--------------aa--:0:0:1:11:2:2:0:7:0")
    )
    game.play("7/6 3/2(2) 1/off")
    assert [review.decisions[0].is_rated for review in reviewed_twice(game)] == [True, True]


def test_exported_totals_have_luck_only_if_the_file_has(first_game_only):
    for record, has_luck in (opening(1, 0.2, 0.1), False), (first_game_only, True):
        study = coach.study([record], record.players[0], stored=True)
        for totals in (*coach.stored_review(record).to_dict()["totals"], study.to_dict()):
            assert [totals[key] is not None for key in ("luck", "match_luck")] == [has_luck] * 2
