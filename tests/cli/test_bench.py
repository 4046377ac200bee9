"""``bench``."""

import dataclasses
from pathlib import Path

from backgammon import bots

LINE = '{"xgid": "XGID=-D----------------------d-:0:0:1:00:0:0:0:0:10", "cube": [0.7, 1.4, 1]}\n'


def test_the_report_gives_the_rating_and_the_worst_positions(run):
    Path("mine.jsonl").write_text(LINE)
    status, out, err = run("bench", "random", "--decisions", "mine.jsonl")
    assert (status, err) == (0, "")
    assert "175.00" in out
    assert "0.400  take, not drop\n       XGID=-D----------------------d-:0:0:1:D:" in out


def test_pubeval_is_rated_without_the_cube(run):
    expected = bots.benchmark(bots.PubevalBot(), cubeless=True, name="pubeval")
    first, *rest = run("bench", "pubeval", "--cubeless").out.splitlines()
    assert first.startswith(f"pubeval: {expected.decisions:,} plays without the cube")
    assert rest == str(expected).splitlines()[1:]


def test_a_bad_line_is_named(run):
    Path("mine.jsonl").write_text(LINE + "oops\n")
    status, out, err = run("bench", "random", "--decisions", "mine.jsonl")
    assert (status, out) == (2, "")
    assert "mine.jsonl, line 2" in err


def test_one_decision_is_singular_and_has_no_margin(run):
    Path("mine.jsonl").write_text(LINE)
    result = bots.benchmark(bots.RandomBot(), decisions="mine.jsonl")
    (plan,) = result.counts
    report = str(dataclasses.replace(result, decisions=1, counts={plan: 1}))
    assert report.count(" 1 decision") == 2
    assert ("1 decisions" in report, "inf" in report) == (False, False)
    assert "too few positions for a margin" in report
