"""`SelectAboveNoise` and `SelectByStability`, against plain loops."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, f_classif
from support import mixed_frame

from skfrank import SelectAboveNoise, SelectBestN, SelectByStability, f_test, rank_features
from skfrank._selection import above_noise

pytestmark = pytest.mark.filterwarnings("ignore:No features were selected")


def signal(seed=0, n_rows=200, n_columns=12):
    X, y = np.random.default_rng(seed).normal(size=(n_rows, n_columns)), np.arange(n_rows) % 2
    X[:, :3] += y[:, None] * [1.5, 1.2, 1.0]
    return X, y


def kept(selector, *data, **metadata):
    return selector.fit(*data, **metadata).get_support(indices=True).tolist()


def recording(calls):
    def score(X, y, groups=None):
        calls.append((np.asarray(X), np.asarray(y), groups))
        return f_test(X, y)

    return score


def test_above_noise_finds_shifts_and_an_exclusive_or():
    X = np.random.default_rng(0).normal(size=(1000, 50))
    y = ((X[:, 5] > 0) ^ (X[:, 6] > 0)).astype(int)
    X[:, :5] += 0.6 * y[:, None]
    assert kept(SelectAboveNoise(), X, y) == list(range(7))


def test_hits_are_counted_and_tested_as_defined():
    (X, y), calls = signal(n_rows=40), []
    selector = SelectAboveNoise(recording(calls), n_rounds=20, alpha=0.2).fit(X, y)
    hits = np.zeros(12)
    for doubled, target, _ in calls:
        assert_array_equal(doubled[:, 12:], X)
        assert_array_equal(np.sort(doubled[:, :12], axis=0), np.sort(X, axis=0))
        scores = f_test(doubled, target)
        hits += scores[12:] > scores[:12].max()
    assert len({doubled.tobytes() for doubled, *_ in calls}) == 20
    assert_allclose(selector.scores_, hits / 20)
    tests = [stats.binomtest(int(count), 20, alternative="greater") for count in hits]
    assert_array_equal(selector.get_support(), [test.pvalue <= 0.2 / 12 for test in tests])


@pytest.mark.parametrize(
    "ranker", ["f_test", "info_gain", "forward", "jmi", f_classif, RandomForestClassifier(20)]
)
def test_above_noise_takes_any_ranker(ranker):
    assert kept(SelectAboveNoise(ranker, n_rounds=12), *signal())[:3] == [0, 1, 2]


def test_a_greedy_ranker_that_stops_at_its_first_copy_has_the_same_hits(monkeypatch):
    whole = SelectAboveNoise("forward", n_rounds=10, ranker_params={"n_ranked": 24}).fit(*signal())
    monkeypatch.setattr(above_noise, "FIRST_PICKS", 1)
    assert_array_equal(
        SelectAboveNoise("forward", n_rounds=10).fit(*signal()).scores_, whole.scores_
    )


def test_a_tie_with_the_copies_is_no_hit():
    X, y = np.ones((30, 3)), np.arange(30) % 2
    assert not SelectAboveNoise("info_gain").fit(X, y).scores_.any()


def test_above_noise_on_every_kind_of_table(as_frame):
    X, y = mixed_frame(200)
    X = X.drop(columns="nullable").assign(noise=np.random.default_rng(1).normal(size=200))
    for ranker in ("relieff", "ridge"):
        found = kept(SelectAboveNoise(ranker, n_rounds=10), as_frame(X), y.to_numpy())
        assert found and 5 not in found
    X, y = signal()
    assert kept(SelectAboveNoise("f_test"), sparse.csr_array(X), y) == [0, 1, 2]


def test_copies_move_whole_groups():
    X, y = signal(n_rows=20)
    X, y, groups = X[:, 3:].repeat(8, axis=0), y.repeat(8), np.arange(20).repeat(8)
    assert len(kept(SelectAboveNoise(), X, y)) <= 1  # copies are found
    X = X + np.random.default_rng(0).normal(0, 0.01, X.shape)
    assert len(kept(SelectAboveNoise("relieff", time=False), X, y)) == 9
    assert len(kept(SelectAboveNoise("relieff"), X, y, groups=groups)) <= 1


def test_too_few_rounds_say_how_many_it_takes():
    with pytest.warns(UserWarning, match="n_rounds=5.*at least 8"):
        assert kept(SelectAboveNoise("f_test", n_rounds=5), *signal()) == []


def test_stability_is_the_share_of_stratified_halves():
    (X, y), calls = signal(n_rows=60), []
    selector = SelectByStability(SelectKBest(recording(calls), k=3), 0.5, n_resamples=20).fit(X, y)
    assert len(calls) == len({half.tobytes() for half, *_ in calls}) == 20
    assert all(np.bincount(target).tolist() == [15, 15] for _, target, _ in calls)
    masks = [SelectKBest(f_test, k=3).fit(*call[:2]).get_support() for call in calls[:20]]
    assert_allclose(selector.scores_, np.mean(masks, axis=0))
    assert_array_equal(selector.get_support(), np.mean(masks, axis=0) >= 0.5)


def test_halves_hold_whole_groups():
    (X, y), calls, groups = signal(n_rows=60), [], np.arange(60) // 5
    SelectByStability(SelectBestN(recording(calls), 2), n_resamples=5).fit(X, y, groups=groups)
    assert [pd.Series(seen).value_counts().tolist() for *_, seen in calls] == [[5] * 6] * 5


@pytest.fixture(params=["above noise", "stability"])
def selector(request):
    if request.param == "above noise":
        return SelectAboveNoise("f_test")
    return SelectByStability(SelectBestN("f_test", 3), n_resamples=20)


def test_a_numeric_target(selector):
    X, _ = signal()
    assert kept(selector, X, X[:, 4] - X[:, 6] + X[:, 8]) == [4, 6, 8]


def test_always_keep(selector):
    assert kept(selector.set_params(always_keep=[9]), *signal())[-1] == 9
    assert selector.get_ranking().names[0] == "x9" and selector.get_support()[:2].all()


def test_weights_reach_the_ranker(selector):
    X, y = signal()
    X[100:, :3], X[100:, 9:] = X[100:, 9:].copy(), X[100:, :3].copy()
    assert kept(selector, X, y, sample_weight=np.repeat([0.01, 1], 100)) == [9, 10, 11]


def test_the_seed_decides_and_the_workers_do_not(selector):
    X, y = signal(n_rows=30)
    first = selector.fit(X, y).scores_
    assert_array_equal(selector.set_params(n_jobs=2).fit(X, y).scores_, first)
    assert (selector.set_params(n_jobs=None, random_state=1).fit(X, y).scores_ != first).any()


def test_refusals():
    X, y = signal()
    ranking = rank_features(X, y, "f_test")
    for selector, message in [
        (SelectAboveNoise(ranking), "Pass the ranker that made it"),
        (SelectAboveNoise(n_rounds=0), "n_rounds"),
        (SelectByStability("f_test"), "Wrap a ranker in one"),
        (SelectByStability(SelectBestN(ranking, 2)), "every half would choose the same"),
        (SelectByStability(SelectBestN(), 60), "threshold is a share"),
    ]:
        with pytest.raises(ValueError, match=message):
            selector.fit(X, y)
