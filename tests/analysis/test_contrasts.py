"""Our array forms of the tests against scipy's."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ltf_analysis.inference import permutation
from ltf_analysis.inference.contrasts import against_zero, holm
from tests.analysis.two_groups import compare_groups


def samples(*sizes, seed=0):
    luck = np.random.default_rng(seed)
    return [luck.normal(place, 1 + place, size) for place, size in enumerate(sizes)]


def welch(a, b, axis):
    return np.abs(stats.ttest_ind(a, b, equal_var=False, axis=axis).statistic)


def test_equal_groups_get_welchs_test_and_gaps_the_paired_test():
    a, b = samples((50, 5), (50, 5))
    for ours, theirs in (
        (compare_groups(a, b), stats.ttest_ind(a, b, equal_var=False, axis=1)),
        (against_zero(a - b), stats.ttest_rel(a, b, axis=1)),
    ):
        assert np.array(ours[1:]) == pytest.approx(np.array([*theirs.confidence_interval(), theirs.pvalue]))


def test_unequal_groups_must_satisfy_welch_and_student():
    for a, b in (samples((200, 3), (200, 12)), samples((200, 12), (200, 3))):
        test = compare_groups(a, b)
        for equal in (True, False):
            assert (test.p >= stats.ttest_ind(a, b, equal_var=equal, axis=1).pvalue - 1e-12).all()
        assert ((test.p < 0.05) == (test.low * test.high > 0)).all()


def test_there_is_no_test_with_too_few_markets_or_no_variation():
    a = np.array([[1, 2, 4, np.nan], [1, 2, np.nan, np.nan], [0.1 + 0.2, 0.3, 0.3, 0.3]])
    assert np.isnan(against_zero(a).p).tolist() == [False, True, True]
    assert np.isnan(compare_groups(a, np.full((3, 3), 7.0)).p).tolist() == [False, True, True]


@pytest.mark.parametrize(("sizes", "tolerance"), [((3, 3), 1e-12), ((4, 7), 1e-12), ((12, 15), 0.015)])
def test_permutation_p_values_are_scipys(sizes, tolerance):
    a, b = samples(*sizes)
    settings = {"alternative": "greater", "n_resamples": 20_000, "rng": 0}
    ours = permutation.exchanged(np.concatenate([a, b]), np.arange(sum(sizes)) < len(a))
    assert ours == pytest.approx(stats.permutation_test((a, b), welch, **settings).pvalue, abs=tolerance)
    flips = stats.permutation_test(
        (b,), lambda x, axis: abs(x.mean(axis)), permutation_type="samples", **settings
    )
    assert permutation.flipped(b) == pytest.approx(flips.pvalue, abs=tolerance)


def test_holms_correction_is_that_of_statsmodels():
    luck = np.random.default_rng(0)
    tests = pd.DataFrame({"family": luck.integers(0, 5, 60), "p": (luck.random(60) ** 3).round(2)})
    tests.loc[::7, "p"] = np.nan
    expected = tests.dropna().groupby("family")["p"].transform(lambda p: multipletests(p, method="holm")[1])
    assert holm(tests, ["family"]).dropna().to_dict() == pytest.approx(expected.to_dict())


def test_markets_are_exchanged_only_within_their_stratum():
    strata, chosen = np.repeat(range(6), 2), np.tile([True, False], 6)
    values = 100 * strata + chosen + np.random.default_rng(0).normal(0, 0.1, 12)
    assert permutation.exchanged(values, chosen, strata) == 2 / 2**6
    assert permutation.exchanged(values, chosen) > 0.5
