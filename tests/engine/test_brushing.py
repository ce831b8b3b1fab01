import numpy as np
import pytest
from matplotlib.path import Path

from rulee_garvis.engine.brushing import inside, place


@pytest.mark.parametrize("seed", range(10))
def test_inside_agrees_with_matplotlib(seed):
    random = np.random.default_rng(seed)
    angles, radii = np.sort(random.uniform(0, 2 * np.pi, 12)), random.uniform(0.2, 1, 12)
    outline_x, outline_y = radii * np.cos(angles), radii * np.sin(angles)
    x, y = random.uniform(-1, 1, (2, 500))
    expected = Path(np.c_[outline_x, outline_y]).contains_points(np.c_[x, y])
    assert expected.any()
    assert inside(x, y, outline_x, outline_y).tolist() == expected.tolist()


def test_infinities_are_pinned_beyond_the_other_values_and_within_the_axis():
    axis = place(np.array([1, 3, np.inf, -np.inf, np.nan]))
    low, high = axis.extent
    assert low < axis.low_pin < 1 < 3 < axis.high_pin < high
    np.testing.assert_array_equal(axis.positions, [1, 3, axis.high_pin, axis.low_pin, np.nan])


def test_a_log_axis_pins_what_is_not_above_zero():
    axis = place(np.array([10.0, 1000, 0, -5]), log=True)
    assert axis.positions.tolist() == [1, 3, axis.low_pin, axis.low_pin]
    assert axis.high_pin is None


def test_undefined_points_are_never_inside():
    square = np.array([-1.0, 1, 1, -1]), np.array([-1.0, -1, 1, 1])
    assert inside(np.array([0, np.nan]), np.zeros(2), *square).tolist() == [True, False]
