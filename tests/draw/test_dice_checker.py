"""The "Fair dice" page, in a real browser."""

import hashlib
import http.server
import json
import threading
from urllib.parse import urlencode

import pytest

import backgammon as bg
from backgammon import draw
from backgammon.formats import json as saves

STARTS = [{}, {"variant": bg.TOURNAMENT}, {"first": bg.Player.BLACK}]
# For tests of the script's own logic, which no browser runs its own way.
ONE_BROWSER = pytest.mark.parametrize("browser", ["chromium"], indirect=True)
SHOW = "game => FairDice.show(document.getElementById('badge'), game).verdict"


@pytest.fixture(scope="module")
def vectors(data):
    return json.loads((data / "fair_dice.json").read_text())


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    path = tmp_path_factory.mktemp("checker") / "fair-dice.html"
    path.write_text(draw.dice_checker(), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 320, "height": 700})


@pytest.fixture
def page(tab, blank):
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.goto(blank.as_uri())
    yield tab
    assert not errors


def badge(page):
    return page.get_attribute("#badge", "data-verdict"), page.text_content("#badge")


def paste(page, commitment, seed, dice):
    """In one call, as filling three fields takes Firefox a third of a second."""
    dice = dice if isinstance(dice, str) else " ".join(map(str, dice))
    script = """(all, values) => all.forEach((field, i) => {
      field.value = values[i];
      field.dispatchEvent(new Event("input", { bubbles: true }));
    })"""
    page.eval_on_selector_all("#commitment, #seed, #dice", script, [commitment, seed, dice])
    return badge(page)


def open_filled(page, game, folder, language="en"):
    path = folder / "filled.html"
    path.write_text(draw.dice_checker(game, language=language), encoding="utf-8")
    page.goto(path.as_uri())


def finished_game(seed, **options):
    game = bg.Game(dice=bg.FairDice(seed), **options)
    while not game.is_over:
        game.roll()
        game.play(game.legal_plays()[0])
    return game


@ONE_BROWSER
def test_blank_page_claims_nothing(page):
    assert badge(page)[0] == "waiting"


def test_page_recomputes_every_published_die(page, vectors):
    for vector in vectors:
        verdict, words = paste(page, vector["commitment"], vector["seed_hex"], vector["dice"])
        assert verdict == "fair"
        assert "all 200 dice" in words
        shown = "-".join(page.locator("#faces b").all_text_contents())
        assert shown == "-".join(map(str, vector["dice"]))


@pytest.mark.parametrize("options", STARTS, ids=str)
@ONE_BROWSER
def test_a_changed_die_is_named_by_its_turn_and_player(page, tmp_path, options):
    game = finished_game("tie 8", players=("north", "south"), **options)
    open_filled(page, game, tmp_path)
    rolls = [event for event in game.history if isinstance(event, bg.events.Rolled)]
    *dice, right = game.dice_thrown
    page.fill("#dice", "".join(map(str, [*dice, right % 6 + 1])))
    assert badge(page) == (
        "failed",
        f"✗ A die differs In turn {len(rolls)}, {game.players[rolls[-1].player]} rolled "
        f"{dice[-1]}-{right % 6 + 1}, but the seed gives {dice[-1]}-{right}.",
    )
    page.click("#find")
    assert 0 < page.locator(".differs").bounding_box()["y"] < 700


@pytest.mark.parametrize("options", STARTS, ids=str)
@ONE_BROWSER
def test_rolls_copied_from_a_review_pass_and_say_what_was_not_checked(page, options):
    game = finished_game("tie 8", **options)
    rolls = [str(event.dice) for event in game.history if isinstance(event, bg.events.Rolled)]
    verdict, words = paste(page, game.commitment, "tie 8", " ".join(rolls))
    assert (verdict, "order within rolls was not checked" in words) == ("fair", True)
    rolls[20] = "1-1" if rolls[20] != "1-1" else "2-2"
    assert paste(page, game.commitment, "tie 8", " ".join(rolls))[0] == "failed"
    assert page.locator(".differs").count() == 1


