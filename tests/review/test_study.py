"""One player over many matches."""

import dataclasses
import datetime
import gc
import itertools
import json
import pickle
import weakref
import zipfile
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import coach
from backgammon.formats import json as saves
from backgammon.formats import mat, notes, sgf

QUICK = coach.Coach(0)


@pytest.fixture(scope="module")
def matches(blunders):
    return [blunders(), blunders(("south", "west"), "b"), blunders(("east", "west"), "cc")]


@pytest.fixture(scope="module")
def reviews(matches):
    return [QUICK.review(match) for match in matches]


@pytest.fixture(scope="module")
def study(reviews):
    return coach.study(reviews, player="south")


def test_the_rating_weighs_each_decision_alike_on_whichever_side(reviews, study):
    own = [[d for d in reviews[i].decisions if d.player == 1 - i and d.is_rated] for i in (0, 1)]
    loss, count = sum(d.loss for each in own for d in each), sum(map(len, own))
    assert study.rating == pytest.approx(500 * loss / count)
    assert [match.rating for match in study.matches] == pytest.approx(
        [reviews[0].totals[1].rating, reviews[1].totals[0].rating]
    )
    assert ([match.opponent for match in study.matches], study.absent) == (["north", "west"], 1)
    assert sum(tally.decisions for tally in study.by_plan.values()) == count
    assert sum(tally.loss for tally in study.by_plan.values()) == pytest.approx(loss)
    assert 0 < study.margin < float("inf")


def test_the_worst_positions_are_the_players_own_and_none_comes_twice(reviews):
    shorter = dataclasses.replace(reviews[0], decisions=reviews[0].decisions[::2])
    study = coach.study([reviews[0], shorter], player="south")
    worst = study.worst
    assert len(study.matches) == 2
    own = [m for m in reviews[0].mistakes if m.player == 1 and m not in reviews[0].resignations]
    assert [decision for _, decision in worst] == sorted(own, key=lambda mistake: -mistake.loss)


def test_matches_give_the_same_study_as_their_reviews_on_any_executor(matches, study):
    with ThreadPoolExecutor(2) as pool:
        assert coach.study(iter(matches), "south", coach=QUICK, executor=pool) == study
    assert hash(pickle.loads(pickle.dumps(study))) == hash(study)


def test_no_secret_seed_goes_to_a_worker(matches):
    class Spy(Executor):
        sent = b""

        def submit(self, work, *arguments):
            self.sent += pickle.dumps(arguments)
            future = Future()
            future.set_result(work(*arguments))
            return future

    spy = Spy()
    coach.study(matches[:1], "south", coach=QUICK, executor=spy)
    assert (b"Unjudged" in spy.sent, b"still a secret" in spy.sent) == (True, False)


def test_what_cannot_be_judged_is_named_and_the_rest_is_studied(matches, tmp_path):
    (tmp_path / "good.mat").write_text(mat.dumps(matches[0]))
    (tmp_path / "bad.mat").write_bytes(b"\0\1\2")
    hyper = bg.Game(variant=bg.HYPERGAMMON, players=("north", "south"))
    lines = []
    items = [tmp_path, tmp_path / "gone.mat", hyper]
    study = coach.study(items, "south", coach=QUICK, on_problem=lines.append)
    assert [match.source for match in study.matches] == [str(tmp_path / "good.mat")]
    assert [line.split(": ")[0][-7:] for line in study.skipped] == ["bad.mat", "one.mat", "#4"]
    assert set(study.skipped) <= set(lines)


def test_a_guessed_encoding_is_reported_with_its_file(blunders, tmp_path):
    path, lines = tmp_path / "old.mat", []
    path.write_bytes(mat.dumps(blunders(("Çağrı Öztürk", "south"))).encode("cp1254"))
    coach.study(path, "south", coach=QUICK, on_problem=lines.append)
    assert any(line.startswith(f"{path}: ") and "encoding" in line for line in lines)
    # A wrong guess can hide the player's name, so it is listed also where the player is not found.
    study = coach.study([path, blunders()], "north", coach=QUICK)
    assert (study.absent, study.oddities) == (1, tuple(lines))
    assert coach.study(path, "ÇAĞRI ÖZTÜRK", coach=QUICK, encoding="cp1254").name == "Çağrı Öztürk"


