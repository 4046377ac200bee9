import copy
import dataclasses
import io
import json as plain_json
import os
import pickle
import random
import stat
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import coach
from backgammon.formats import json
from game_setups import BLACK, MONEY, WHITE, concede, play_out, refused, snapshot, take_turns

SEED = b"the host's secret"
# Never write these again: they stand for the saves that users already have.
MATCH_V1 = Path(__file__).parent / "saves" / "match_v1.json"
GAME_V1 = Path(__file__).parent / "saves" / "game_v1.json"
SESSION_V1 = Path(__file__).parent / "saves" / "session_v1.json"
MATCH_V2 = Path(__file__).parent / "saves" / "match_v2.json"

SCRIPT = [
    "roll_off",
    "roll",
    "play",
    "undo",
    "play",
    "resign",
    "reject",
    "double",
    "resign",
    "reject",
    "take",
    "roll",
    "play",
]


def act(game, action):
    getattr(game, action)(*([game.legal_plays()[-1]] if action == "play" else []))


def unsealed(text):
    """A save's data without its checksum, as someone editing it would leave it."""
    save = plain_json.loads(text)
    del save["checksum"]
    return save


def as_version_3(sample):
    return unsealed(sample.read_text()) | {"version": 3}


def place_of(save, path):
    for key in path[:-1]:
        save = save[key]
    return save, path[-1]


def paths(value, path=()):
    if isinstance(value, dict | list):
        # The ends of a long row show all that its middle would.
        keys = value if isinstance(value, dict) else range(2 if len(value) == 28 else len(value))
        for key in keys:
            yield (*path, key)
            yield from paths(value[key], (*path, key))


def test_the_stored_version_1_match_loads_and_is_written_back_the_same():
    match = json.load(MATCH_V1, dice=bg.FairDice("third seed"))
    assert (match.length, match.players, match.variant) == (5, ("north", "güney"), bg.TOURNAMENT)
    assert (match.score, match.is_crawford) == ((4, 2), True)
    assert [str(game.result) for game in match.games[:3]] == [
        "White wins 2 points: a dropped double, with the cube at 2",
        "None",
        "Black wins 1 point: a director's ruling",
    ]
    assert match.games[0].verify()
    assert unsealed(json.dumps(match)) == as_version_3(MATCH_V1)
    assert (match.game.phase, match.game.to_act) == (bg.Phase.RESIGNATION, WHITE)
    match.game.reject()
    assert play_out(match.game, random.Random(0)).verify()


def test_the_stored_version_1_game_loads_and_is_written_back_the_same():
    game = json.load(GAME_V1)
    assert (game.variant, game.state.score, game.cube) == (MONEY, (3, 8), bg.Cube(8, WHITE))
    assert game.result == bg.Result(BLACK, 16, bg.Win.GAMMON, bg.Ending.BEAR_OFF)
    assert unsealed(json.dumps(game)) == as_version_3(GAME_V1)


def test_the_stored_version_1_session_is_written_back_the_same():
    assert unsealed(json.dumps(json.load(SESSION_V1))) == as_version_3(SESSION_V1)


def test_the_stored_version_2_match_loads_with_its_clocks_running():
    match = json.load(MATCH_V2, timer=lambda: 1750.75)
    assert [game.result.ending.value for game in match.games[:2]] == ["time", "forfeit"]
    assert match.view(None)["clocks"] == {
        "left": [578.75, 0],
        "running": "black",
        "delay": 7,
        "is_paused": False,
    }
    expected = as_version_3(MATCH_V2)
    expected["match"]["clock"] |= {"stopped_at": None, "is_paused": False}
    assert unsealed(json.dumps(match)) == expected


def test_version_2_takes_a_missing_rule_as_its_default_and_names_a_later_one():
    save = unsealed(MATCH_V2.read_text())
    del save["match"]["variant"]["crawford"]
    assert json.loads(plain_json.dumps(save)).variant == bg.BACKGAMMON
    save["match"]["variant"]["otters"] = True
    with pytest.raises(bg.FormatError, match=r"unknown key 'otters'; .* upgrade"):
        json.loads(plain_json.dumps(save))


def test_a_seed_given_as_hexadecimal_text_is_refused_with_the_remedy():
    text = json.dumps(bg.Game(dice=bg.FairDice(SEED)))
    with pytest.raises(json.WrongSeedError, match="from_hex") as caught:
        json.loads(text, dice=bg.FairDice(SEED.hex()))
    assert type(pickle.loads(pickle.dumps(caught.value))).__module__ == "backgammon.formats.json"