@ONE_BROWSER
def test_the_badge_names_a_wrong_die_from_a_view_alone(page):
    view = finished_game("tie 8", players=("north", "south"), first=bg.Player.BLACK).view(None)
    view["dice_thrown"][4] = view["dice_thrown"][4] % 6 + 1
    assert page.evaluate(SHOW, view) == "failed"
    assert "In turn 3, south rolled" in badge(page)[1]


@ONE_BROWSER
def test_a_turned_roll_off_fails_unless_the_list_could_be_a_reviews(page):
    commitment = bg.FairDice("correct horse").commitment
    assert paste(page, commitment, "correct horse", "26 45")[0] == "failed"
    # This seed's roll-off is 2-4, which a review shows as 4-2 if those dice are played.
    seed = bytes(range(32))
    typed = {"commitment": bg.FairDice(seed).commitment, "seed": seed.hex(), "dice": "42 43 54"}
    assert page.evaluate(SHOW, typed | {"start": "roll-off"}) == "failed"
    for start in ("", "roll-off-played"):
        assert page.evaluate(SHOW, typed | {"start": start}) == "fair"
        assert badge(page)[1].endswith("Black starts.")
        assert page.evaluate(SHOW, typed | {"start": start, "dice": "42 43 45"}) == "failed"
    assert page.evaluate(SHOW, typed | {"start": "white", "dice": "42 43 45"}) == "fair"
    view = {"commitment": commitment, "seed": "correct horse", "dice_thrown": [2, 6, 4, 5]}
    assert page.evaluate(SHOW, view | {"start": "roll-off"}) == "failed"
    assert "The roll-off was 2-6, but the seed gives 6-2." in badge(page)[1]


@pytest.mark.parametrize("form", ["0x{}", " 0X{}\n", '"{}"', "\u200b{}"])
@ONE_BROWSER
def test_hexadecimal_is_read_as_people_paste_it(page, vectors, form):
    commitment, seed = (form.format(vectors[0][key]) for key in ("commitment", "seed_hex"))
    assert paste(page, commitment, seed, "24")[0] == "fair"


@ONE_BROWSER
def test_the_players_seeds_are_part_of_the_check(page, tmp_path):
    game = bg.Game(dice=bg.FairDice("host"))
    game.add_seed("ş😀\r\n</script>", by=bg.Player.WHITE)
    game.add_seed("south", by=bg.Player.BLACK)
    for _ in range(6):
        game.roll()
        game.play(game.legal_plays()[0])
    game.adjudicate(bg.Player.WHITE, 1)
    view = game.view(None)
    assert page.evaluate(SHOW, view) == "fair"
    assert page.evaluate(SHOW, view | {"player_seeds": view["player_seeds"][::-1]}) == "failed"
    # Only a seed that the page has kept is the viewer's own.
    for kept, verdict in ((None, "fair"), ("south", "fair"), ("another", "failed")):
        assert page.evaluate(SHOW, game.view(bg.Player.BLACK) | {"own_seed": kept}) == verdict
        assert ("Your own seed" in badge(page)[1]) == (kept == "south")
    open_filled(page, game, tmp_path)
    assert badge(page)[0] == "fair"
    page.fill("#black_seed", "south ")
    assert badge(page)[0] == "fair"
    page.fill("#black_seed", "")
    assert "If the players added seeds" in badge(page)[1]


@pytest.mark.parametrize("used", ["from the phone", None])
@ONE_BROWSER
def test_an_own_seed_that_was_not_used_fails_and_no_die_is_blamed(page, used):
    game = bg.Game(dice=bg.FairDice("host"))
    if used:
        game.add_seed(used, by=bg.Player.WHITE)
    game.roll()
    game.adjudicate(bg.Player.WHITE, 1)
    for viewer in (bg.Player.WHITE, None):
        view = game.view(viewer) | {"own_seed": "from the laptop"}
        assert page.evaluate(SHOW, view) == "failed"
        assert badge(page)[1].startswith("✗ Your seed was not used")
    view["dice_thrown"][-1] = view["dice_thrown"][-1] % 6 + 1
    assert page.evaluate(SHOW, view) == "failed"
    assert badge(page)[1].startswith("✗ A die differs")


