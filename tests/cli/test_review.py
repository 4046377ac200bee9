"""``review``."""

import csv
import json
import os
import shutil
from pathlib import Path

import pytest

from backgammon import coach
from backgammon.formats import json as saves
from backgammon.formats import mat

pytestmark = pytest.mark.usefixtures("transcript")

QUICK = ["--plies", "0"]


def expected_review(**options):
    return coach.Coach(0).review(mat.load("match.mat"), **options)


def test_review_prints_a_summary_and_writes_a_page_under_a_free_name(run):
    Path("match.html").write_text("mine")
    status, out, err = run("review", "match.mat", *QUICK)
    assert (status, err) == (0, "")
    assert "north, 3-1: 6/5 6/3 instead of 8/5 6/5" in out
    assert "open match-2.html" in out
    assert Path("match.html").read_text("utf-8") == "mine"
    assert Path("match-2.html").read_text(encoding="utf-8") == expected_review().to_html()


@pytest.mark.parametrize(
    ("whose", "promise"), [([], "each mistake"), (["--player", "north"], "quiz")]
)
def test_the_page_is_said_to_show_mistakes_only_if_there_are_some(run, whose, promise):
    assert promise in run("review", "match.mat", *whose, *QUICK).out
    out = run("review", "match.mat", *whose, "--thresholds", 9, 9, 9, *QUICK).out
    assert (promise in out, ".html in a browser" in out) == (False, True)


def test_review_as_text_takes_thresholds_and_writes_nothing(run):
    out = run("review", "match.mat", "--text", "--thresholds", 0.5, 0.6, 0.7, *QUICK).out
    assert out == expected_review(thresholds=coach.Thresholds(0.5, 0.6, 0.7)).to_text() + "\n"
    assert sorted(os.listdir()) == ["match.mat", "odd.mat"]


def test_save_is_known_by_its_content_whatever_its_name(run):
    Path("save.mat").write_text(saves.dumps(mat.load("match.mat")), encoding="utf-16")
    assert run("review", "save.mat", "--text", *QUICK).out == expected_review().to_text() + "\n"


def test_page_on_standard_output_is_all_that_is_printed_and_is_ascii(run):
    out = run("review", "match.mat", "-o", "-", *QUICK).out
    assert (out[:15], out[-8:], out.isascii()) == ("<!DOCTYPE html>", "</html>\n", True)


def test_oddity_is_reported_and_the_rest_is_reviewed(run):
    status, out, err = run("review", "odd.mat", "-o", "page.html", *QUICK)
    assert (status, "instead of 8/5 6/5" in out, Path("page.html").exists()) == (0, True, True)
    assert "odd.mat: line 5" in err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.mat"], "missing.mat"),
        (["."], "."),
        ([os.devnull], os.devnull),
        (["match.mat", "-o", "match.mat"], "the file being read"),
        (["match.mat", "-o", "missing/page.html"], "folder"),
        (["match.mat", "--thresholds", "0.2", "0.1", "nan"], "thresholds"),
        (["match.mat", "--thresholds", "20", "40", "80"], "0.02 0.04 0.08"),
    ],
)
def test_refused_review_writes_nothing(run, transcript, words, cause):
    status, out, err = run("review", *words)
    assert (status, out, sorted(os.listdir())) == (2, "", ["match.mat", "odd.mat"])
    assert cause in err
    assert Path("match.mat").read_text("utf-8") == transcript


def test_review_is_written_as_the_output_ends_or_as_the_format_says(run):
    review = expected_review()
    for name in ("out.json", "out.CSV", "out.txt"):
        assert "PR" in run("review", "match.mat", "-o", name, *QUICK).out
    assert json.loads(Path("out.json").read_text("utf-8")) == review.to_dict()
    assert Path("out.CSV").read_text("utf-8") == review.to_csv()
    assert Path("out.txt").read_text("utf-8") == review.to_text() + "\n"
    assert run("review", "match.mat", "--format", "csv", *QUICK).out == review.to_csv()


@pytest.mark.usefixtures("club")
@pytest.mark.parametrize("output", ["club/c.mat", "./club/old/../old/a.MAT"])
def test_a_study_never_writes_over_a_file_that_it_reads(run, output):
    before = Path(output).read_text("utf-8")
    status, _, err = run("review", "club", "--player", "north", "-o", output, "--force")
    assert (status, "the file being read" in err, Path(output).read_text("utf-8")) == (
        2,
        True,
        before,
    )


def test_another_match_is_replaced_only_by_force(run):
    before, words = (
        Path("odd.mat").read_text("utf-8"),
        ["review", "match.mat", "-o", "odd.mat", "--format", "sgf", *QUICK],
    )
    assert ("--force" in run(*words).err, Path("odd.mat").read_text("utf-8")) == (True, before)
    assert (run(*words, "--force").status, Path("odd.mat").read_text("utf-8") == before) == (
        0,
        False,
    )