@pytest.mark.parametrize("variant", [bg.BACKGAMMON, bg.TOURNAMENT, bg.HYPERGAMMON, MONEY])
def test_a_game_resumes_from_every_phase_with_the_same_next_dice(variant):
    game = bg.Game(variant=variant, dice=bg.FairDice(SEED), players=('a\n"b"', "\ud800"))
    for action in SCRIPT:
        loaded = json.loads(json.dumps(game), dice=bg.FairDice(SEED))
        assert (snapshot(loaded), loaded.players) == (snapshot(game), game.players)
        act(game, action)
        act(loaded, action)
        assert snapshot(loaded) == snapshot(game)


def test_a_match_resumes_between_games_and_in_its_crawford_game():
    match = json.loads(json.dumps(bg.Match(3)))
    concede(match, BLACK, bg.Win.GAMMON, dice=bg.FairDice(SEED))
    match = json.loads(json.dumps(match), dice=bg.FairDice(SEED))
    match.game.adjudicate(WHITE, 2)
    take_turns(match.new_game())
    match = json.loads(json.dumps(match))
    assert (match.score, match.is_crawford, match.game.can_double) == ((2, 0), True, False)
    match.game.adjudicate(BLACK, 1)
    match = json.loads(json.dumps(match))
    assert (match.score, match.is_crawford) == ((2, 1), False)


def test_one_game_of_a_match_saves_with_its_score():
    game = take_turns(bg.Match(5, score=(4, 0)).new_game())
    assert json.loads(json.dumps(game)).state == game.state


def test_without_its_seed_a_fair_game_loads_but_refuses_to_roll():
    text = json.dumps(take_turns(bg.Game(dice=bg.FairDice(SEED))))
    game = json.loads(text)
    assert json.dumps(game) == text
    with refused(game, "without their seed"):
        game.roll()
    game.adjudicate(WHITE, 1)
    with refused(game, "without its seed"):
        game.verify()
    assert json.loads(json.dumps(game), dice=bg.FairDice(SEED)).verify()


def test_other_games_roll_on_with_random_dice_or_those_given():
    text = json.dumps(take_turns(bg.Game()))
    assert play_out(json.loads(text), random.Random(0)).is_over
    assert json.loads(text, dice=bg.ScriptedDice([6, 5])).roll() == bg.Dice(6, 5)
    with pytest.raises(bg.InvalidDiceError, match="has none"):
        json.loads(text, dice=bg.FairDice())


@pytest.mark.parametrize("dice", [bg.FairDice("another"), bg.RandomDice(1)])
@pytest.mark.parametrize("error", [bg.FormatError, bg.InvalidDiceError])
def test_a_fair_game_resumes_only_with_its_own_seed(dice, error):
    with pytest.raises(error, match="commitment"):
        json.loads(json.dumps(bg.Game(dice=bg.FairDice(SEED))), dice=dice)


def test_resuming_needs_a_fresh_source_and_a_failed_load_spares_it():
    source = bg.FairDice(SEED)
    text = json.dumps(take_turns(bg.Game(dice=bg.FairDice(SEED))))
    with pytest.raises(bg.FormatError):
        json.loads(text.replace("White", "Wheat"), dice=source)
    json.loads(text, dice=source)
    with pytest.raises(bg.InvalidDiceError, match="fresh"):
        json.loads(text, dice=source)


@pytest.mark.parametrize("finished", [False, True])
def test_dice_changed_in_a_fair_save_are_caught_once_the_seed_is_known(finished):
    game = bg.Game(dice=bg.FairDice(SEED), first=WHITE)
    game.roll()
    if finished:
        game.adjudicate(WHITE, 1)
    save = unsealed(json.dumps(game))
    thrown = save["game"]["history"][0]["thrown"]
    thrown[1] = 7 - thrown[1]
    with pytest.raises(bg.FormatError, match="die 1"):
        json.loads(plain_json.dumps(save), dice=None if finished else bg.FairDice(SEED))


FIRST = ("match", "history", 0)