@ONE_BROWSER
def test_the_badge_promises_no_seed_for_an_abandoned_game(page):
    match = bg.Match(5)
    match.new_game(dice=bg.FairDice()).roll()
    match.abandon_game()
    assert page.evaluate(SHOW, match.game.view(None)) == "waiting"
    assert "has not revealed" in badge(page)[1]


@ONE_BROWSER
def test_a_seed_in_the_commitments_place_is_no_accusation(page):
    source = bg.FairDice()
    verdict, words = paste(page, source.secret.hex(), source.commitment, [source.die()])
    assert (verdict, "each other’s place" in words) == ("waiting", True)


@ONE_BROWSER
def test_seed_of_another_commitment_fails_although_it_gives_the_dice(page, vectors):
    verdict, words = paste(
        page, vectors[1]["commitment"], vectors[0]["seed_hex"], vectors[0]["dice"]
    )
    assert verdict == "failed"
    assert "Wrong seed" in words


@pytest.mark.parametrize("seed", ["correct horse", "düşeş", "cafe", " padded ", "🎲"])
@ONE_BROWSER
def test_commitment_decides_that_a_seed_is_text(page, seed):
    source = bg.FairDice(seed)
    commitment = hashlib.sha256(seed.encode()).hexdigest()
    assert paste(page, commitment, seed, [source.die() for _ in range(20)])[0] == "fair"


@ONE_BROWSER
def test_hash_is_right_on_both_sides_of_each_block_boundary(page):
    for length in (1, 55, 56, 63, 64, 65, 119, 120, 1000):
        seed = bytes((251 + 7 * i) % 256 for i in range(length))
        source = bg.FairDice(seed)
        game = {"commitment": hashlib.sha256(seed).hexdigest(), "seed": seed.hex()}
        game["dice_thrown"] = [source.die() for _ in range(20)]
        assert page.evaluate(SHOW, game) == "fair", length


@pytest.mark.parametrize("dice", ["244345", "24 43\n45\n", "2-4, 4-3; 4-5", "[2, 4, 4, 3, 4, 5]"])
@ONE_BROWSER
def test_input_is_read_as_people_paste_it(page, vectors, dice):
    commitment, seed = vectors[0]["commitment"].upper(), vectors[0]["seed_hex"].upper()
    verdict, words = paste(page, f" {commitment}\n", f"{seed[:30]}\n{seed[30:]} ", dice)
    assert (verdict, "all 6 dice" in words) == ("fair", True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"dice": ""}, "No dice yet"),
        ({"dice": "2 4 7"}, "“7” is not a die"),
        ({"dice": "2 <b>4"}, "“<” is not a die"),
        ({"dice": "1" * 20001}, "at most 20000"),
        ({"seed": ""}, "No seed yet"),
        ({"commitment": "630dcd"}, "64 hexadecimal digits"),
    ],
)
@ONE_BROWSER
def test_incomplete_input_earns_no_badge_and_names_the_cause(page, vectors, change, cause):
    game = {"commitment": vectors[0]["commitment"], "seed": vectors[0]["seed_hex"], "dice": "24"}
    verdict, words = paste(page, **game | change)
    assert verdict == "waiting"
    assert cause in words


@ONE_BROWSER
def test_link_fills_the_page_in(page, blank, vectors):
    game = {"commitment": vectors[1]["commitment"], "seed": "correct horse", "dice": "62 45"}
    page.goto("about:blank")
    page.goto(f"{blank.as_uri()}#{urlencode(game)}")
    assert badge(page)[0] == "fair"