def test_matches_are_in_the_order_of_their_dates_and_the_undated_last(blunders, tmp_path):
    for name, day in (("a", None), ("bb", 9), ("ccc", 2)):
        kept = notes.Notes(date=day and datetime.date(2020, 1, day))
        sgf.dump(blunders(seed=name), tmp_path / f"{name}.sgf", kept)
    study = coach.study(tmp_path, "south", coach=QUICK)
    assert [match.date and match.date.day for match in study.matches] == [2, 9, None]
    assert study.to_html().count("<circle") == 2
    assert "no date are not shown: 1." in study.to_html()
    review = QUICK.review(sgf.load(tmp_path / "ccc.sgf"))
    assert coach.study([review], "south").matches[0].date.day == 2


def test_a_time_of_day_is_dropped_from_a_date(blunders):
    dated = [blunders(), blunders(seed="b")]
    dated[0].notes = notes.Notes(date=datetime.datetime(2020, 1, 9, 19, 30))
    dated[1].notes = notes.Notes(date=datetime.date(2020, 1, 2))
    study = coach.study(dated, "south", coach=QUICK)
    assert [str(match.date) for match in study.matches] == ["2020-01-02", "2020-01-09"]


@pytest.mark.parametrize("folder", ["club", "club.zip"])
def test_numbers_in_the_names_of_files_are_in_order_of_value(matches, tmp_path, folder):
    names = ["match.mat", "match-2.mat", "match-10.mat", "round 2/b.mat", "round 10/a.mat"]
    with zipfile.ZipFile(tmp_path / "club.zip", "w") as archive:
        for name in sorted(names):
            archive.writestr(name, mat.dumps(matches[0]))
        archive.extractall(tmp_path / "club")
    study = coach.study(tmp_path / folder, "south", coach=QUICK)
    read = [study.matches[0].source, *(line.split(": ")[0] for line in study.skipped)]
    assert [Path(each) for each in read] == [tmp_path / folder / name for name in names]


@pytest.mark.parametrize("step", [1, -1])
def test_of_two_equal_copies_the_one_with_a_date_is_used(blunders, step):
    copies = [blunders(), blunders()]
    copies[1].notes = notes.Notes(date=datetime.date(2020, 1, 2))
    (used,) = coach.study(copies[::step], "south", coach=QUICK).matches
    assert used.date == datetime.date(2020, 1, 2)


@pytest.mark.parametrize("step", [1, -1])
def test_of_two_equal_copies_the_one_that_states_its_rules_is_used(step):
    copies = [bg.Game(variant=bg.Variant(jacoby=x), dice=bg.RandomDice(1)) for x in (False, True)]
    for game in copies * 8:
        game.roll()
        game.play(game.legal_plays()[0])
    (used,) = coach.study(copies[::step], "White", coach=QUICK).matches
    assert used.variant.jacoby


def test_a_copy_counts_once_under_any_name_and_in_any_form(matches, reviews, tmp_path):
    (tmp_path / "old").mkdir()
    mat.dump(matches[0], tmp_path / "a.mat")
    (tmp_path / "old" / "z.sgf").write_text(sgf.dumps(matches[0]).replace("north", "N. Orth"))
    saves.dump(matches[0], tmp_path / "save.json")
    study = coach.study([tmp_path, matches[0], reviews[0]], "south", coach=QUICK)
    assert (len(study.matches), study.margin) == (1, float("inf"))
    assert [line.split(": ")[1] for line in study.skipped] == [
        f"it is the same match as {tmp_path / 'a.mat'}"
    ] * 4


def test_real_copies_by_other_programs_count_once(analysed):
    assert len(coach.study(analysed.glob("charlot.*"), "charlot1", coach=QUICK).skipped) == 2