@pytest.mark.parametrize(
    ("path", "value", "where"),
    [
        (("version",), 4, "version: .* not 4; upgrade"),
        (("version",), True, "version: expected a whole number"),
        (("format",), "chess", "not a save"),
        (("match", "score", 0), 3, r"match\.score\[0\]: the save says 3, but replaying gives 4"),
        (("match", "length"), 2, "match.history.*over|match: "),
        (("match", "variant", "cube"), False, r"history\[3\]: cannot double"),
        (("match", "variant", "otters"), True, "match.variant: unknown key 'otters'"),
        (("match", "variant", "start", 6), 9, "match.variant.start: "),
        ((*FIRST, "result", "points"), 4, r"history\[0\]\.result\.points: "),
        ((*FIRST, "result"), None, r"history\[0\]\.result: "),
        ((*FIRST, "seed"), "00", r"history\[0\]: the seed does not match"),
        ((*FIRST, "commitment"), "abc", r"history\[0\]\.commitment: "),
        ((*FIRST, "history", 0, "thrown"), [3, 3], r"history\[0\]: a roll-off "),
        ((*FIRST, "history", 0, "thrown"), [9, 1], r"history\[0\]\.thrown: .*not 9"),
        ((*FIRST, "history", 1, "thrown"), [6, 6], r"history\[1\]: the first roll is"),
        ((*FIRST, "history", 2, "play"), "24/1", r"history\[0\]\.history\[2\]: "),
        ((*FIRST, "history", 4, "action"), "drop", r"history\[0\]\.history\[5\]: .*over"),
        ((*FIRST, "history", 4, "action"), "__init__", r"history\[4\]\.action: expected one of"),
        (("match", "players", 0), "east", "checksum"),
    ],
)
def test_a_tampered_save_is_refused_with_the_place(path, value, where):
    save = plain_json.loads(MATCH_V1.read_text())
    parent, key = place_of(save, path)
    parent[key] = value
    with pytest.raises(bg.FormatError, match=where):
        json.loads(plain_json.dumps(save))


@pytest.mark.parametrize("sample", [MATCH_V1, GAME_V1])
def test_no_change_to_any_value_is_ignored_or_crashes_the_reader(sample):
    original = unsealed(sample.read_text())
    rng = random.Random(0)
    values = [None, True, -1, 0, 2, 10**30, 1.5, "", "black", "roll", [], [[]], {}, [6, 6]]
    refusals = 0
    for path in filter(lambda path: path != ("version",), paths(original)):
        for value in [*rng.sample(values, 3), "deleted"]:
            save = copy.deepcopy(original)
            parent, key = place_of(save, path)
            if value == "deleted":
                del parent[key]
            else:
                parent[key] = value
            try:
                loaded = json.loads(plain_json.dumps(save))
            except bg.FormatError:
                refusals += 1
            else:
                assert unsealed(json.dumps(loaded)) == save | {"version": 3}
    assert refusals > 100