def test_filled_page_checks_a_whole_game_and_fits_a_phone(page, tmp_path):
    game = finished_game("a whole game")
    open_filled(page, game, tmp_path)
    assert badge(page)[0] == "fair"
    assert page.input_value("#commitment") == game.commitment
    assert page.locator("#faces .same").count() == len(game.dice_thrown) // 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@ONE_BROWSER
def test_page_of_an_unfinished_game_holds_no_seed(page, tmp_path):
    game = bg.Game(dice=bg.FairDice("still a secret"))
    game.roll()
    html = draw.dice_checker(game)
    assert "still a secret" not in html
    assert b"still a secret".hex() not in html
    open_filled(page, game, tmp_path)
    assert "No seed yet" in badge(page)[1]


def test_only_a_game_with_fair_dice_fills_the_page():
    with pytest.raises(bg.InvalidDiceError, match="fair dice"):
        draw.dice_checker(bg.Game(dice=bg.RandomDice(1)))
    with pytest.raises(TypeError, match="Match"):
        draw.dice_checker(bg.Match(3))


@ONE_BROWSER
def test_page_works_over_plain_http_without_web_crypto_or_further_requests(browser):
    html = draw.dice_checker(finished_game("served")).encode()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        page = browser.new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        # Browsers trust the loopback address, so Web Crypto has to be taken away by hand.
        page.add_init_script("delete Crypto.prototype.subtle")
        try:
            page.goto(url)
        finally:
            server.shutdown()
    assert page.evaluate("crypto.subtle") is None
    assert badge(page)[0] == "fair"
    assert requests == [url]


def test_scripts_are_ascii_because_character_references_mean_nothing_in_them():
    html = draw.dice_checker()
    assert html[html.index("<script") :].isascii()


@pytest.mark.parametrize("options", STARTS, ids=str)
@ONE_BROWSER
def test_each_roll_is_shown_with_its_player_and_turn(page, tmp_path, options):
    game = finished_game("tie 8", players=("</script><b>north", "south"), **options)
    open_filled(page, game, tmp_path)
    rolls = [event for event in game.history if isinstance(event, bg.events.Rolled)]
    expected = [
        "Turn {} {} {}-{}".format(
            index + 1, game.players[roll.player], *roll.thrown or game.history[0].thrown[-2:]
        )
        for index, roll in enumerate(rolls)
    ]
    assert page.locator("#faces li:not(.roll-off)").all_text_contents() == expected


@ONE_BROWSER
def test_the_page_and_its_badge_speak_turkish(page, tmp_path):
    open_filled(page, finished_game("served"), tmp_path, "tr")
    assert "✓ Adil zar" in badge(page)[1]
    assert "1. hamle" in page.text_content("#faces")
    assert " the " not in page.inner_text("main")


@pytest.mark.parametrize(("language", "words"), [("tr-TR", "Adil zar"), ("de", "Fair dice")])
def test_the_badge_works_in_a_sites_own_page(page, vectors, language, words):
    page.goto("about:blank")
    page.set_content(f"<p id=badge lang={language}></p><script>{draw.dice_badge()}</script>")
    vector = vectors[0]
    game = {"commitment": vector["commitment"], "seed": None, "dice_thrown": vector["dice"]}
    assert page.evaluate(SHOW, game) == "waiting"
    assert page.evaluate(SHOW, game | {"seed": vector["seed_hex"]}) == "fair"
    assert words in badge(page)[1]


@ONE_BROWSER
@pytest.mark.parametrize("end", [bg.Match.abandon_game, lambda m: m.forfeit(bg.Player.WHITE)])
def test_the_page_promises_no_seed_for_a_game_that_ended_without_it(page, tmp_path, end):
    match = bg.Match(5)
    match.new_game(dice=bg.FairDice()).roll()
    match = saves.loads(saves.dumps(match))
    end(match)
    (path := tmp_path / "ended.html").write_text(draw.dice_checker(match.game), encoding="utf-8")
    page.goto(path.as_uri())
    assert "has not revealed" in badge(page)[1]
    assert "No seed yet" in paste(page, bg.FairDice().commitment, "", "")[1]
