import base64
import collections
import copy
import hashlib
import itertools
import json
import pickle
import random
import secrets

import numpy as np
import pytest

import backgammon as bg
from backgammon.formats import json as saves
from game_setups import BLACK, WHITE, concede, play_out, refused, take_turns

SEED = b"a seed that must not leak"


def throw(source, count):
    return [source.die() for _ in range(count)]


def chi_squared(counts, cells):
    expected = sum(counts.values()) / len(cells)
    return sum((counts[cell] - expected) ** 2 / expected for cell in cells)


@pytest.fixture(scope="module")
def vectors(data):
    return json.loads((data / "fair_dice.json").read_text())


def test_fair_dice_match_the_published_vectors(vectors):
    assert any(vector["indexes_that_skip_a_byte"] for vector in vectors)
    for vector in vectors:
        source = bg.FairDice.from_hex(vector["seed_hex"])
        assert source.commitment == vector["commitment"]
        assert throw(source, len(vector["dice"])) == vector["dice"]
        assert bg.verify_dice(vector["commitment"], vector["seed_hex"], vector["dice"])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [bg.RandomDice, lambda seed: bg.FairDice(f"seed {seed}")])
def test_every_face_and_pair_comes_evenly(kind, seed):
    dice = throw(kind(seed), 36_000)
    faces = range(1, 7)
    # Even dice pass these bounds 999 times in 1,000.
    assert chi_squared(collections.Counter(dice), faces) < 20.5
    pairs = collections.Counter(zip(dice[::2], dice[1::2], strict=True))
    assert chi_squared(pairs, list(itertools.product(faces, faces))) < 66.6


@pytest.mark.parametrize("source", [lambda: bg.RandomDice(0), lambda: bg.FairDice(SEED)])
def test_a_game_rolls_sixes_and_every_other_face(source):
    game = play_out(bg.Game(dice=source()), random.Random(0))
    assert set(game.dice_thrown) == {1, 2, 3, 4, 5, 6}
    assert list(game.dice_thrown) == throw(source(), len(game.dice_thrown))


def test_random_dice_depend_on_their_seed_alone():
    expected = throw(bg.RandomDice(5), 50)
    source, dice = bg.RandomDice(np.int64(5)), []
    for _ in range(50):
        random.seed(0)
        np.random.seed(0)
        dice.append(source.die())
    assert dice == expected
    assert random.getstate() == random.Random(0).getstate()
    others = [bg.RandomDice(seed) for seed in (6, -5, None, None)]
    assert len({tuple(expected), *(tuple(throw(other, 50)) for other in others)}) == 5


def test_the_default_seed_comes_from_secrets(monkeypatch):
    monkeypatch.setattr(secrets, "token_bytes", lambda count: b"x" * count)
    assert bg.FairDice().secret == b"x" * 32


def test_a_text_seed_is_utf_8():
    assert bg.FairDice("düşeş").secret == "düşeş".encode()


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: bg.RandomDice("seed"), TypeError),
        (lambda: bg.RandomDice(1.5), TypeError),
        (lambda: bg.FairDice(42), TypeError),
        (lambda: bg.FairDice(b""), bg.InvalidDiceError),
        (lambda: bg.FairDice("\ud800"), bg.InvalidDiceError),
        (lambda: bg.FairDice.from_hex("abc"), bg.InvalidDiceError),
        (lambda: bg.FairDice.from_hex("zz"), bg.InvalidDiceError),
        (lambda: bg.ScriptedDice([3, 7]), bg.InvalidDiceError),
        (lambda: bg.ScriptedDice([(3, 1)]), bg.InvalidDiceError),
    ],
)
def test_a_bad_seed_or_script_is_refused(make, error):
    with pytest.raises(error):
        make()


def test_reading_the_secret_is_not_revealing_it():
    source = bg.FairDice(SEED)
    assert source.secret == SEED
    source.die()
    assert source.reveal() == SEED
    with pytest.raises(bg.InvalidDiceError, match="revealed"):
        source.die()


@pytest.mark.parametrize(
    "spoil", [bg.FairDice.die, bg.FairDice.reveal, lambda source: bg.Game(dice=source)]
)
def test_a_game_refuses_fair_dice_that_are_used_or_revealed(spoil):
    source = bg.FairDice()
    spoil(source)
    match = bg.Match(3)
    with refused(match, "used|revealed", bg.InvalidDiceError):
        match.new_game(dice=source)
    with pytest.raises(bg.InvalidDiceError):
        bg.Game(dice=source)


def test_a_match_refuses_a_seed_that_an_earlier_game_revealed():
    match = bg.Match(5)
    concede(match, WHITE, dice=bg.FairDice(SEED))
    concede(match, BLACK)
    for subject in (match, saves.loads(saves.dumps(match))):
        with refused(subject, "already used in this match", bg.InvalidDiceError):
            subject.new_game(dice=bg.FairDice(SEED))


