"""imbalanced-learn's Pipelines, whose samplers must touch training rows only."""

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

from skfrank import AURCScorer, InfoGainSelector, SelectByCurve, rank_features, selection_stability

make_pipeline = pytest.importorskip("imblearn.pipeline").make_pipeline
SMOTE = pytest.importorskip("imblearn.over_sampling").SMOTE

Y = (np.arange(120) % 5 == 0).astype(int)
X = np.random.default_rng(0).normal(size=(120, 6)) + np.outer(Y, [0, 0, 3, 0, 2, 0])
sizes = []


class Spy(GaussianNB):
    def fit(self, X, y):
        sizes.append(np.bincount(y).tolist())
        return super().fit(X, y)

    def predict(self, X):
        sizes.append(len(X))
        return super().predict(X)


@pytest.fixture(params=["sampler first", "selector first"])
def model(request):
    steps = [SMOTE(random_state=0), InfoGainSelector(2)]
    return make_pipeline(*(steps if request.param == "sampler first" else steps[::-1]), Spy())


@pytest.mark.parametrize("rerank", [False, True])
def test_as_the_ranker_of_a_curve(model, rerank):
    sizes.clear()
    curve = AURCScorer(cv=3, rerank=rerank).curve(model, X, Y)
    assert sizes == [[64, 64], 40] * 6
    assert curve.scores[-1] == pytest.approx(cross_val_score(model, X, Y, cv=3).mean(), abs=0.03)


def test_as_a_ranker_anywhere(model):
    assert rank_features(X, Y, model).top(2) == ["x2", "x4"]
    assert SelectByCurve("nb", model, cv=3).fit(X, Y).get_support()[2]
    assert selection_stability(model, X, Y, cv=3).counts.tolist() == [0, 0, 3, 0, 3, 0]
    assert AURCScorer(cv=3, rerank=False).curve(model.fit(X, Y), X, Y).optimistic


def test_a_sampler_before_the_ranker_refuses_weights():
    with pytest.raises(ValueError, match="SMOTE cannot use weights"):
        rank_features(X, Y, make_pipeline(SMOTE(), InfoGainSelector(2)), sample_weight=np.ones(120))
