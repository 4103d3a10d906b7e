"""The scikit-learn face of C4.5."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn.utils.validation import check_is_fitted

from skfrank._base import check_count, check_number, documented
from skfrank._base.types import CategoricalFeatures
from skfrank._models.base import CLASSES_DOC, FEATURES_IN_DOC, Predictions, WeightedClassifier
from skfrank._models.c45.forest import Options, finish, whole_forest
from skfrank._models.c45.prefixes import settled
from skfrank._models.c45.records import NOTHING
from skfrank._models.c45.text import tree_text
from skfrank._models.c45.tree import predict
from skfrank._table import ClassTarget, Table


@documented(classes=CLASSES_DOC, features_in=FEATURES_IN_DOC)
@dataclass(eq=False, repr=False)
class C45Classifier(WeightedClassifier):
    """Quinlan's C4.5 decision tree, release 8, as Weka's J48 builds it.

    Splits are chosen by gain ratio, with one branch for each category or two for a number. A row
    with a missing value goes down every branch, in fractions. Pruning replaces a subtree with a
    leaf, or with its heaviest branch, where that is not expected to make more errors.

    Parameters
    ----------
    confidence : float, default=0.25
        Above 0 and at most 0.5. A smaller value prunes more.
    min_samples_leaf : int, default=2
        A split needs two branches with at least this many rows, or this much weight.
    prune : bool, default=True
        Whether to prune. Subtrees that save no training error are collapsed either way.
    {categorical_features}

    Attributes
    ----------
    {classes}
    {features_in}

    Notes
    -----
    Of equally good columns the first is chosen, so their order can change the tree. A category
    that no training row brought to a node is given that node's class shares.

    References
    ----------
    J. R. Quinlan, "C4.5: Programs for Machine Learning", Morgan Kaufmann, 1993.

    Examples
    --------
    >>> import pandas as pd
    >>> from skfrank import C45Classifier
    >>> sky, wind = ["sun"] * 6 + ["rain"] * 4, [1, 2, 3, 7, 8, 9, 1, 4, 7, 9]
    >>> X = pd.DataFrame({"sky": sky, "wind": wind})
    >>> tree = C45Classifier().fit(X, ["walk"] * 3 + ["sail"] * 3 + ["read"] * 4)
    >>> print(tree.export_text())
    sky = rain: read (4.0)
    sky = sun
    |   wind <= 4: walk (3.0)
    |   wind > 4: sail (3.0)
    <BLANKLINE>
    Number of leaves: 3
    Size of the tree: 5
    """

    _: KW_ONLY
    confidence: float = 0.25
    min_samples_leaf: int = 2
    prune: bool = True
    categorical_features: CategoricalFeatures = "from_dtype"

    def export_text(self) -> str:
        """The fitted tree as text, in the style of Weka's J48.

        Returns
        -------
        str
            One line for each branch. A leaf shows its class, the weight of its training rows
            and, after a slash, the weight of those in other classes.
        """
        check_is_fitted(self)
        return tree_text(self._tree, self._names, self._categories, self._labels)

    def _check_parameters(self) -> None:
        options_of(self)

    def _fit_table(
        self, table: Table, target: ClassTarget, weights: np.ndarray | None = None
    ) -> None:
        every = np.array([table.n_columns])
        forest = whole_forest(table, target, options_of(self), every, weights)
        _, _, trees = finish(forest.grow(np.array([NOTHING])))
        self._tree = finish(forest.describe(trees[0]))
        self._n_classes = target.n_classes

    def _predict_table(self, table: Table, proba: bool) -> Predictions:
        found = Predictions.empty(1, table.n_rows, self._n_classes, proba)
        shares = found.proba[0] if proba else None
        predict(self._tree, table.values, self._n_classes, found.codes[0], shares)
        return settled(found)


def options_of(model: C45Classifier) -> Options:
    """The parameters that shape a tree, checked."""
    confidence = check_number("confidence", model.confidence)
    if not 0 < confidence <= 0.5:
        raise ValueError(
            f"confidence must be above 0 and at most 0.5; got {model.confidence!r}. "
            "A smaller value prunes more; for no pruning, pass prune=False."
        )
    if not isinstance(model.prune, bool | np.bool_):
        raise ValueError(f"prune must be True or False; got {model.prune!r}.")
    least = check_count("min_samples_leaf", model.min_samples_leaf)
    return Options(confidence, least, bool(model.prune))
