import bz2
import gzip
import json
import lzma
import statistics
from concurrent.futures import ThreadPoolExecutor

import pytest

import backgammon as bg
from backgammon import bots, coach
from backgammon.bots import _benchmark, _decisions
from backgammon.formats import xgid
from sparring import FailsOnSixes, Gambler

START = "XGID=-b----E-C---eE---c-e----B-:0:0:1:{}:0:0:0:0:10"


def after(notation):
    return bg.Position.start().parse_play(notation, (3, 1)).after.id


PLAY = {
    "xgid": START.format(31),
    "plan": "priming",
    "plays": {after("8/5 6/5"): [0, 0], after("24/20"): [0.2, 0.1], after("13/9"): [0.3, 0.1]},
}
CUBE = {"xgid": START.format("00"), "plan": "racing", "cube": [0.9, 1.25, 1], "counts": [True] * 2}


class Fixed(bots.Bot):
    def __init__(self, notation="24/20", *, doubles=False, takes=True):
        self.notation, self.answers = notation, (doubles, takes)

    def choose(self, state):
        return state.position.parse_play(self.notation, state.dice)

    def doubles(self, state):
        assert state.can_double
        return self.answers[0]

    def takes(self, state):
        assert state.phase is bg.Phase.DOUBLE
        return self.answers[1]


def text_of(*records):
    return "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in records)


@pytest.fixture
def rate(tmp_path):
    def run(bot, *records, content=None, **options):
        path = tmp_path / "decisions"
        path.write_bytes(text_of(*records).encode() if content is None else content)
        return bots.benchmark(bot, decisions=path, **options)

    return run


def test_the_figures_follow_from_the_losses(rate):
    result = rate(Fixed(), PLAY, CUBE)
    assert result.decisions == 3
    assert result.rating == pytest.approx(500 * (0.2 + 0.1 + 0.25) / 3)
    assert (result.play_rating, result.cube_rating) == pytest.approx((100, 87.5))
    assert result.by_plan == pytest.approx({"priming": 100, "racing": 87.5})
    assert [(each.made, each.best) for each in result.mistakes] == [
        ("take", "drop"),
        ("24/20", "8/5 6/5"),
        ("no double", "double"),
    ]
    assert result.worst == (START.format("D"), START.format(31), START.format("00"))
    assert result.seconds_per_decision > 0
    assert result.levels == {}
    assert all(part in str(result) for part in ("91.67", "priming", "take, not drop", "XGID="))


def test_cubeless_asks_for_plays_alone_with_no_cube_or_score_and_counts_the_second_loss(rate):
    class Plain(Fixed):
        def choose(self, state):
            assert (state.variant.cube, state.match_length, state.cube) == (False, None, bg.Cube())
            return super().choose(state)

    in_a_match = {**PLAY, "xgid": "XGID=-b----E-C---eE---c-e----B-:1:1:1:31:2:4:0:7:10"}
    plays = bg.Position.start().legal_plays((3, 1))
    all_alike = {**PLAY, "plays": {play.after.id: [i, 0] for i, play in enumerate(plays)}}
    result = rate(Plain(), PLAY, CUBE, in_a_match, all_alike, cubeless=True)
    assert (result.decisions, result.rating, result.cube_rating) == (2, pytest.approx(50), None)
    assert not xgid.loads(result.worst[0]).variant.cube
    with pytest.raises(bg.FormatError, match="no plays"):
        rate(Plain(), CUBE, cubeless=True)


def test_a_perfect_bot_has_a_rating_of_0_and_no_worst_positions(rate):
    result = rate(Fixed("8/5 6/5", doubles=True, takes=False), PLAY, CUBE)
    assert (result.rating, result.margin, result.worst) == (0, 0, ())


def test_a_play_that_is_not_listed_is_valued_and_counted(rate):
    only_best = {**PLAY, "plays": {after("8/5 6/5"): [0, 0]}}
    result = rate(Fixed("24/20"), only_best, PLAY)
    assert (result.decisions, result.estimated) == (2, 1)
    # GNU Backgammon puts 24/20 about a quarter of a point behind.
    assert rate(Fixed("24/20"), only_best).rating == pytest.approx(500 * 0.25, abs=30)
    assert "does not list" in str(result)


def test_a_play_that_is_not_listed_loses_no_less_than_those_that_are(rate):
    assert rate(Fixed("24/23 13/10"), PLAY).rating == 150


@pytest.mark.parametrize(("counts", "rating"), [([True, False], 50), ([False, True], 125)])
def test_only_the_cube_decisions_that_the_file_counts_are_rated(rate, counts, rating):
    result = rate(Fixed(), {**CUBE, "counts": counts})
    assert (result.decisions, result.rating) == (1, pytest.approx(rating))


