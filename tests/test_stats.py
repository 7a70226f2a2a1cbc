import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from monitor.stats import corrected_share, interval


@given(st.integers(0, 500), st.integers(0, 500))
def test_the_interval_is_wilsons(hits, misses):
    total = hits + misses + 1
    assert interval(hits, total) == pytest.approx(
        binomtest(hits, total).proportion_ci(method="wilson"), abs=1e-6
    )


def test_the_correction_undoes_the_gates_errors():
    called_anti = 2000 * 0.8 + 8000 * 0.1
    share, low, high = corrected_share(called_anti, 10_000, 0.1, 0.8)
    assert share == pytest.approx(0.2)
    _, unsure_low, unsure_high = corrected_share(called_anti, 10_000, 0.1, 0.8, checked=(300, 900))
    assert unsure_low < low < share < high < unsure_high
    assert corrected_share(0, 100, 0.1, 0.8)[:2] == (0, 0)
