import pytest

import backgammon as bg
from backgammon._analysis.plans import PLANS, game_plan

EXAMPLES = {
    "purerace": ({6: 10, 8: 5}, {6: 10, 8: 5}),
    "racing": ({13: 2, 8: 4, 6: 5, 3: 2, 4: 2}, {20: 2, 13: 4, 8: 3, 6: 4, 5: 2}),
    "attacking": ({24: 2, 13: 3, 8: 2, 6: 4, 3: 2, 1: 2}, {25: 2, 13: 5, 8: 3, 6: 5}),
    "priming": ({24: 2, 8: 3, 7: 2, 6: 4, 5: 2, 4: 2}, {24: 2, 13: 5, 8: 3, 6: 5}),
    "anchoring": ({20: 2, 13: 4, 8: 3, 6: 4, 5: 2}, {13: 2, 8: 4, 6: 5, 3: 2, 4: 2}),
}


@pytest.mark.parametrize("plan", PLANS)
def test_a_textbook_position_has_the_plan_that_players_name(plan):
    assert game_plan(bg.Position.from_points(*EXAMPLES[plan])) == plan
