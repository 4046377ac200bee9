"""``check``."""

import gzip
import io
import json
import sys
import zipfile
from pathlib import Path

import pytest

from backgammon.cli import main
from backgammon.formats import mat, sgf


@pytest.fixture(autouse=True)
def archive(transcript):
    Path("archive/old").mkdir(parents=True)
    Path("match.mat").rename("archive/clean.mat")
    Path("odd.mat").rename("archive/old/ODD.MAT")
    Path("archive/notes.txt").write_text("Not a match.")


def test_clean_transcript_gives_its_result_and_status_0(run):
    line = f"{Path('archive/clean.mat')}: north 1, south 0 (unfinished match to 3); 1 game; clean\n"
    assert run("check", "archive/clean.mat") == (0, line, "")


def test_oddity_is_listed_with_its_line_and_gives_status_1(run):
    status, out, err = run("check", "archive/old/ODD.MAT")
    assert (status, err) == (1, "")
    assert "1 oddity\n  line 5, game 1: " in out


def test_unreadable_file_gives_status_2_and_the_rest_are_still_checked(run):
    status, out, err = run("check", "missing.mat", "archive/notes.txt", "archive")
    assert status == 2
    assert out.endswith("5 files: 1 clean, 1 with oddities, 2 unreadable, 1 left out\n")
    assert ["missing.mat" in err, "notes.txt" in err, err.count("\n")] == [True, True, 3]


def test_quiet_leaves_out_the_clean_files(run):
    out = run("check", "archive", "--quiet").out
    assert ("ODD.MAT" in out, "clean.mat" in out) == (True, False)


def test_folder_without_transcripts_is_not_called_clean(run):
    Path("empty").mkdir()
    assert run("check", "empty") == (
        2,
        "",
        "backgammon: empty holds no .mat files or other matches\n",
    )


def test_names_cannot_carry_escape_codes_to_the_terminal(run, transcript):
    Path("names.mat").write_text(transcript.replace("north", "no\x1b[2Jrth"))
    out = run("check", "names.mat").out
    assert "[2Jrth 1" in out
    assert "\x1b" not in out


def test_many_files_get_a_progress_bar_on_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Terminal())
    main(["check", "archive"])
    assert "0/2" in sys.stderr.getvalue()


def test_real_transcripts_are_all_read_and_the_clean_ones_are_called_clean(run, real_matches):
    expected = json.loads((real_matches / "expected.json").read_text(encoding="utf-8"))
    status, out, err = run("check", real_matches)
    assert status == 1
    assert all("--encoding" in line or "left out" in line for line in err.splitlines())
    clean = {
        Path(line.split(".mat:")[0]).name for line in out.splitlines() if line.endswith("; clean")
    }
    assert clean >= {name.removesuffix(".mat") for name, file in expected.items() if file["clean"]}


def test_a_folder_is_searched_by_content_and_by_name(run, transcript):
    Path("more").mkdir()
    Path("more/a.txt").write_text(transcript, encoding="utf-16")
    Path("more/b").write_text(sgf.dumps(mat.loads(transcript)))
    Path("more/go.sgf").write_text("(;GM[1];B[pd])")
    Path("more/notes.txt").write_text("Game 1 of our 7 point match was close.")
    status, out, err = run("check", "more")
    assert (status, "a game of Go" in err) == (2, True)
    assert out.endswith("4 files: 2 clean, 0 with oddities, 1 unreadable, 1 left out\n")


def test_each_match_of_a_file_is_checked_also_on_standard_input(run, transcript):
    both = transcript + transcript.replace("8/4 6/4", "8/4 6/3")
    status, out, _ = run("check", "-", typed=[both])
    first, second, oddity = out.splitlines()
    assert (status, first[:25], first[-5:]) == (1, "standard input, match 1: ", "clean")
    assert (second[-8:], oddity[:18]) == ("1 oddity", "  line 12, game 1:")


def test_a_guessed_encoding_is_a_warning_that_the_option_removes(run, transcript):
    Path("jp.mat").write_text(transcript.replace("north", "山田"), encoding="shift_jis")
    status, out, err = run("check", "jp.mat")
    assert (status, out[-6:], "jp.mat" in err, "--encoding" in err) == (0, "clean\n", True, True)
    status, out, err = run("check", "jp.mat", "--encoding", "shift_jis")
    assert (status, "山田 1" in out, err) == (0, True, "")
    assert "no encoding 'x'" in run("check", "jp.mat", "--encoding", "x").err


def test_an_archive_is_checked_like_a_folder(run, transcript):
    with zipfile.ZipFile("club.zip", "w") as archive:
        archive.writestr("match.mat", transcript)
        archive.writestr("odd.mat", transcript.replace("8/4 6/4", "8/4 6/3"))
    status, out, _ = run("check", "club.zip")
    assert status == 1
    assert f"{Path('club.zip/odd.mat')}: " in out
    assert "2 files: 1 clean, 1 with oddities" in out


def test_a_save_is_not_clean_if_it_keeps_an_oddity(run):
    run("convert", "archive/old/ODD.MAT", "odd.json")
    status, out, _ = run("check", "odd.json")
    assert (status, "1 oddity\n  line 5, game 1: " in out) == (1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs special rights")
@pytest.mark.parametrize("target", ["moved-away.mat", "final.mat"])
def test_a_broken_link_with_the_name_of_a_match_is_unreadable(run, target):
    Path("archive/final.mat").symlink_to(target)
    Path("archive/notes").symlink_to("moved-away")
    status, out, err = run("check", "archive")
    assert (status, "1 unreadable" in out) == (2, True)
    assert "notes: left out, as it cannot be opened" in err
    assert run("convert", "archive", "--to", "csv")[0] == 2


XGID = "XGID=-b----E-C---eE---c-e----B-:0:0:1:00:0:0:0:0:10"


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize(
    ("name", "content", "status"),
    [
        ("list.txt", f"{XGID}\n{XGID.replace(':00:', ':31:')}\n".encode(), 0),
        ("halves.txt", b"4HPwATDgc/ABMA # the start\n", 0),
        ("copied", f"{XGID}\n\nX:north   O:south\n\neXtreme Gammon Version: 2.19\n".encode(), 0),
        ("damaged.txt", f"{XGID}\n{XGID.replace('-b-', '-')}\n".encode(), 2),
        ("a.mat.gz", gzip.compress(b" 1 point match", mtime=0), 2),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_judged_alike_alone_and_in_a_folder(run, name, content, status, is_packed):
    Path("more").mkdir()
    (path := Path("more", name)).write_bytes(content)
    alone = run("check", path)
    if is_packed:
        path.unlink()
        path.parent.rmdir()
        with zipfile.ZipFile("more", "w") as packed:
            packed.writestr(name, content)
    assert (alone.status, run("check", "more")) == (status, alone)


def test_each_file_that_is_left_out_is_counted_with_its_reason(run):
    Path("archive/list.txt").write_text(XGID)
    Path("archive/all.tar.gz").write_bytes(gzip.compress(b""))
    Path("archive/page.html").write_text(f"<html>{XGID}</html>")
    _, out, err = run("check", "archive")
    assert out.endswith("6 files: 2 clean, 1 with oddities, 0 unreadable, 3 left out\n")
    assert "page.html: left out, as it is a web page" in err
    assert "all.tar.gz: left out, as it is a compressed archive" in err
    status, _, err = run("convert", "archive", "--to", "csv")
    assert (status, "list.txt: left out, as it holds a position" in err) == (0, True)
