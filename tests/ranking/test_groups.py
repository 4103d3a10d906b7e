"""Groups ride with the rows, to whichever ranker takes them."""

import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator
from sklearn.feature_selection import RFECV, SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from skfrank import (
    AURCScorer,
    FilteredLearner,
    SelectAboveThreshold,
    SelectBestN,
    SelectByCurve,
    SelectByElimination,
    compare_rankings,
    selection_stability,
)

ROWS = np.arange(48)
X, Y = np.column_stack([ROWS + 0.5, ROWS % 2, ROWS % 5]).astype(float), ROWS % 2
GROUPS = np.array([f"site {row // 4}" for row in ROWS])
calls = []


def by_function(X, y, groups=None):
    calls.append(len(y))
    assert groups.tolist() == GROUPS[X[:, 0].astype(int)].tolist()
    return np.array([3.0, 2, 1])[: X.shape[1]]


class Grouped(BaseEstimator):
    def fit(self, X, y, groups=None):
        self.feature_importances_ = by_function(X, y, groups)
        return self


class Subclass(SelectBestN):
    pass


SELECTORS = {
    "best n": SelectBestN(Grouped(), 2),
    "function": SelectBestN(by_function, 2),
    "threshold": SelectAboveThreshold(Grouped(), 1.5),
    "elimination": SelectByElimination(Grouped(), 1.5),
    "by curve": SelectByCurve("nb", Grouped(), cv=2),
    "nested": SelectBestN(SelectBestN(Grouped(), 3), 2),
    "subclass": Subclass(Grouped(), 2),
    "another library's": SelectFromModel(Grouped()),
    "learner": FilteredLearner("nb", SelectBestN(Grouped(), 2)),
    "pipeline": make_pipeline(FunctionTransformer(), SelectBestN(Grouped(), 2)),
}


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("form", SELECTORS)
def test_a_ranker_in_any_selector_gets_its_folds_groups(form, routing):
    selector = SELECTORS[form]
    for run in (
        lambda: AURCScorer("nb", cv=3, rerank=True).curve(selector, X, Y, groups=GROUPS),
        lambda: AURCScorer("nb", cv=3).curve(selector, X, Y, groups=GROUPS),
        lambda: compare_rankings((X, Y), [selector], "nb", cv=3, rerank=True, groups=GROUPS),
        lambda: SelectByCurve("nb", selector, cv=3).fit(X, Y, groups=GROUPS),
        lambda: selection_stability(selector, X, Y, cv=3, groups=GROUPS),
    ):
        calls.clear()
        with sklearn.config_context(enable_metadata_routing=routing):
            run()
        assert calls


def test_a_ranker_with_its_own_group_splitter():
    ranker = SelectBestN(RFECV(LogisticRegression(), cv=GroupKFold(2)), 1)
    assert AURCScorer("nb", cv=3, rerank=True, prefixes=[1])(ranker, X, Y, groups=GROUPS) == 1


def test_a_model_that_selects_gets_them_too():
    calls.clear()
    AURCScorer(FilteredLearner("nb", SelectBestN(Grouped(), 1)), cv=3).curve(
        [0, 1], X, Y, groups=GROUPS
    )
    assert calls == [32] * 6
