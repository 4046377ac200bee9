"""``play``, and the files that it keeps."""

import contextlib
import datetime
import itertools
import json
import os
import re
import signal
from dataclasses import replace
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import coach, events
from backgammon.cli._play import turns
from backgammon.formats import json as saves

TWO = ["play", "--against", "human", "--names", "north", "south"]
TAVLA = [*TWO, "--variant", "tavla", "--length", "1"]
FIRST = "moves\n1"  # Two lines that make the first legal play.


@pytest.fixture
def known_dice(monkeypatch):
    """The first game's dice are 6 2 (White starts), then 4-5, 2-4, 6-6."""
    monkeypatch.setattr("backgammon.Game.add_seed", lambda *_, **__: None)
    seeds = itertools.chain([b"correct horse"], (b"%d" % i for i in itertools.count()))
    monkeypatch.setattr(
        "secrets.token_bytes",
        lambda size, real=os.urandom: next(seeds) if size == 32 else real(size),
    )


def history(name="match.json"):
    return saves.load(name).game.history


def test_two_people_play_tavla_to_the_end_and_can_verify_the_dice(run):
    status, out, err = run(*TAVLA, typed=[FIRST] * 900)
    match = saves.load("match.json")
    assert (status, err, match.is_over) == (0, "", True)
    assert out.index(match.game.commitment) < out.index("Roll-off")
    assert f"Seed: {match.game.revealed_seed.hex()}" in out
    assert f"{match.players[match.winner]} wins the match" in out
    first_roll = match.game.history[1].dice
    assert f"rolls {first_roll} ({first_roll.tavla_name})" in out
    assert os.listdir() == ["match.json"]
    assert run("verify", "match.json").status == 0


def test_a_match_has_the_date_on_which_it_began(run):
    before = datetime.date.today()
    run(*TAVLA)
    match = saves.load("match.json")
    assert before <= match.notes.date <= datetime.date.today()
    match.notes = replace(match.notes, date=datetime.date(2020, 1, 2))
    saves.dump(match, "match.json")
    assert run("play", "--resume", "match.json", typed=[FIRST] * 900).status == 0
    assert saves.load("match.json").notes.date == datetime.date(2020, 1, 2)
    assert run("verify", "match.json").status == 0


def test_mistakes_are_explained_and_change_nothing(run, known_dice):
    wrong = ["24/19 13/9", "13/8", "99", "double", "take", "xyzzy", "8/", "resign now", "9" * 5000]
    status, out, _ = run(*TWO, typed=[*wrong, "help", "moves", "board", "24/20, 13/8", "quit"])
    assert status == 0
    assert len(re.findall(r"play 5-4> \n  \S", out)) >= len(wrong)
    assert "4HPwATDgc/ABMA:" in out
    assert [type(event) for event in history()] == [events.RolledOff, events.Rolled, events.Played]
    assert "north plays 24/20 13/8" in out


def test_a_number_picks_a_play_only_from_a_list_of_this_roll(run, known_dice):
    run(*TAVLA, typed=["13", "1", FIRST, "1", "6"])
    assert sum(isinstance(event, events.Played) for event in history()) == 1


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
@pytest.mark.parametrize("secret", ["match.json.secret", "link.json.secret"])
def test_a_link_to_a_save_resumes(run, known_dice, secret):
    run(*TAVLA)
    Path("link.json").symlink_to("match.json")
    Path("match.json.secret").rename(secret)
    assert run("play", "--resume", "link.json", typed=[FIRST]).status == 0
    assert any(isinstance(event, events.Played) for event in history())
    assert set(os.listdir()) == {"link.json", "match.json", secret}


def test_cube_and_resignations_are_answered_by_the_other_player(run, known_dice):
    typed = [FIRST, "double", "take", "resign", "reject", "resign gammon", "accept"]
    out = run(*TWO, "--length", 3, typed=typed).out
    assert "north, take or drop>" in out
    assert "north wins 4 points" in out
    assert saves.load("match.json").score == (4, 0)