@pytest.mark.parametrize("study", [[], ["--player", "north"]])
def test_variant_gives_the_rules_where_the_file_is_silent(run, study):
    words = ["review", str(Path(__file__).parents[1] / "review/no_cube.mat"), "--text", *study]
    assert "missed double" in run(*words, "--variant", "backgammon", *QUICK).out
    assert "double" not in run(*words, "--variant", "cubeless", *QUICK).out


def test_review_speaks_turkish(run):
    out = run("review", "match.mat", "--language", "tr", *QUICK).out
    assert out.endswith("match.html dosyasını bir tarayıcıda açın.\n")
    assert Path("match.html").read_text("utf-8") == expected_review().to_html("tr")


@pytest.fixture
def club(transcript):
    Path("club/old").mkdir(parents=True)
    shutil.copy("match.mat", "club/old/a.MAT")
    shutil.copy("odd.mat", "club/c.mat")
    Path("club/b.mat").write_text("not a match")
    Path("club/d.mat").write_text(transcript.replace("north", "west"))
    Path("club/photo.jpg").write_bytes(b"\xff\xd8")


@pytest.mark.usefixtures("club")
def test_a_folder_is_studied_and_a_bad_file_does_not_stop_the_rest(run):
    status, out, err = run("review", "club", "--player", "North", *QUICK)
    assert (status, out.startswith("Study of north. 2 matches.")) == (0, True)
    assert [Path(line.split(": ")[1]).name for line in err.splitlines()] == [
        "photo.jpg",
        "b.mat",
        "c.mat",
    ]
    assert "How should north play 3-1?" in Path("study.html").read_text("utf-8")


@pytest.mark.usefixtures("club")
def test_jobs_give_the_same_study(run):
    words = ["review", "club", "match.mat", "--player", "south", "--format", "csv", *QUICK]
    alone = run(*words).out
    assert run(*words, "--jobs", 2).out == alone
    assert [row["opponent"] for row in csv.DictReader(alone.splitlines())].count("north") == 2


@pytest.mark.usefixtures("club")
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["club"], "--player NAME"),
        (["match.mat", "odd.mat"], "--player NAME"),
        (["club", "--player", "east"], "'south', 'north', 'west'"),
        (["club", "--player", "north", "-o", "all.sgf"], "SGF holds one match"),
        (["match.mat", "--text", "--format", "csv"], "cannot go together"),
    ],
)
def test_a_refused_study_says_what_to_do(run, words, cause):
    status, out, err = run("review", *words)
    assert (status, out, cause in err) == (2, "", True)


def test_review_is_written_as_sgf(run):
    expected = expected_review().to_sgf(mat.load("match.mat"))
    run("review", "match.mat", "-o", "marked.sgf", *QUICK)
    assert Path("marked.sgf").read_text("utf-8") == expected
    assert run("review", "marked.sgf", "--format", "sgf", *QUICK).out == expected


def test_review_reads_standard_input(run, transcript):
    lines = transcript.splitlines()
    assert (
        run("review", "-", "--text", *QUICK, typed=lines).out == expected_review().to_text() + "\n"
    )
    out = run("review", "-", "--player", "south", "--text", *QUICK, typed=lines).out
    assert out.startswith("Study of south. 1 match.")


@pytest.mark.parametrize(("copies", "cause"), [(0, "use the hint command"), (2, "holds 2 matches")])
def test_review_of_a_file_that_is_not_one_match_says_what_to_do(run, transcript, copies, cause):
    Path("other.txt").write_text("\n".join([transcript] * copies) or "4HPwATDgc/ABMA")
    status, _, err = run("review", "other.txt")
    assert (status, cause in err) == (2, True)


def test_stored_analysis_is_used_for_a_match_and_for_a_study(run):
    assert run("review", "match.mat", "--stored").status == 2
    assert run("review", "match.mat", "--output", "analysed.sgf", *QUICK).status == 0
    assert run("review", "analysed.sgf", "--stored", *QUICK).status == 2
    rating = pytest.approx(expected_review().totals[0].rating, abs=0.01)
    review = json.loads(run("review", "analysed.sgf", "--stored", "--format", "json").out)
    assert (review["analysed_by"], review["totals"][0]["rating"]) == (
        "backgammon for Python",
        rating,
    )
    shutil.make_archive("club", "zip", base_dir="analysed.sgf")
    study = run("review", "club.zip", "--stored", "--player", "north", "--format", "json")
    assert json.loads(study.out)["rating"] == rating