def test_a_plan_and_what_counts_are_worked_out_where_the_file_does_not_say(rate):
    race = "XGID=-D----------------------d-:0:0:1:00:0:0:0:0:10"
    result = rate(
        Fixed(),
        {"xgid": race, "win": 0.8611, "no_double": 0.7222, "double_take": 1.4444},
        {"xgid": START.format("00"), "cube": [0.1, -0.2, 1]},
    )
    assert result.decisions == 2
    assert result.by_plan == pytest.approx({"purerace": 250 * (0.2778 + 0.4444)})


@pytest.mark.parametrize(
    "save",
    [
        lambda text: lzma.compress(text.encode()),
        lambda text: gzip.compress(text.encode()),
        lambda text: bz2.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").strip().encode("utf-16"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(rate, save):
    assert rate(Fixed(), content=save(text_of(PLAY, CUBE))) == rate(Fixed(), PLAY, CUBE)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"xgid": ', "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        ("[1]", "object"),
        ({**PLAY, "xgid": "XGID=nonsense"}, "XGID"),
        ({"xgid": PLAY["xgid"]}, '"plays" or "cube"'),
        ({**PLAY, "xgid": CUBE["xgid"]}, "dice"),
        ({**CUBE, "xgid": PLAY["xgid"]}, "may double"),
        ({**PLAY, "plays": {}}, "at least one"),
        ({**PLAY, "plays": {"4HPwATDgc/ABMA": [0, 0]}}, "no play of 3-1"),
        ({**PLAY, "plays": {after("13/9"): [float("nan"), 0]}}, "2 equities"),
        ({**PLAY, "plays": {after("13/9"): [-0.1, 0]}}, "negative"),
        ({**PLAY, "plan": "\x1b[2J"}, "plan"),
        ({**CUBE, "cube": [1, "2", 1]}, "3 equities"),
        ({**CUBE, "cube": [1.4, 2.8, 2]}, "a drop is 1"),
        ({**CUBE, "counts": "yes"}, "counts"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(rate, line, cause):
    with pytest.raises(bg.FormatError, match=f"decisions, line 3: .*{cause}"):
        rate(Fixed(), PLAY, "", line, CUBE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "no decisions"),
        (lzma.compress(text_of(PLAY).encode())[:-30], "unpacked"),
        (gzip.compress(b" " * 2000), "too large"),
    ],
    ids=["empty", "cut", "large"],
)
def test_a_file_that_is_empty_cut_or_too_large_is_refused(rate, monkeypatch, content, cause):
    monkeypatch.setattr(_decisions, "MAX_BYTES", 1000)
    with pytest.raises(bg.FormatError, match=cause):
        rate(Fixed(), content=content)


def test_a_bot_with_chance_gets_the_same_rating_on_an_executor(rate):
    with ThreadPoolExecutor(2) as pool:
        shared = rate(Gambler(), *[PLAY, CUBE] * 50, executor=pool)
    assert shared == rate(Gambler(), *[PLAY, CUBE] * 50)


def test_a_bot_that_fails_is_named_with_the_line(rate):
    sixes = bg.Position.start().legal_plays((6, 6))[0].after.id
    with pytest.raises(bots.BotError, match=r"FailsOnSixes\(\), on line 2") as caught:
        rate(FailsOnSixes(), PLAY, {"xgid": START.format(66), "plays": {sixes: [0, 0]}})
    assert caught.value.state == xgid.loads(START.format(66))


def test_the_bundled_decisions_are_many_and_varied():
    questions = [question for line in _benchmark.bundled_decisions(False) for question in line]
    kinds = {(each.state.phase, each.state.match_length is None) for each in questions}
    assert len(questions) >= 3000
    assert (len(kinds), len({each.plan for each in questions})) == (6, 5)


@pytest.mark.parametrize("cubeless", [False, True])
def test_the_report_sets_the_coachs_levels_beside_a_bot(cubeless):
    result = bots.benchmark(bots.RandomBot(), cubeless=cubeless)
    assert tuple(result.levels) == coach.LEVELS[: len(result.levels)]
    assert result.rating > result.levels["beginner"] > result.levels["expert"]
    assert "the coach supplied the answers" in str(result)


def test_the_table_has_every_decision_and_gives_each_plans_figures():
    result = bots.benchmark(bots.RandomBot(), name="chance")
    assert (result.name, len(result.table)) == ("chance", result.decisions)
    assert {row["kind"] for row in result.table} == {"play", "double", "take"}
    for plan, figure in result.by_plan.items():
        losses = [500 * row["loss"] for row in result.table if row["plan"] == plan]
        assert (len(losses), statistics.mean(losses)) == (
            result.counts[plan],
            pytest.approx(figure),
        )
        plain = 1.96 * statistics.stdev(losses) / len(losses) ** 0.5
        assert result.margins[plan] == pytest.approx(plain, rel=0.2)
