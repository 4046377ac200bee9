"""<backgammon-board>, in real browsers."""

import json
import random

import numpy as np
import pytest

import backgammon as bg
from backgammon import draw

WHITE, BLACK = bg.Player
START = bg.Position.start()
# For tests of the script's own logic, which no browser runs its own way.
ONE_BROWSER = pytest.mark.parametrize("browser", ["chromium"], indirect=True)

# Every shape as the browser paints it, measured from the middle of the frame. Lettering is larger
# on the element, for phones, so of a text only the column is compared exactly.
COMPARE = """async (cases) => {
  const paper = document.querySelector("div");
  const middle = (shape) => {
    const { x, y, width, height } = shape.getBBox();
    return [x + width / 2, y + height / 2, width, height];
  };
  const shapes = (svg, frame) => {
    const [x0, y0, widest] = middle(frame);
    return [...svg.querySelectorAll("circle, rect, text, .arrow path, [data-part=arrow] path")]
      .filter((shape) => !shape.closest("[data-part=captions]") && middle(shape)[2] <= widest)
      // The picture gives an arrow's head an outline of its own, as CairoSVG has no paint-order.
      .filter((shape) => !(shape.matches("[d$=z]") && getComputedStyle(shape).fill === "none"))
      .map((shape) => {
        const [x, y, width, height] = middle(shape), { fill } = getComputedStyle(shape);
        if (shape.tagName !== "text") return [shape.tagName + fill, x - x0, y - y0, width, height];
        return [shape.textContent + fill, shape.getAttribute("x") - x0, Math.round((y - y0) / 100)];
      });
  };
  const without = (some, others) => some.filter(([name, ...figures]) => {
    const isNear = (figure, i) => Math.abs(figure - figures[i]) < 0.3;
    const twin = others.findIndex(([other, ...rest]) => other === name && rest.every(isNear));
    return twin < 0 || !others.splice(twin, 1);
  });
  const found = [];
  for (const [picture, properties] of cases) {
    paper.innerHTML = picture;
    await Object.assign(board, properties);
    const ours = shapes(board.shadowRoot, board.shadowRoot.querySelector(".frame"));
    const pythons = shapes(paper, paper.querySelectorAll("rect")[1]);
    found.push([ours.length, without(ours, pythons), pythons]);
  }
  return found;
}"""


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 680, "height": 600})


@pytest.fixture
def page(tab, tmp_path):
    errors, path = [], tmp_path / "board.html"
    tab.on("pageerror", lambda error: errors.append(error))
    path.write_text(
        f"<!DOCTYPE html><script>{draw.board_script()}</script>"
        "<backgammon-board id=board></backgammon-board><div></div>"
        "<script>moves = []; addEventListener('move', (event) => moves.push(event.detail))</script>"
        "<script>changes = 0; addEventListener('change', () => changes++)</script>"
    )
    tab.goto(path.as_uri())
    yield tab
    assert not errors


def show(page, **properties):
    page.evaluate("properties => void Object.assign(board, properties)", properties)


def show_roll(page, position=START, dice=(6, 5), **more):
    view = bg.Game.from_state(bg.GameState(position, dice=dice)).view(WHITE)
    show(page, view=view, draft=bg.Draft(position, dice).view(), **more)


def middle(page, point):
    box = page.locator(f"button[data-point='{point}']").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, source, target):
    page.mouse.move(*middle(page, source))
    page.mouse.down()
    page.mouse.move(*middle(page, target), steps=2)
    page.mouse.up()


def stacks(page, *points):
    return [page.locator(f".checker.white[data-point='{point}']").count() for point in points]


def drafted(*moves, dice=(1, 1)):
    draft = bg.Draft(START, dice)
    for move in moves:
        draft.move(*move)
    return draft.view()


def attributes(page, selector, name):
    script = "(all, name) => all.map((each) => each.getAttribute(name))"
    return page.locator(selector).evaluate_all(script, name)


