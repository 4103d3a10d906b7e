"""The scikit-learn face of naive Bayes."""

from dataclasses import dataclass

import numpy as np

from skfrank._base import documented
from skfrank._base.types import CategoricalFeatures
from skfrank._models.base import CLASSES_DOC, FEATURES_IN_DOC, Predictions, WeightedClassifier
from skfrank._models.bayes.prefixes import fit_model, predict_new
from skfrank._table import ClassTarget, Table


@documented(classes=CLASSES_DOC, features_in=FEATURES_IN_DOC)
@dataclass(eq=False, repr=False, kw_only=True)
class NaiveBayesClassifier(WeightedClassifier):
    """Naive Bayes for mixed, incomplete tables, with the predictions of Weka's `NaiveBayes`.

    Priors and categories use Laplace counts. A number is rounded to its column's mean spacing
    and follows a normal distribution in each class. Missing values and unseen categories are
    skipped.

    Parameters
    ----------
    {categorical_features}

    Attributes
    ----------
    {classes}
    {features_in}

    Examples
    --------
    >>> from skfrank import NaiveBayesClassifier
    >>> X = [["sun", 30.0], ["sun", None], ["rain", 12.0], ["rain", 15.0]]
    >>> NaiveBayesClassifier().fit(X, ["out", "out", "in", "in"]).predict([["rain", None]])
    array(['in'], dtype=object)
    """

    categorical_features: CategoricalFeatures = "from_dtype"

    def _check_parameters(self) -> None:
        """The table layer checks the only one."""

    def _fit_table(
        self, table: Table, target: ClassTarget, weights: np.ndarray | None = None
    ) -> None:
        self._model = fit_model(table, target, weights)

    def _predict_table(self, table: Table, proba: bool) -> Predictions:
        return predict_new(self._model, table, np.array([table.n_columns], np.int64), proba, None)
