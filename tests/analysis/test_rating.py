import pytest

from backgammon._analysis.rating import no_double_counts, play_counts, rating


def test_a_rating_is_500_times_the_mean_loss():
    assert rating(0.2, 20) == pytest.approx(5)
    assert rating(0, 0) == 0


def test_a_play_counts_unless_it_is_forced_or_all_plays_are_equal():
    assert play_counts([0.3, 0.3, 0.2998])
    assert not play_counts([0.3])
    assert not play_counts([0.3, 0.29995])


@pytest.mark.parametrize(
    ("no_double", "double_take", "counts"),
    [
        (0.4, 0.21, True),
        (0.4, 0.19, False),
        (0.7, 1.4, True),
        (1.19, 2.0, True),
        (1.21, 2.0, False),
        (1.0, 2.0, False),
        (0.5, 0.5, False),
        (0.999, 2.0, True),
        (-0.95, -1.0, False),
        (-0.95, -0.85, True),
    ],
)
def test_rolling_on_counts_unless_obvious_optional_or_hopeless(no_double, double_take, counts):
    assert no_double_counts(no_double, double_take) is counts