def states(data):
    cubes = [bg.Cube(), bg.Cube(2, WHITE), bg.Cube(128, BLACK)]
    for name in ("games.npz", "scattered.npz"):
        with np.load(data / name) as file:
            rows = zip(file["boards"][::997], file["dice"][::997].tolist(), strict=True)
            for i, (row, dice) in enumerate(rows):
                yield bg.GameState(bg.Position(row), bg.Player(i % 2), tuple(dice), cubes[i % 3])
    tall = bg.Position.from_points({25: 6, 22: 9}, {25: 5, 6: 7, 22: 1})
    yield bg.GameState(tall, dice=(3, 3), variant=bg.TAVLA)
    yield bg.GameState(bg.Position.from_points({3: 2, 2: 3}, {1: 1}), dice=(6, 6))
    yield bg.GameState(START, BLACK, cube=bg.Cube(2, BLACK), double_pending=True)


def test_the_element_draws_what_python_draws(page, data):
    cases = []
    for state in states(data):
        play = state.legal_plays()[-1] if state.dice else None
        arrows = [[move.source, move.target] for move in play.moves] if play else []
        view = bg.Game.from_state(state).view(state.turn)
        for viewer in bg.Player:
            properties = {"view": view, "arrows": arrows, "flipped": viewer is not state.turn}
            cases.append([draw.svg(state, play, viewer), properties])
    for count, only_ours, only_pythons in page.evaluate(COMPARE, cases):
        assert (count > 50, only_ours, only_pythons) == (True, [], [])


@ONE_BROWSER
@pytest.mark.parametrize("play", ["bar/22*/16 13/7(2) 6/off", "B-22*-16,13-7(2),  6-Off"])
def test_arrows_may_be_given_as_notation(page, play):
    show(page, view=bg.Game().view(None), arrows=play)
    assert attributes(page, ".arrow", "data-move") == ["25/22", "22/16", "13/7", "13/7", "6/0"]


@pytest.mark.parametrize("flipped", [False, True])
def test_clicks_report_only_the_moves_that_the_draft_lists(page, flipped):
    show_roll(page, flipped=flipped)
    for point in (6, 1, 13, 9, 8, 24):
        page.mouse.click(*middle(page, point))
    assert attributes(page, "button.to", "data-point") == ["18", "13"]
    assert page.locator(".target").count() == 2
    page.mouse.click(*middle(page, 18))
    assert page.evaluate("moves") == [[24, 18]]
    assert stacks(page, 24, 18) == [1, 1]