def test_money_session_goes_on_while_the_players_want(run, known_dice):
    typed = [FIRST, "double", "drop", "y", "resign", "accept", "n"]
    assert run(*TWO, "--length", 0, typed=typed).status == 0
    assert saves.load("match.json").score == (1, 1)
    assert "Game 3." in run("play", "--resume", "match.json").out


def test_bot_plays_black_and_is_remembered_on_resuming(run, known_dice):
    run("play", "--against", "random", "--variant", "tavla", typed=[FIRST])
    out = run("play", "--resume", "match.json", typed=[FIRST]).out
    assert "Random plays" in out
    assert "Random, play" not in out


def test_resumed_match_has_the_dice_that_it_would_have_had(run, known_dice):
    run(*TAVLA, typed=[FIRST] * 3)
    for _ in range(3):
        run("play", "--resume", "match.json", typed=[FIRST] * 3 + ["quit"])
    thrown = saves.load("match.json").game.dice_thrown
    source = bg.FairDice("correct horse")
    assert len(thrown) >= 28
    assert list(thrown) == [source.die() for _ in thrown]


def test_unrevealed_seed_is_only_in_a_file_that_others_cannot_read(run):
    out = run(*TWO, typed=[FIRST]).out
    secret = Path("match.json.secret")
    seed = json.loads(secret.read_text())["seed"]
    assert bg.FairDice.from_hex(seed).commitment == saves.load("match.json").game.commitment
    assert seed not in Path("match.json").read_text() + out
    assert os.name == "nt" or secret.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_interrupted_match_is_saved_and_resumes_with_the_same_roll(run, start, name, status):
    # A test runner in the background may have been told to ignore Ctrl-C.
    process = start(
        *TAVLA,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        # Python's `input` swallows a Ctrl-C that comes in the instant when it flushes its prompt.
        environment={"PYTHONUNBUFFERED": "1"},
    )
    process.stdin.write(b"moves\n1\n")
    process.stdin.flush()
    out = b""
    while out.count(b"> ") < 3:
        out += process.stdout.read1() or pytest.fail(process.stderr.read().decode())
    process.send_signal(getattr(signal, name))
    # A line wakes a read that began just after Python noted the signal. The input stays open, as
    # its end would also stop the match.
    with contextlib.suppress(BrokenPipeError):
        os.write(process.stdin.fileno(), b"board\n")
    assert (process.wait(60), process.stderr.read().strip()) == (status, b"")
    prompt = out.decode().splitlines()[-1]
    assert prompt in run("play", "--resume", "match.json").out


@pytest.mark.parametrize("name", ["match.json", "match.json.secret"])
def test_somebodys_file_is_never_overwritten(run, name):
    Path(name).write_text("mine")
    status, _, err = run(*TWO, "--save", "match.json")
    assert (status, f"{name} exists" in err, os.listdir()) == (2, True, [name])
    assert "--resume match-2.json" in run(*TWO).out
    assert run("play", "--resume", "match.json").status == 2
    assert Path(name).read_text() == "mine"


def test_save_that_changes_during_the_match_is_left_alone(run, monkeypatch):
    answers = iter(["moves", "1", "quit", "quit"])

    def ask(prompt):
        Path("match.json").write_text("mine")
        return next(answers)

    monkeypatch.setattr(turns, "ask", ask)
    assert "--resume match-2.json" in run(*TAVLA).out
    assert Path("match.json").read_text() == "mine"
    assert run("play", "--resume", "match-2.json").status == 0


@pytest.mark.parametrize("secret", [None, "", "[]", "other seed", "no seed"])
def test_match_does_not_go_on_with_other_dice(run, secret):
    run(*TWO)
    path, before = Path("match.json.secret"), Path("match.json").read_bytes()
    if secret is None:
        path.unlink()
    elif secret.endswith("seed"):
        seed = "00" if secret == "other seed" else ""
        path.write_text(json.dumps(json.loads(path.read_text()) | {"seed": seed}))
    else:
        path.write_text(secret)
    status, _, err = run("play", "--resume", "match.json", typed=[FIRST])
    assert (status, "match.json.secret" in err) == (2, True)
    assert Path("match.json").read_bytes() == before