def test_a_truncated_save_is_refused_with_the_line():
    text = MATCH_V1.read_text().rstrip()
    for size in range(1, len(text), 37):
        with pytest.raises(bg.FormatError, match=rf"line {text[:size].count(chr(10)) + 1}, column"):
            json.loads(text[:size])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("[]", "not a save", id="a list"),
        pytest.param("[" * 200_000, "nested|cut short", id="deep"),
        pytest.param("9" * 5000, "not a save", id="a huge number"),
        pytest.param(b'{"a": "\xff"}', "byte 7", id="bad bytes"),
        pytest.param('{"version": 1, "version": 2}', "twice", id="a repeated key"),
        pytest.param(" " * (16 * 2**20 + 1), "too large", id="too large"),
    ],
)
def test_what_is_not_a_save_is_refused(text, cause):
    with pytest.raises(bg.FormatError, match=cause):
        json.loads(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_save_that_was_reformatted_or_reencoded_reads_the_same(encoding, tmp_path):
    save = plain_json.loads(MATCH_V1.read_text())
    text = plain_json.dumps(save, indent="\t", sort_keys=True, ensure_ascii=False)
    path = tmp_path / "match.json"
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert unsealed(json.dumps(json.load(path))) == as_version_3(MATCH_V1)


def test_a_save_whose_numbers_became_floats_reads_the_same():
    save = plain_json.loads(MATCH_V1.read_text(), parse_int=float)
    assert unsealed(json.dumps(json.loads(plain_json.dumps(save)))) == as_version_3(MATCH_V1)


def test_open_files_serve_as_well_as_paths():
    file = io.StringIO()
    json.dump(bg.Match(7), file)
    assert json.load(io.StringIO("\ufeff" + file.getvalue())).length == 7
    assert json.load(io.BytesIO(file.getvalue().encode())).length == 7


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_dump_that_fails_leaves_the_old_file_whole(step, tmp_path, monkeypatch):
    path = tmp_path / "match.json"
    json.dump(bg.Match(3), path)

    def fail(*_):
        raise OSError("the disk is full")

    monkeypatch.setattr(os, step, fail)
    with pytest.raises(OSError, match="full"):
        json.dump(bg.Match(5), str(path))
    with pytest.raises(TypeError):
        json.dump(bg.Position.start(), path)
    assert json.load(path).length == 3
    assert os.listdir(tmp_path) == ["match.json"]


def test_a_missing_folder_is_reported_under_the_name_given(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"match\.json"):
        json.dump(bg.Match(3), tmp_path / "nowhere" / "match.json")


@pytest.mark.skipif(os.name == "nt", reason="Windows has other permissions and links")
def test_a_dump_keeps_the_files_permissions_and_links(tmp_path):
    path, link = tmp_path / "match.json", tmp_path / "latest.json"
    path.touch(mode=0o600)
    link.symlink_to(path)
    json.dump(bg.Match(5), link)
    assert link.is_symlink()
    assert (json.load(path).length, stat.S_IMODE(path.stat().st_mode)) == (5, 0o600)


@pytest.mark.parametrize("rule", dataclasses.fields(bg.Variant), ids=lambda rule: rule.name)
def test_a_save_keeps_every_rule_of_a_variant(rule):
    others = {"start": bg.NACKGAMMON.start, "automatic_doubles": 3, "cube_limit": 8}
    changed = {rule.name: others.get(rule.name, not rule.default)}
    variant = bg.Variant(**{"beavers": rule.name == "raccoons"} | changed)
    for record in (bg.Game(variant=variant), bg.Match(variant=variant)):
        assert json.loads(json.dumps(record)).variant == variant != bg.BACKGAMMON


@pytest.mark.parametrize(("form", "kind"), [("mat", "transcript"), ("sgf", "SGF")])
def test_a_file_of_another_kind_is_named_as_what_it_is(form, kind):
    match = bg.Match(3)
    match.new_game()
    with pytest.raises(bg.FormatError, match=kind):
        json.loads(getattr(bg.formats, form).dumps(match).encode())


def test_dice_restore_the_seed_of_an_earlier_game_only_if_it_lacks_one():
    match = bg.Match(5)
    match.new_game(dice=bg.FairDice(SEED)).roll()
    match = json.loads(json.dumps(match))
    match.game.adjudicate(WHITE, 1)
    match.new_game(dice=bg.FairDice("second")).roll()
    text = json.dumps(json.loads(json.dumps(match), dice=bg.FairDice(SEED)))
    first, second = json.loads(text, dice=bg.FairDice("second")).games
    assert (bool(first.verify()), first.revealed_seed, second.revealed_seed) == (True, SEED, None)
    with pytest.raises(json.WrongSeedError):
        json.loads(text, dice=bg.FairDice(SEED))


def test_a_game_that_release_2_saved_with_more_checkers_than_its_variant_still_opens():
    game = json.load(MATCH_V1.with_name("extra_checkers_v3.json"))
    assert (game.position.checkers, game.result.points) == ((15, 15), 1)
    assert snapshot(json.loads(json.dumps(game))) == snapshot(game)


@pytest.mark.parametrize("module", ["json", "mat"])
def test_a_writer_of_games_says_what_to_do_with_a_state(module):
    dumps, state = getattr(bg.formats, module).dumps, bg.GameState(bg.Position.start())
    with pytest.raises(TypeError, match=r"Game\.from_state.*xgid\.dumps"):
        dumps(state)
    assert dumps(bg.Game.from_state(state))


def study_south(source):
    return coach.study(source, "south")


@pytest.mark.parametrize("read", [json.load, bg.formats.load, bg.formats.table, study_south])
@pytest.mark.parametrize("line_end", ["\n", ""])
def test_text_in_place_of_a_path_points_to_loads_and_is_not_repeated(read, line_end):
    text = json.dumps(bg.Match(5, players=("private", "south"))).replace("\n", line_end)
    with pytest.raises(OSError, match=r"loads\(\) takes text") as caught:
        read(text)
    assert "private" not in str(caught.value)
    assert caught.value.__context__ is None