def test_short_matches_that_began_alike_are_not_copies():
    def begun(opponent, is_over):
        game = bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE, players=("a", opponent))
        game.roll()
        game.play("8/5 6/5")
        if is_over:
            game.adjudicate(bg.Player.WHITE, 1)
        return game

    games = [begun(*each) for each in [("b", 0), ("b", 0), ("c", 1), ("d", 1), ("d", 1)]]
    study = coach.study(games, "a", coach=QUICK)
    assert [match.opponent for match in study.matches] == ["b", "c", "d"]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_parts_of_a_match_give_way_to_it_in_any_order(matches, reviews, order):
    first, *_, last = matches[0].games
    records = [reviews[0], first.at(len(first.history) // 2), last]
    with ThreadPoolExecutor(1) as pool:
        study = coach.study((records[i] for i in order), "south", coach=QUICK, executor=pool)
    whole, alone = f"#{order.index(0) + 1}", coach.study(reviews[:1], "south")
    assert [line.split(": ")[1] for line in study.skipped] == [f"it is a part of {whole}"] * 2
    assert (study.rating, study.by_plan, study.luck) == (alone.rating, alone.by_plan, alone.luck)
    assert [(m.source, d) for m, d in study.worst] == [(whole, d) for _, d in alone.worst]


def test_cube_actions_are_told_apart_by_board_and_score(tmp_path):
    def dropped(point, **stakes):
        game = bg.Game.from_state(
            bg.GameState(bg.Position.from_points({point: 2}, {1: 1}), **stakes)
        )
        game.double()
        game.drop()
        return game

    games = [dropped(2), dropped(3), dropped(2, match_length=3), dropped(3)]
    (path := tmp_path / "all.sgf").write_text("".join(map(sgf.dumps, games)))
    study = coach.study(path, "White", coach=QUICK)
    assert study.skipped == (f"{path} #4: it is the same match as {path} #2",)
    assert [match.number for match in study.matches] == [1, 2, 3]
    assert f"{path.name} #3" in study.to_text()


def test_every_report_names_each_unread_file_and_each_oddity(matches, tmp_path):
    rows = mat.dumps(matches[0]).splitlines(keepends=True)
    rows.remove(next(row for row in rows if row.startswith("  2)")))
    (tmp_path / "gap.mat").write_text("".join(rows))
    (tmp_path / "other.bgf").write_text('{"format":"BGF"}')
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\xff")
    sgf.dump(bg.GameState(bg.Position.start()), tmp_path / "position.sgf")
    study = coach.study(tmp_path, "south", coach=QUICK)
    assert study.oddities[0].startswith(f"{tmp_path / 'gap.mat'}: line ")
    assert (len(study.skipped), "Oddities: " in study.to_text(summary=True)) == (3, True)
    assert pickle.loads(pickle.dumps(study)).to_text(language="tr") == study.to_text(language="tr")
    for report in (study.to_text(), study.to_html(), study.to_html("tr"), str(study.to_dict())):
        assert [path.name for path in tmp_path.iterdir() if path.name not in report] == []


def test_a_match_is_let_go_before_the_next_but_one_is_made():
    alive = []

    def games():
        for seed in range(30):
            game = bg.Game(dice=bg.RandomDice(seed), players=("White", str(seed)))
            game.roll()
            game.play(game.legal_plays()[-1])
            alive.append(weakref.ref(game))
            assert sum(each() is not None for each in alive) <= 2
            yield game

    def decisions():
        return sum(type(each) is coach.Decision for each in gc.get_objects())

    gc.collect()
    before = decisions()
    study = coach.study(games(), "White", coach=QUICK)
    assert len(study.matches) == 30
    assert decisions() - before <= len(study.worst) <= 20


@pytest.mark.parametrize(("name", "asked"), [("IŞIK", "ışık"), ("İpek", "ipek "), ("Ö", "o\u0308")])
def test_a_name_is_found_in_any_case(name, asked):
    assert coach.study([bg.Game(players=("north", name))], asked).name == name


def test_names_that_differ_in_a_turkish_letter_are_two_players():
    games = [bg.Game(players=("north", name)) for name in ("sıla", "sila")]
    study = coach.study(games, "sıla")
    assert (len(study.matches), study.absent) == (1, 1)


def test_a_player_with_no_rated_play_has_no_rating_in_the_json():
    game = bg.Game(players=("north", "south"))
    assert coach.study([game], "north").to_dict()["rating"] is None
    assert coach.Coach(0).review(game).to_dict()["totals"][0]["rating"] is None


def test_the_exact_name_comes_first():
    study = coach.study([bg.Game(players=("North", "north"))], "north")
    assert study.matches[0].side is bg.Player.BLACK


def test_the_text_keeps_the_answers_for_its_end(study):
    quiz, answers = study.to_text().partition("\nQuiz\n")[2].split("\nAnswers\n")
    assert quiz.count("|bar|") == answers.count("instead of") == len(study.worst) > 0
    assert "best" not in quiz


def test_the_dict_is_plain_json_even_with_no_margin(reviews):
    data = coach.study(reviews[:1], player="south").to_dict()
    assert json.loads(json.dumps(data, allow_nan=False)) == data
    assert (data["margin"], data["rating"]) == (None, reviews[0].totals[1].rating)


def test_the_progress_bar_counts_matches(reviews, capsys):
    coach.study(reviews, "south", progress=True)
    assert "0/3" in capsys.readouterr().err


def test_bad_arguments_are_refused(reviews):
    with pytest.raises(bg.BackgammonError, match=r"'nobody' plays in no match.*'south'"):
        coach.study(reviews, "nobody")
    with pytest.raises(bg.BackgammonError, match="no match to study"):
        coach.study([], "south")
    with pytest.raises(TypeError, match="reviews, matches or paths, not int"):
        coach.study([3], "south")
    with pytest.raises(TypeError, match="player must be a str"):
        coach.study(reviews, bg.Player.WHITE)


@pytest.mark.parametrize("names", [("south", "south"), ("South", "SOUTH")])
def test_a_match_in_which_both_players_have_the_name_is_skipped(blunders, reviews, names):
    twins = QUICK.review(blunders(names, "b"))
    study = coach.study([twins, reviews[0]], player="south")
    assert (len(study.matches), study.absent) == (1, 0)
    assert ["both players" in notice for notice in study.skipped] == [True]
    with pytest.raises(bg.BackgammonError, match="both players"):
        coach.study([twins], player="south")


@pytest.mark.parametrize("is_relative", [False, True])
def test_a_report_does_not_show_the_folder_of_the_files(tmp_path, monkeypatch, is_relative):
    monkeypatch.chdir(tmp_path.parent)
    match = bg.Match(1, players=("north", "south"))
    game = match.new_game(first=bg.Player.WHITE)
    game.roll(thrown=(3, 1))
    game.play("8/5 6/5")
    (tmp_path / "old").mkdir()
    for name in "a.mat", "old/b.mat":
        bg.formats.mat.dump(match, tmp_path / name)
    study = coach.study(tmp_path.name if is_relative else tmp_path, "north", coach=coach.Coach(0))
    for report in study.to_html(), study.to_text(), study.to_html(language="tr"):
        assert (tmp_path.name in report, "b.mat" in report) == (False, True)


@pytest.mark.parametrize(
    ("players", "name", "side"),
    [
        (("White", "Koç"), "Beyaz", 0),
        (("north", "Black"), "SİYAH", 1),
        (("White", "beyaz"), "Beyaz", 1),
    ],
)
def test_a_default_name_is_found_as_it_is_shown_in_turkish(players, name, side):
    assert coach.study([bg.Game(players=players)], name).matches[0].side == side


def test_the_grade_goes_by_the_rating_as_it_is_shown():
    study = coach.study([bg.Game()], "White")
    for loss, grade in (0.988, "world class"), (0.992, "expert"):
        assert replace(study, rated_plays=coach.Tally(decisions=100, loss=loss)).grade == grade


def test_cube_decisions_alone_give_an_error_rate():
    study = replace(coach.study([bg.Game()], "White"), decisions=1, error_rate=333.7)
    assert "333.7" in study.to_text()


def test_files_of_one_name_are_told_apart_by_their_folders(blunders, tmp_path):
    names = {"w1/club/m.json": "", "w2/club/m.json": "a", "w2/other.json": "bb"}
    for name, seed in names.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(saves.dumps(blunders(seed=seed)))
    study = coach.study([tmp_path / name for name in names], "south", coach=QUICK)
    for report in study.to_text(), study.to_html():
        assert ["w1/club/m.json" in report, "w2/club/m.json" in report] == [True, True]
        assert ["other.json" in report, "w2/other.json" in report] == [True, False]
        assert tmp_path.name not in report


def test_of_equal_copies_the_one_with_a_rejected_resignation_is_used():
    copies = [bg.Game(dice=bg.ScriptedDice([3, 1]), first=bg.Player.WHITE) for _ in range(2)]
    for game in copies:
        game.roll()
        game.play("8/5 6/5")
    copies[1].resign(bg.Win.GAMMON, by=bg.Player.BLACK)
    copies[1].reject()
    assert [match.source for match in coach.study(copies, "White", coach=QUICK).matches] == ["#2"]