@pytest.mark.parametrize("seed", [None, "", "00"])
def test_abandoned_game_needs_no_seed_to_resume(run, seed):
    match = bg.Match(3)
    match.new_game(dice=bg.FairDice("correct horse"))
    match.abandon_game()
    saves.dump(match, "match.json")
    if seed is not None:
        fields = {"format": "backgammon-play-secret/1", "against": "human", "plies": 2}
        Path("match.json.secret").write_text(json.dumps(fields | {"seed": seed}))
    status, _, err = run("play", "--resume", "match.json")
    assert (status, err) == (0, "")
    first, second = saves.load("match.json").games
    assert (first.phase, second.to_act is None) == (bg.Phase.ABANDONED, False)


def test_first_releases_secret_file_still_resumes(run):
    match = bg.Match(3, players=("north", "Random"))
    match.new_game(dice=bg.FairDice("correct horse"))
    saves.dump(match, "old.json")
    Path("old.json.secret").write_text(
        '{"format": "backgammon-play-secret/1", "seed": "636f727265637420686f727365",'
        ' "against": "random", "plies": 2}'
    )
    assert "Random rolls 4-2" in run("play", "--resume", "old.json", typed=[FIRST]).out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--save", "missing/match.json"], "missing"),
        (["--resume", "missing.json"], "missing.json"),
        (["--resume", "x.json", "--length", "3"], "--length is for a new match"),
        (["--names", "a", "a"], "both players have the name 'a'"),
        (["--names", "Black", ""], "both players have the name 'Black'"),
        (["--cube-limit", "3"], "the cube limit is 2, 4, 8 and so on"),
        (["--cube-limit", "0"], "the cube limit is 2, 4, 8 and so on"),
        (["--automatic-doubles", "-1"], "automatic_doubles is from 0 to 62"),
        (["--variant", "tavla", "--cube-limit", "4"], "--cube-limit needs a cube"),
        (["--automatic-doubles", "99"], "automatic_doubles is from 0 to 62"),
    ],
)
def test_match_that_cannot_be_kept_does_not_start(run, words, cause):
    status, out, err = run("play", "--against", "human", *words)
    assert (status, out, os.listdir()) == (2, "", [])
    assert cause in err


def test_command_to_resume_survives_the_shell(run):
    out = run(*TWO, "--save", "my match.json").out
    assert re.search(r"--resume (['\"])my match\.json\1$", out)


def test_coach_offers_a_review_after_each_game(run, known_dice):
    first = ["hint", "6/1 6/2", "resign backgammon", "maybe", "y"]
    second = ["resign backgammon", "n"]
    status, out, err = run("play", "--plies", 0, "--length", 6, typed=first + second)
    assert (status, err) == (0, "")
    assert "Coach wins the match to 6" in out
    assert out.count("Review this game?") == 3
    assert "Play  " in out.split("White plays")[0]
    assert sorted(os.listdir()) == ["match-game-1.html", "match.json"]
    page = Path("match-game-1.html").read_text(encoding="utf-8")
    assert saves.load("match.json").games[0].commitment in page


def test_bots_play_is_also_told_on_the_numbers_of_the_board_that_follows(run, known_dice):
    out = run("play", "--plies", 0, "--variant", "tavla", typed=["24/20 13/8"]).out
    own, turned = re.search(r"Coach plays (.*), on your numbers (.*)\.", out).groups()
    pairs = zip(re.findall(r"\d+", own), re.findall(r"\d+", turned), strict=True)
    assert {int(first) + int(second) for first, second in pairs} == {25}


@pytest.mark.parametrize(
    ("length", "offer", "answer"),
    [(None, "resign", "rejects"), (None, "resign gammon", "accepts"), (1, "resign", "accepts")],
)
def test_computer_takes_no_less_than_it_would_win(run, length, offer, answer):
    position = bg.Position.from_points({13: 15}, {1: 4})
    match = bg.Match(length)
    match.new_game(dice=bg.ScriptedDice([2, 1]), first=bg.Player.WHITE).set_position(position)
    match.game.roll()
    saves.dump(match, "lost.json")
    out = run("play", "--resume", "lost.json", "--against", "random", typed=[offer]).out
    assert f"Black {answer}" in out


