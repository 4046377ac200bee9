"""``verify``."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

import backgammon as bg
from backgammon import draw
from backgammon.formats import json as saves

COMMITMENT = "4104d36f8da2c254349f85836793ebe029e0c957063a34c91c2e9203187b5631"


@pytest.fixture(scope="module")
def tab(chromium):
    return chromium.new_page()


def test_the_players_seeds_are_given_as_options(run):
    game = bg.Game(dice=bg.FairDice("correct horse"), first=bg.Player.WHITE)
    game.add_seed("south", by=bg.Player.BLACK)
    rolls = []
    for _ in range(6):
        rolls.append(str(game.roll()))
        game.play(game.legal_plays()[0])
    command = "verify", COMMITMENT, "correct horse", *rolls
    assert run(*command, "--black-seed", "south")[0] == 0
    status, out, _ = run(*command, "--white-seed", "south")
    assert (status, "If the players added seeds" in out) == (1, True)


def test_a_save_cannot_come_from_standard_input(run):
    status, _, err = run("verify", "-")
    assert (status, "cannot read standard input" in err) == (2, True)


def test_published_dice_are_fair(run, data):
    for vector in json.loads((data / "fair_dice.json").read_text()):
        status, out, _ = run("verify", vector["commitment"], vector["seed_hex"], *vector["dice"])
        assert (status, out[:9]) == (0, "Fair dice")
        assert "all 200 dice" in out


@pytest.mark.parametrize("dice", [["6245"], ["62", "45"], ["6-2,", "4-5"], ["[6, 2, 4, 5]"]])
def test_text_seed_and_dice_are_read_as_people_type_them(run, dice):
    status, out, _ = run("verify", COMMITMENT.upper(), "correct horse", *dice)
    assert (status, "all 4 dice" in out) == (0, True)


@pytest.mark.parametrize("seed", ["correct horse", " correct horse", "0x" + b"correct horse".hex()])
@pytest.mark.parametrize("dice", ["62 54 42", "54 42"])
def test_rolls_copied_from_a_review_pass_and_say_what_was_not_checked(run, seed, dice):
    status, out, _ = run("verify", COMMITMENT, seed, dice)
    assert (status, "order within rolls was not checked" in out) == (0, True)
    assert ("leaves out the first 2 dice" in out) == (dice == "54 42")


def test_wrong_die_or_seed_gives_status_1(run):
    status, out, _ = run("verify", COMMITMENT, "correct horse", "62", "46")
    assert (status, "roll 2 of the list was 4-6, but the seed gives 4-5" in out) == (1, True)
    status, out, _ = run("verify", COMMITMENT, "battery staple", "62")
    assert (status, "does not match the commitment" in out) == (1, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([COMMITMENT], "then the dice"),
        ([COMMITMENT, "correct horse"], "then the dice"),
        ([COMMITMENT, "correct horse", "67"], "'7' is not a die"),
        (["abc", "correct horse", "62"], "64 hexadecimal digits"),
        (["missing.json"], "missing.json"),
    ],
)
def test_nothing_to_check_is_never_a_pass(run, words, cause):
    status, out, err = run("verify", *words)
    assert (status, out) == (2, "")
    assert cause in err


def test_every_game_of_a_save_is_checked_and_its_commitment_shown(run, played_match):
    match = played_match(5)
    saves.dump(match, "match.json")
    status, out, _ = run("verify", "match.json")
    assert (status, out.count("Fair dice")) == (0, len(match.games))
    assert all(game.commitment in out for game in match.games)


def test_tampered_save_fails(run, played_match):
    game = played_match(1).game
    Path("game.json").write_text(saves.dumps(game).replace(b"game 0".hex(), b"game 9".hex()))
    status, out, err = run("verify", "game.json")
    assert (status, out, err) == (
        1,
        "Game 1: FAILED: the seed does not match the commitment.\n",
        "",
    )


def test_a_save_that_is_damaged_but_has_its_seeds_dice_is_refused(run, played_match):
    Path("match.json").write_text(saves.dumps(played_match(1)).replace("north", "east"))
    assert run("verify", "match.json")[:2] == (2, "")


@pytest.mark.parametrize("variant", [bg.BACKGAMMON, bg.TOURNAMENT], ids=str)
@pytest.mark.parametrize(("number", "turn"), [(1, 2), (2, 3), (2, 30)])
def test_a_changed_die_in_a_save_is_named_by_turn_and_player(
    run, played_match, tab, variant, number, turn
):
    save = json.loads(saves.dumps(played_match(4, variant=variant)))
    history = save["match"]["history"][number - 1]["history"]
    roll = [event for event in history if event["action"] == "roll"][turn - 1]
    one, other = roll["thrown"]
    roll["thrown"] = [one, other % 6 + 1]
    Path("match.json").write_text(json.dumps(save))
    status, out, _ = run("verify", "match.json", "--html", "page.html")
    name = {"white": "north", "black": "south"}[roll["player"]]
    words = f"turn {turn}, {name} rolled {one}-{other % 6 + 1}, but the seed gives {one}-{other}."
    assert (status, out) == (1, f"Game {number}: FAILED: in {words}\n")
    tab.goto(Path("page.html").resolve().as_uri())
    assert tab.text_content("#badge").endswith(words)


def test_a_changed_die_of_a_roll_off_that_is_played_is_nobodys_turn(run, played_match, tab):
    save = json.loads(saves.dumps(played_match(1, variant=bg.TOURNAMENT)))
    thrown = save["match"]["history"][0]["history"][0]["thrown"]
    thrown[-1] = thrown[-1] % 6 + 1
    Path("match.json").write_text(json.dumps(save))
    out = run("verify", "match.json", "--html", "page.html").out
    tab.goto(Path("page.html").resolve().as_uri())
    assert all("roll-off" in words for words in (out, tab.text_content("#badge")))


@pytest.mark.parametrize(
    ("dice", "why"), [(bg.RandomDice, "not played with fair dice"), (bg.FairDice, "not revealed")]
)
def test_save_without_a_seed_is_not_called_fair(run, dice, why):
    game = bg.Game(dice=dice())
    game.roll()
    saves.dump(game, "game.json")
    status, out, _ = run("verify", "game.json")
    assert (status, why in out) == (2, True)


def test_one_fair_game_does_not_vouch_for_another(run):
    match = bg.Match(5)
    for dice in (bg.FairDice(), bg.RandomDice()):
        match.new_game(dice=dice).adjudicate(bg.Player.WHITE, 1)
    saves.dump(match, "match.json")
    status, _, err = run("verify", "match.json")
    assert (status, "game 2" in err) == (2, True)


def test_chosen_game_without_a_seed_is_named(run):
    match = bg.Match(5)
    match.new_game(dice=bg.FairDice()).adjudicate(bg.Player.WHITE, 1)
    match.new_game(dice=bg.FairDice())
    saves.dump(match, "match.json")
    status, _, err = run("verify", "match.json", "--game", 2)
    assert (status, "game 2" in err) == (2, True)


def test_page_is_written_for_the_chosen_game_and_never_over_the_save(run, played_match):
    match = played_match(5)
    saves.dump(match, "match.json")
    assert "--game" in run("verify", "match.json", "--html", "page.html").err
    assert run("verify", "match.json", "--game", 99).status == 2
    assert run("verify", "match.json", "--game", 2, "--html", "match.json").status == 2
    assert run("verify", "match.json", "--game", 2, "--html", "page.html").status == 0
    assert Path("page.html").read_text(encoding="utf-8") == draw.dice_checker(match.games[1])


def test_seed_that_looks_like_markup_stays_text_in_the_page(run, chromium):
    seed = "</script><h3>seed</h3>"
    source = bg.FairDice(seed)
    assert run("verify", source.commitment, seed, source.die(), "--html", "page.html").status == 0
    page = chromium.new_page()
    page.goto(Path("page.html").resolve().as_uri())
    assert (page.input_value("#seed"), page.locator("h3").count()) == (seed, 0)
    assert page.get_attribute("#badge", "data-verdict") == "fair"


def copied_lists():
    """Lists as players copy them, right or with one fault, and the turn in which that stands."""
    for seed in ("tie 8", "correct horse", "served"):
        for start, options in [
            ("roll-off", {}),
            ("roll-off-played", {"variant": bg.TOURNAMENT}),
            ("black", {"first": bg.Player.BLACK}),
        ]:
            game = bg.Game(dice=bg.FairDice(seed), **options)
            rolls, players = [], []
            for _ in range(24):
                rolls.append(str(game.roll()))
                players.append(game.turn)
                game.play(game.legal_plays()[0])
            thrown = re.findall("..", "".join(map(str, game.dice_thrown)))
            for before in ([], thrown[: -len(rolls)]):
                case = {"commitment": game.commitment, "seed": seed, "start": start}
                yield case | {"dice": " ".join(before + rolls)}, None, 0, 0, None
                # Without its first roll, such a game looks like a list without a roll-off.
                for turn in (1, 2, 3, 20) if start == "roll-off" else (2, 3, 20):
                    other = ["1-1" if rolls[turn - 1] != "1-1" else "2-2"]
                    for fault, instead in [("left out", []), ("changed", other)]:
                        listed = rolls[: turn - 1] + instead + rolls[turn:]
                        if listed[turn - 1] != rolls[turn - 1]:
                            wrong = case | {"dice": " ".join(before + listed)}
                            yield wrong, fault, len(before) + turn, turn, players[turn - 1]


def test_the_terminal_and_the_page_name_the_roll_where_a_list_first_differs(run, tab):
    cases = list(copied_lists())
    tab.set_content(f"<p id=badge></p><script>{draw.dice_badge()}</script>")
    show = "games => games.map((game) => (FairDice.show(badge, game), badge.textContent))"
    badges = tab.evaluate(show, [case for case, *_ in cases])
    for (case, fault, number, turn, player), badge in zip(cases, badges, strict=True):
        status, out, _ = run("verify", case["commitment"], case["seed"], case["dice"])
        if fault is None:
            assert (status, badge[0]) == (0, "✓"), case
            continue
        assert (status, f"roll {number} of the list" in out) == (1, True), case
        assert f"In turn {turn}, {player} rolled" in badge, case
        for words in (out, badge):
            assert ("leave out" in words, "added seeds" in words) == (fault == "left out", False)


def test_the_page_says_what_it_assumes_until_it_is_told_how_the_game_began(run, tab):
    assert run("verify", COMMITMENT, "correct horse", "62 45 11", "--html", "page.html").status == 1
    tab.goto(Path("page.html").resolve().as_uri())
    assert "assume that the game began with a roll-off" in tab.text_content("#badge")
    tab.select_option("#start", "white")
    assert tab.text_content("#badge").endswith("turn 3, White rolled 1-1, but the seed gives 2-4.")


def test_the_badge_says_whose_seeds_it_used(tab):
    game = bg.Game(dice=bg.FairDice(), players=("north", "south"))
    game.add_seed("mine", by=bg.Player.BLACK)
    game.roll()
    game.adjudicate(bg.Player.WHITE, 1)
    tab.set_content(f"<p id=badge></p><script>{draw.dice_badge()}</script>")
    show = "game => (FairDice.show(badge, game), badge.textContent)"
    kept = game.view(bg.Player.BLACK) | {"own_seed": "mine"}
    assert tab.evaluate(show, kept).endswith("Your own seed was used too.")
    for viewer in (*bg.Player, None):
        assert tab.evaluate(show, game.view(viewer)).endswith("Added seeds were used too: south.")


@pytest.mark.parametrize(("dice", "status"), [("26 45 24", 1), ("26", 1), ("62 54 24", 0)])
def test_only_a_list_like_a_reviews_may_turn_the_roll_off(run, dice, status):
    result = run("verify", COMMITMENT, "correct horse", dice)
    assert (result.status, "White's die comes first" in result.out) == (status, status == 1)


def test_a_seed_that_will_not_come_is_not_promised(run):
    match = bg.Match(5)
    match.new_game(dice=bg.FairDice()).roll()
    match.abandon_game()
    with pytest.raises(bg.IllegalActionError, match="abandoned"):
        match.game.verify()
    match.new_game(dice=bg.FairDice()).adjudicate(bg.Player.WHITE, 1)
    match.new_game(dice=bg.FairDice()).roll()
    match = saves.loads(saves.dumps(match))
    match.game.adjudicate(bg.Player.WHITE, 1)
    saves.dump(match, "match.json")
    status, out, _ = run("verify", "match.json")
    abandoned, unrolled, lost = re.findall("Game .*", out)
    assert (status, "yet" in out) == (2, False)
    assert ("abandoned" in abandoned, "no dice" in unrolled, "lacks" in lost) == (True,) * 3


@pytest.mark.parametrize("seed", ["correct horse", "table 12", "it's $5 & more"])
def test_a_seed_that_the_shell_split_is_shown_in_quotes(run, seed):
    status, out, err = run("verify", bg.FairDice(seed).commitment, *seed.split(), "62")
    assert (status, out) == (2, "")
    shown = err.partition("in quotes: ")[2].strip()
    assert shown == f'"{seed}"' if os.name == "nt" else shlex.split(shown) == [seed]