def test_dice_revealed_in_mid_game_throw_no_more():
    source = bg.FairDice()
    game = take_turns(bg.Game(dice=source))
    source.reveal()
    with refused(game, "revealed", bg.InvalidDiceError):
        game.roll()
    assert game.revealed_seed is None


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_fair_dice_goes_on_from_the_same_die_and_stays_revealed(duplicate):
    source = bg.FairDice("correct horse")
    source.die()
    twin = duplicate(source)
    assert [twin.die() for _ in range(9)] == [source.die() for _ in range(9)]
    source.reveal()
    with pytest.raises(bg.InvalidDiceError, match="revealed"):
        duplicate(source).die()


def test_a_stray_throw_of_the_source_cannot_put_the_game_out_of_step():
    source = bg.FairDice()
    game = take_turns(bg.Game(dice=source))
    source.die()
    assert play_out(game, random.Random(0)).verify()


@pytest.mark.parametrize("variant", [bg.BACKGAMMON, bg.TAVLA, bg.TOURNAMENT])
def test_one_call_verifies_a_game_whose_roll_off_tied(variant):
    seed = next(s for s in map(str, range(99)) if len(set(throw(bg.FairDice(s), 2))) == 1)
    game = bg.Game(dice=bg.FairDice(seed), variant=variant)
    assert game.commitment == hashlib.sha256(seed.encode()).hexdigest()
    with refused(game, "until the game is over"):
        game.verify()
    report = play_out(game, random.Random(0)).verify()
    assert report
    assert report.checked == len(game.dice_thrown) > 50
    assert len(game.history[0].thrown) >= 4
    assert game.revealed_seed == seed.encode()


def test_only_fair_dice_can_be_verified():
    game = play_out(bg.Game(), random.Random(0))
    assert (game.commitment, game.revealed_seed) == (None, None)
    with refused(game, "not played with fair dice"):
        game.verify()


def test_the_play_that_revealed_the_seed_cannot_be_undone():
    game = play_out(bg.Game(dice=bg.FairDice()), random.Random(0))
    with refused(game, "seed is revealed"):
        game.undo()


def test_an_unrevealed_seed_is_in_no_repr_error_state_or_save():
    source = bg.FairDice(SEED)
    match = bg.Match(3)
    game = take_turns(match.new_game(dice=source), 2)
    game.resign()
    shown = [repr(x) + str(x) for x in (source, match, game, game.state, game.history)]
    shown += [saves.dumps(match), saves.dumps(game), repr(pickle.dumps(game.state))]
    for mistake in (
        game.verify,
        lambda: bg.Game(dice=source),
        lambda: bg.Game(dice=SEED),
        lambda: bg.FairDice.from_hex(SEED.decode()),
        lambda: bg.verify_dice(SEED.decode(), game.commitment, []),
        lambda: saves.loads(saves.dumps(game), dice=bg.FairDice(SEED + b"!")),
    ):
        with pytest.raises((bg.BackgammonError, TypeError)) as caught:
            mistake()
        shown.append(repr(caught.value))
    for form in (SEED.decode(), SEED.hex(), base64.b64encode(SEED).decode()):
        assert form[:12] not in "".join(shown)
    assert game.revealed_seed is None
    game.accept()
    assert SEED.hex() in saves.dumps(game)


def test_the_report_names_the_first_die_that_differs(vectors):
    vector = vectors[0]
    dice = np.array(vector["dice"])
    dice[[17, 40]] = 7 - dice[[17, 40]]
    report = bg.verify_dice(vector["commitment"], bytes.fromhex(vector["seed_hex"]), dice)
    assert not report
    assert (report.index, report.expected, report.found) == (17, vector["dice"][17], dice[17])
    assert "die 17" in str(report)


def test_a_seed_other_than_the_committed_one_fails_even_with_its_own_dice():
    report = bg.verify_dice(bg.FairDice(SEED).commitment, "other", throw(bg.FairDice("other"), 9))
    assert not report
    assert not report.seed_matches


@pytest.mark.parametrize("seed", [b"c0ffee", bytes.fromhex("c0ffee")])
@pytest.mark.parametrize("pasted", ["c0ffee", " c0ffee\n"])
def test_the_commitment_decides_whether_a_text_seed_is_hex(seed, pasted):
    source = bg.FairDice(seed)
    assert bg.verify_dice(f" {source.commitment.upper()}\n", pasted, throw(source, 20))


def test_verify_refuses_what_is_not_a_commitment_or_a_die():
    with pytest.raises(bg.InvalidDiceError, match="64 hexadecimal"):
        bg.verify_dice("abc", SEED, [1])
    with pytest.raises(bg.InvalidDiceError, match="not 7"):
        bg.verify_dice(bg.FairDice(SEED).commitment, SEED, [7])


def test_a_script_may_be_endless_and_a_copy_of_it_goes_its_own_way():
    source = bg.ScriptedDice(die for die in itertools.cycle([3, 1, 2]))
    twin = copy.deepcopy(source)
    assert repr(source) == "ScriptedDice([3, 1, 2, 3, 1, 2, ...])"
    for each in (source, twin):
        assert [each.die() for _ in range(100_005)] == [3, 1, 2] * 33_335


def test_endless_dice_cannot_be_verified():
    with pytest.raises(bg.InvalidDiceError, match="endless"):
        bg.verify_dice(bg.FairDice("a").commitment, "a", itertools.repeat(3))