def test_coach_refuses_hypergammon_before_any_file_is_made(run):
    status, _, err = run("play", "--variant", "hypergammon")
    assert (status, "--against" in err, os.listdir()) == (2, True, [])


@pytest.mark.parametrize("against", ["human", "random"])
def test_undo_returns_to_the_last_typed_play_and_the_dice_stay_the_same(run, known_dice, against):
    options = ["--against", against, "--variant", "tavla"]
    out = run("play", *options, typed=["undo", "24/20 13/8"]).out
    assert "there is no play to take back" in out
    out = run("play", "--resume", "match.json", typed=["undo", "13/4"]).out
    # A person has seen the next roll by then.
    assert ("White takes back 24/20 13/8" in out) is (against != "human")
    assert ("only until the next roll" in out) is (against == "human")
    assert (str(history()[2].play) == "13/4") is (against != "human")
    assert history()[3].thrown == (2, 4)


def test_undo_does_not_give_new_rolls_in_a_game_without_fair_dice(run):
    match = bg.Match(5, variant=bg.TAVLA)
    match.new_game(first=bg.Player.WHITE).roll(thrown=(3, 1))
    saves.dump(match, "match.json")
    out = run("play", "--resume", "match.json", "--against", "random", typed=["8/4", "undo"]).out
    assert ("only until the next roll" in out, "takes back" in out) == (True, False)


def test_undo_drops_the_comments_on_what_it_takes_back():
    match = bg.Match(5, variant=bg.TAVLA)
    game = match.new_game(first=bg.Player.WHITE)
    game.roll(thrown=(3, 1))
    game.comment("on the roll")
    game.play("8/4")
    game.comment("on the play")
    turns.Turns(game, None, "en")._undo()
    assert [note.comment for note in match.notes.decisions] == ["on the roll"]


def test_each_person_gets_a_seed_and_a_raccoon_can_be_played(run):
    options = "--raccoons", "--automatic-doubles", 1, "--cube-limit", 64
    out = run(*TWO, *options, typed=[FIRST, "double", "beaver", "raccoon", "drop", "n"]).out
    game = saves.load("match.json").game
    assert (game.result.points in (4, 8), game.variant.cube_limit) == (True, 64)
    assert "roll (Enter), drop or raccoon> " in out
    assert all(
        seed in out and seed in run("verify", "match.json").out for seed in game.player_seeds
    )


def test_money_options_start_a_money_session(run, known_dice):
    out = run(*TWO, "--jacoby", "--beavers", typed=[FIRST, "help", "double", "beaver"]).out
    match = saves.load("match.json")
    assert (match.length, match.variant.jacoby, match.game.cube.value) == (None, True, 4)
    assert "\n  beaver " in out
    status, _, err = run(*TWO, "--jacoby", "--length", 3)
    assert (status, "money sessions" in err) == (2, True)


def test_help_offers_only_what_the_rules_have(run):
    out = run(*TAVLA, typed=["help"]).out
    assert '"resign mars"' in out
    assert not re.search('double|beaver|resign backgammon|gammon"', out)


def test_a_match_in_turkish_takes_turkish_words_and_resumes_in_turkish(run, known_dice):
    typed = ["yardım", "13/8", "İPUCU", "24/20 13/8", "geri", "13/4", "vido", "kabul", "cik"]
    out = run("play", "--against", "human", "--language", "tr", typed=typed).out
    out += run("play", "--resume", "match.json", typed=["pes mars", "kabul"]).out
    for line in ("Beyaz vidoyu kabul etti.", "1 hamle yetmez", "Beyaz 4 sayı kazandı"):
        assert line in out
    assert not re.search(r"\b(the|is|to|White|Black|Play|Equity)\b", out)


def test_a_weak_opponent_weakens_neither_hints_nor_the_review(run, known_dice):
    typed = ["hint", "6/1 6/2", "resign backgammon", "y"]
    out = run("play", "--level", "beginner", "--length", 1, typed=typed).out
    assert re.search(r".*  best\n", run("hint", "start", "5-4", "--length", 1).out)[0] in out
    assert run("review", "match.json", "-o", "own.html").out.split("To see")[0] in out


