"""What people pass: notation for a play, a game for a state, and values from other libraries."""

import typing

import pytest

import backgammon as bg
from backgammon import coach
from backgammon.formats import fibs, gnubg, json, ogid, xgid

WHITE, BLACK = bg.Player
START = bg.Position.start()
ROLLED = bg.GameState(START, dice=(3, 1))


def test_plays_are_found_by_their_notation():
    plays = ROLLED.legal_plays()
    assert [plays.index(str(play)) for play in plays] == list(range(len(plays)))
    assert ("6-5, 8-5" in plays, plays.count("8/5 6/5")) == (True, 1)
    for text in ("24/13", "8/5", "nonsense", ""):
        assert text not in plays
        with pytest.raises(ValueError, match="not among"):
            plays.index(text)


def test_notation_is_a_step():
    assert ROLLED.after("8/5 6/5") == ROLLED.after(START.parse_play("8/5 6/5", (3, 1)))
    offered = bg.Game.from_state(ROLLED)
    offered.resign()
    cases = {"more_dice": ROLLED, "roll_due": bg.GameState(START)}
    for code, state in (cases | {"resignation_pending": offered.state}).items():
        with pytest.raises(bg.BackgammonError) as caught:
            state.after("8/5")
        assert caught.value.code == code


def test_a_move_is_not_taken_for_dice():
    moves = ROLLED.legal_plays()[0].moves
    for step in (moves[0], moves, list(moves)):
        with pytest.raises(TypeError, match="Move"):
            ROLLED.after(step)


def test_a_game_stands_for_its_state():
    judge, before = coach.Coach(0), bg.GameState(START, score=(1, 2), match_length=5)
    calls = {
        ROLLED: [judge.rank, judge.choose, lambda it: bg.Game.from_state(it).state],
        before: [judge.cube, judge.value, judge.roll_equities, judge.doubles, judge.takes],
    }
    calls[ROLLED] += [module.dumps for module in (fibs, gnubg, ogid, xgid)]
    calls[ROLLED] += [lambda it: judge.rollout(it, "8/5 6/5", games=2, truncate=1)]
    calls[before] += [coach.take_point, coach.gammon_value]
    calls[before] += [lambda it: judge.label([it]).cube.tolist()]
    for state, readers in calls.items():
        for read in readers:
            assert read(bg.Game.from_state(state)) == read(state)
            with pytest.raises(TypeError, match="GameState or a Game"):
                read(START)


def test_with_turn_moves_no_checker():
    state = ROLLED.after("8/5 6/5").after(bg.Action.DOUBLE).after(bg.Action.TAKE).after((6, 5))
    other = state.with_turn(WHITE)
    assert (other.turn, other.dice, other.cube) == (WHITE, state.dice, state.cube)
    assert other.position == state.position_for(WHITE) != state.position
    assert other.with_turn(BLACK) == state.with_turn(BLACK) == state


def test_with_turn_leaves_nothing_pending_for_the_wrong_player():
    doubled = bg.GameState(START, variant=bg.Variant(beavers=True), double_pending=True)
    beavered = doubled.after(bg.Action.BEAVER)
    assert doubled.with_turn(WHITE) == doubled
    assert doubled.with_turn(BLACK) == bg.GameState(START, BLACK, variant=doubled.variant)
    assert beavered.with_turn(BLACK) == beavered.after(bg.Action.TAKE).with_turn(BLACK)
    for player in bg.Player:
        assert bg.Game().state.with_turn(player) == bg.Game(first=player).state


def test_players_and_wins_are_found_by_the_names_in_a_view():
    assert [bg.Player(name) for name in ("white", "Black")] == [WHITE, BLACK]
    assert [bg.Win(name) for name in ("single", "gammon", "backgammon")] == list(bg.Win)
    with pytest.raises(ValueError, match="red"):
        bg.Player("red")


def test_a_name_given_for_a_player_is_refused_with_what_to_give():
    with pytest.raises(TypeError, match=r"Player\.BLACK"):
        ROLLED.with_turn("black")