@ONE_BROWSER
def test_the_board_follows_a_whole_turn_as_a_draft_does(page, data):
    rng, turns = random.Random(1), []
    for name in ("games.npz", "scattered.npz"):
        with np.load(data / name) as file:
            rows = zip(file["boards"][::100], file["dice"][::100].tolist(), strict=True)
            turns += [(bg.Position(row), tuple(dice)) for row, dice in rows]
    # Either die bears off; the last checker; two routes that both hit; hits on the way.
    odd = [({5: 1, 4: 1}, {1: 1}), ({3: 1}, {1: 1}), ({25: 1, 13: 2}, {15: 1, 13: 1, 3: 1, 6: 1})]
    turns += [(bg.Position.from_points(*each), dice) for each in odd for dice in bg.Dice.all()]
    cases, expected = [], []
    for position, dice in turns:
        draft = bg.Draft(position, dice)
        views, moves = [draft.view()], []
        while targets := views[-1]["targets"]:
            source = rng.choice(list(targets))
            moves.append((int(source), rng.choice(targets[source])))
            draft.move(*moves[-1])
            views.append(draft.view())
        start = rng.choice([0, 0, len(moves) // 2])
        cases.append((json.dumps(views[start]), moves[start:]))
        expected.append((position, dice, views[start:]))
    follow = """(cases) => JSON.stringify(cases.map(([draft, moves]) => {
      board.draft = JSON.parse(draft);
      return [...moves, 0].map((_, made) => ((board.moves = moves.slice(0, made)), board.draft));
    }), (key, value) => key === "routes" ? undefined : value)"""
    found = json.loads(page.evaluate(follow, cases))
    for drafts, (position, dice, views) in zip(found, expected, strict=True):
        for draft, view in zip(drafts, views, strict=True):
            play = draft["play"] and str(position.parse_play(draft["play"], dice))
            keys = ("board", "dice_left", "played", "targets")
            assert [play, *map(draft.get, keys)] == [view["play"], *map(view.get, keys)]


@ONE_BROWSER
def test_moves_follow_each_other_with_no_answer_and_can_be_taken_back(page):
    show_roll(page, dice=(1, 1))
    for move in [(8, 7), (7, 5), (6, 5)]:
        drag(page, *move)
        show_roll(page, dice=(1, 1))
    assert stacks(page, 8, 7, 6, 5) == [2, 0, 4, 2]
    assert page.evaluate("board.draft.play") == "8/7 7/6 6/5 6/5"
    assert page.evaluate("[changes, board.moves]") == [3, [[8, 7], [7, 5], [6, 5]]]
    show(page, moves=[[8, 7], [13, 12], [6, 5]])
    assert (stacks(page, 8, 7, 6, 5), page.evaluate("board.moves")) == ([2, 1, 5, 0], [[8, 7]])


@ONE_BROWSER
def test_a_page_that_answers_each_move_hears_of_the_next_only_then_and_loses_none(page):
    moves = [[8, 7], [8, 7], [6, 4]]
    show_roll(page, dice=(1, 1))
    for move in moves:
        drag(page, *move)
    for made in (1, 2, 3):
        page.wait_for_function(f"moves.length >= {made}")
        assert page.evaluate("moves") == moves[:made]
        show(page, draft=drafted(*moves[:made]))
        assert stacks(page, 7, 4) == [2, 1]
    assert page.evaluate("board.draft.play") == "8/7(2) 6/4"
    show(page, draft=drafted(*moves[:1]))
    assert stacks(page, 7, 4) == [1, 0]


@ONE_BROWSER
@pytest.mark.parametrize("is_heard", [True, False])
def test_the_old_draft_takes_back_only_a_move_whose_answer_is_overdue(page, is_heard):
    if not is_heard:
        page.evaluate("board.addEventListener('move', (event) => event.stopPropagation())")
    show_roll(page)
    drag(page, 13, 7)
    page.evaluate("{ const now = performance.now() + 4000; performance.now = () => now }")
    show_roll(page)
    assert stacks(page, 7) == [0 if is_heard else 1]


@ONE_BROWSER
def test_a_draft_without_routes_waits_for_the_page(page):
    show_roll(page)
    show(page, draft={"board": drafted()["board"], "dice_left": [6], "targets": {"13": [7]}})
    drag(page, 13, 7)
    assert (page.evaluate("moves"), stacks(page, 7)) == ([[13, 7]], [0])


@ONE_BROWSER
def test_a_double_click_picks_or_lands_once(page):
    show_roll(page)
    # A Firefox that is driven from outside does not count clicks, so they are made in the page.
    for point in (13, 7):
        for detail in (1, 2):
            page.dispatch_event(f"button[data-point='{point}']", "click", {"detail": detail})
    assert (page.evaluate("moves"), page.locator(".picked").count()) == ([[13, 7]], 0)


def test_a_double_tap_lands_once_and_does_not_hold_up_the_keyboard(chromium):
    page = chromium.new_page(has_touch=True, viewport={"width": 680, "height": 600})
    page.set_content(f"<script>{draw.board_script()}</script><backgammon-board id=board>")
    # No time passes between events, however slow the machine is.
    page.evaluate("void Object.defineProperty(Event.prototype, 'timeStamp', { value: 0 })")
    show_roll(page)
    for point in (24, 18):
        page.touchscreen.tap(*middle(page, point))
    page.locator("button[data-point='18']").press("Enter")
    assert attributes(page, ".picked", "data-point") == ["18"]
    show_roll(page, dice=(4, 2))
    for point in (24, 20, 20):
        page.touchscreen.tap(*middle(page, point))
    assert (page.evaluate("board.moves"), page.locator(".picked").count()) == ([[24, 20]], 0)


def test_moves_that_were_set_before_the_script_ran_are_kept(chromium):
    page = chromium.new_page()
    page.set_content("<backgammon-board id=board></backgammon-board>")
    show_roll(page, moves=[[13, 7]])
    page.add_script_tag(content=draw.board_script())
    assert (page.evaluate("board.moves"), stacks(page, 13, 7)) == ([[13, 7]], [4, 1])


def test_a_drag_moves_only_to_a_target_and_outlives_a_repeated_view(page):
    position = bg.Position.from_points({6: 2, 5: 1}, {1: 1})
    show_roll(page, position, (6, 2))
    for target in (1, 0):
        page.mouse.move(*middle(page, 6))
        page.mouse.down()
        page.mouse.move(*middle(page, target), steps=2)
        show_roll(page, position, (6, 2))
        page.mouse.up()
    assert page.evaluate("moves") == [[6, 0]]
    assert page.locator(".picked").count() == 0


def test_a_finger_taps_and_drags_on_a_board_that_was_set_before_the_script_ran(chromium):
    page = chromium.new_page(viewport={"width": 320, "height": 400}, has_touch=True)
    page.set_content("<backgammon-board id=board></backgammon-board><p style='height: 200vh'>")
    page.evaluate(
        "kept = []; addEventListener('touchmove', (it) => kept.push(it.defaultPrevented))"
    )
    show_roll(page)
    page.add_script_tag(content=draw.board_script())
    for point in (24, 18):
        page.touchscreen.tap(*middle(page, point))
    touch = page.context.new_cdp_session(page)
    # Chromium loses the tap after a fling, so it must not see a drag. Other touches may scroll.
    for is_drag in (True, False):
        for kind, points in (("Start", [13]), ("Move", [11]), ("Move", [8]), ("End", [])):
            places = [dict(zip("xy", middle(page, point), strict=True)) for point in points]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": places})
        assert set(page.evaluate("kept.splice(0)")) == {is_drag}
    assert page.evaluate("board.moves") == [[24, 18], [13, 8]]


def test_the_keyboard_makes_a_move_and_keeps_the_focus(page):
    show_roll(page)
    for key in ("Tab", "Enter", "Escape", "ArrowRight", "Enter", "ArrowRight", "ArrowRight", " "):
        page.keyboard.press(key)
    assert page.evaluate("moves") == [[13, 7]]
    assert page.evaluate("board.shadowRoot.activeElement.ariaLabel") == "7: 1 ○"
    assert page.locator(".die.used .pip").count() == 6


def test_the_opponents_play_glides_and_stays_marked_with_its_dice(page):
    game = bg.Game(dice=bg.ScriptedDice([1, 3]), first=BLACK)
    game.roll()
    show(page, view=game.view(WHITE))
    game.play("8/5 6/5")
    gliding = """async (view) => {
      await (board.view = view);
      return board.shadowRoot.getAnimations().map(({ effect }) => effect.target.dataset.point);
    }"""
    assert page.evaluate(gliding, game.view(WHITE)) == ["5", "5"]
    assert attributes(page, ".last .arrow", "data-move") == ["8/5", "6/5"]
    assert page.locator(".last .die.black .pip").count() == 4


def test_a_page_sets_the_colours(page):
    show_roll(page)
    page.evaluate("document.body.style.setProperty('--board-field', 'rgb(1, 2, 3)')")
    assert page.locator(".field").evaluate("it => getComputedStyle(it).fill") == "rgb(1, 2, 3)"