def test_a_level_is_remembered_until_another_strength_is_given(run):
    def secret():
        return json.loads(Path("match.json.secret").read_text())

    run("play", "--level", "casual")
    run("play", "--resume", "match.json")
    assert secret()["level"] == "casual"
    run("play", "--resume", "match.json", "--plies", 0)
    assert (secret()["level"], secret()["plies"]) == (None, 0)
    assert "--level is for the coach" in run(*TWO, "--level", "club").err


def test_only_against_replaces_a_computer_opponent(run):
    def resumed(*options):
        status = run("play", "--resume", "match.json", *options).status
        return status, json.loads(Path("match.json.secret").read_text())["against"]

    run("play", "--against", "random")
    assert resumed("--level", "casual") == (2, "random")
    assert resumed("--evaluator", "mine.npz") == (2, "random")
    assert resumed("--plies", 0) == (0, "random")
    assert resumed("--against", "coach", "--level", "casual") == (0, "coach")


def test_a_first_save_that_fails_leaves_no_empty_files(run, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    monkeypatch.setattr(os, "fsync", fail)
    assert (run(*TWO).status, os.listdir()) == (2, [])


def test_a_later_save_that_fails_is_not_called_saved(run, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    run(*TWO)
    monkeypatch.setattr("backgammon.cli._play.saves.SavedMatch.save", fail)
    status, out, err = run("play", "--resume", "match.json", typed=[FIRST])
    assert (status, "disk is full" in err, "The match is saved" in out) == (2, True, False)
    assert "plays" in out


def test_a_secret_file_that_is_deleted_during_play_is_written_again(run, monkeypatch):
    answers = iter(["moves", "1", "quit"])

    def delete_and_answer(_):
        Path("match.json.secret").unlink(missing_ok=(answer := next(answers)) != "moves")
        return answer

    monkeypatch.setattr("builtins.input", delete_and_answer)
    run(*TWO)
    monkeypatch.setattr("builtins.input", lambda _: "quit")
    assert run("play", "--resume", "match.json")[0] == 0


def test_hypergammon_against_your_own_network_offers_no_review(run):
    coach.Network.from_layers([([[0.0] * 5] * 196, [0.0] * 5)]).save("mine.npz")
    options = "--variant", "hypergammon", "--evaluator", "mine.npz", "--plies", 0, "--length", 1
    status, out, _ = run("play", *options, typed=["resign", "y"])
    assert (status, "Review" in out, saves.load("match.json").is_over) == (0, False, True)


@pytest.mark.parametrize(
    ("options", "against"),
    [([], "human"), (["--plies", 0], "coach"), (["--against", "random", "--plies", 0], "random")],
)
def test_resuming_without_a_secret_file_says_who_plays_black(run, options, against):
    saves.dump(bg.Match(5), "match.json")
    out = run("play", "--resume", "match.json", *options).out
    assert json.loads(Path("match.json.secret").read_text())["against"] == against
    assert ("A person" if against == "human" else f"({against})") in out.splitlines()[0]


def rule_on_the_save(run, ruling):
    """Start a match, and let a director's program change its save. Returns the first seed."""
    run(*TWO, typed=[FIRST])
    match = saves.load("match.json")
    ruling(match)
    saves.dump(match, "match.json")
    return json.loads(Path("match.json.secret").read_text())["seed"]


@pytest.mark.parametrize(
    "ruling",
    [
        lambda match: match.game.adjudicate(bg.Player.WHITE, 1),
        lambda match: (match.game.adjudicate(bg.Player.WHITE, 1), match.set_score((2, 2))),
        lambda match: (match.game.adjudicate(bg.Player.WHITE, 1), match.new_game()),
        lambda match: match.forfeit(bg.Player.WHITE),
    ],
)
def test_resuming_restores_the_seed_of_a_game_that_a_ruling_ended(run, ruling):
    seed = rule_on_the_save(run, ruling)
    run("play", "--resume", "match.json")
    assert saves.load("match.json").games[0].revealed_seed == bytes.fromhex(seed)
    assert set(os.listdir()) <= {"match.json", "match.json.secret"}


@pytest.mark.parametrize("has_next_game", [False, True])
def test_an_abandoned_games_seed_outlasts_the_match_and_stays_secret(run, has_next_game):
    seed = rule_on_the_save(run, lambda m: (m.abandon_game(), has_next_game and m.new_game()))
    out = run("play", "--resume", "match.json", typed=["resign backgammon", "accept"] * 9).out
    kept = Path("match.json-2.secret")
    assert saves.load("match.json").is_over
    assert sorted(os.listdir()) == ["match.json", kept.name]
    assert (json.loads(kept.read_text())["seed"], kept.name in out) == (seed, True)
    assert seed not in Path("match.json").read_text() + out
    assert os.name == "nt" or kept.stat().st_mode & 0o777 == 0o600


def test_resuming_a_finished_match_names_the_file_with_an_abandoned_games_seed(run):
    seed = rule_on_the_save(run, lambda match: (match.abandon_game(), match.set_score((99, 0))))
    status, out, _ = run("play", "--resume", "match.json")
    run("play", "--resume", "match.json")
    kept = Path("match.json-2.secret")
    assert (status, sorted(os.listdir())) == (2, ["match.json", kept.name])
    assert (json.loads(kept.read_text())["seed"], kept.name in out) == (seed, True)


def test_resuming_a_finished_match_says_that_the_save_has_got_its_seed(run):
    rule_on_the_save(run, lambda match: match.forfeit(bg.Player.WHITE))
    assert "play --resume" in run("verify", "match.json").out
    assert "seed from match.json.secret" in run("play", "--resume", "match.json").err
    assert "seed" not in run("play", "--resume", "match.json").err


def test_a_secret_file_without_its_save_brings_no_advice_to_resume(run):
    Path("match.json.secret").touch()
    status, _, err = run(*TWO, "--save", "match.json")
    assert (status, "--resume" in err) == (2, False)


def test_undo_does_not_take_back_a_ruling(run, known_dice):
    run("play", "--against", "random", "--variant", "tavla", typed=[FIRST])
    match = saves.load("match.json")
    match.game.set_position(bg.Position.start())
    saves.dump(match, "match.json")
    out = run("play", "--resume", "match.json", typed=["undo"]).out
    assert "cannot be taken back" in out
    assert history()[: len(match.game.history)] == match.game.history


@pytest.mark.parametrize("offers", [["double"], ["double", "beaver", "raccoon"], ["resign"]])
def test_undo_between_people_does_not_erase_an_offer(run, known_dice, offers):
    run(*TWO, "--raccoons", typed=[FIRST, *offers])
    before = history()
    run("play", "--resume", "match.json", typed=["undo"])
    assert history() == before


def test_a_pass_is_refused_with_its_cause(run, known_dice):
    assert "2 moves of 5-4 can be played" in run(*TWO, typed=["pass"]).out


def test_a_hint_in_hypergammon_is_refused_in_a_players_words(run):
    out = run(*TWO, "--variant", "hypergammon", typed=["hint"]).out
    assert ("has no hints" in out, "evaluator" in out) == (True, False)


def test_verify_is_not_suggested_without_fair_dice(run):
    match = bg.Match(1)
    match.new_game(first=bg.Player.WHITE).set_position(bg.Position.from_points({1: 1}, {6: 3}))
    saves.dump(match, "match.json")
    out = run("play", "--resume", "match.json", typed=["1/off"]).out
    assert out.endswith("The match is saved in match.json.\n")


@pytest.mark.parametrize("before", [[], [FIRST]], ids=["rolled", "not rolled"])
def test_a_hint_answers_a_resignation(run, known_dice, before):
    typed = [*before, "resign backgammon", "hint", "quit"]
    out = run(*TWO, typed=typed).out
    assert "Equity" not in out
    assert "Accept the resignation." in out


def test_the_review_of_a_game_has_its_number_in_the_match(run, known_dice):
    out = run("play", "--length", "7", typed=["resign gammon", "n", "resign gammon", "y"]).out
    page = Path("match-game-2.html").read_text(encoding="utf-8")
    for text in out.partition("Game 2.")[2].partition("Game 3.")[0], page:
        assert set(re.findall(r"Game (\d)", text)) == {"2"}