def test_keys_in_pandas():
    pd = pytest.importorskip("pandas")
    plays = ROLLED.legal_plays()[:3]
    cubes = [bg.Cube(), bg.Cube(2, WHITE), bg.Cube(2, BLACK)]
    for keys in (plays, [play.after for play in plays], bg.Dice.all()[:3], cubes, [*bg.Phase][:3]):
        frame = pd.DataFrame({"key": [*keys, keys[0]], "other": 0, "loss": [1, 2, 4, 8]})
        assert frame.groupby("key").loss.sum().to_dict() == dict(zip(keys, (9, 2, 4), strict=True))
        assert frame.groupby(["key", "other"]).ngroups == 3
        assert frame.sort_values("key").key.tolist() == sorted(frame.key)
        groups = frame.groupby("key")
        assert groups.get_group(keys[0]).loss.tolist() == [1, 8]
        assert groups.loss.sum()[keys[0]] == 9
        low, high = min(keys), max(keys)
        assert low < high
        assert not high < low


def test_rolls_fill_two_columns_in_pandas():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame([bg.Dice(1, 3), bg.Dice(6, 5)], columns=["first", "second"])
    assert frame.to_numpy().tolist() == [[3, 1], [6, 5]]


def test_views_and_requests_pass_through_fastapi():
    fastapi, pydantic = pytest.importorskip("fastapi"), pytest.importorskip("pydantic")
    pytest.importorskip("httpx")
    from fastapi.testclient import TestClient

    class Request(pydantic.BaseModel):
        action: bg.Action
        play: str | None = None
        win: bg.Win | None = None

    app, match = fastapi.FastAPI(), bg.Match(5, clock=bg.Clock(600), timer=lambda: 0)
    game = match.new_game(bg.ScriptedDice([5, 2, 3, 1]))

    @app.post("/act/{player}")
    def act(player: bg.Player, request: Request) -> bg.MatchView:
        game.apply(request.model_dump(), by=player)
        return match.view(player)

    @app.get("/views")
    def views() -> tuple[bg.GameView, bg.DraftView]:
        return game.view(None), bg.Draft(START, (3, 1)).view()

    client = TestClient(app)
    for name, request in (
        ("white", {"action": "roll"}),
        ("white", {"action": "play", "play": "8/5 6/5"}),
        ("black", {"action": "resign"}),
        ("white", {"action": "reject"}),
        ("black", {"action": "resign", "win": "gammon"}),
        ("white", {"action": "accept"}),
    ):
        assert client.post(f"/act/{name}", json=request).json() == match.view(bg.Player(name))
    assert match.score == (2, 0)
    assert client.get("/views").json() == list(views())
    assert "GameView" in client.get("/openapi.json").json()["components"]["schemas"]


def test_a_type_checker_knows_what_a_save_may_hold():
    for load in (json.load, json.loads):
        assert typing.get_type_hints(load)["return"] == bg.Game | bg.Match


@pytest.mark.parametrize("kind", [set, frozenset, dict.fromkeys])
@pytest.mark.parametrize(
    ("call", "values"),
    [
        (lambda given: bg.Match(7, score=given), (3, 1)),
        (lambda given: bg.Match(7).set_score(given), (3, 1)),
        (lambda given: bg.GameState(bg.Position.start(), score=given), (3, 1)),
        (lambda given: bg.Match(7, players=given), ("north", "south")),
        (lambda given: bg.Game(players=given), ("north", "south")),
        (lambda given: bg.Game().roll_off(thrown=given), (5, 2)),
        (lambda given: bg.Game(variant=bg.TOURNAMENT).roll(thrown=given), (5, 2)),
        (bg.ScriptedDice, (5, 2)),
        (lambda given: bg.verify_dice("0" * 64, "seed", given), (5, 2)),
        (lambda given: bg.verify_dice("0" * 64, "seed", [1], player_seeds=given), ("a", "b")),
    ],
)
def test_a_set_or_a_mapping_is_refused_where_order_matters(call, values, kind):
    call(iter(values))
    with pytest.raises(TypeError, match="in order"):
        call(kind(values))


def test_a_state_has_no_more_checkers_than_its_variant():
    short = bg.Position.from_points({1: 1}, {20: 3}, checkers=3)
    with pytest.raises(bg.InvalidPositionError, match="checkers=3"):
        bg.GameState(bg.Position.from_id(short.id), variant=bg.HYPERGAMMON)
    assert bg.GameState(short, variant=bg.TAVLA).position == short
    handicap = bg.Position.from_points(bg.Position.start().mover, short.opponent)
    assert bg.GameState(handicap.flip(), variant=bg.Variant(start=handicap)).can_double


def test_a_resignation_in_words_points_to_win():
    with pytest.raises(TypeError, match=r"Win\.GAMMON"):
        bg.Game(first=bg.Player.WHITE).resign("gammon")
