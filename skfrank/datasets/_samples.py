"""The three data sets that come with the package."""

from pathlib import Path

import pandas as pd

from skfrank._io.read import read_table


def sample_path(name: str) -> Path:
    return Path(__file__).with_name("data") / f"{name}.arff"


def load_glass2() -> tuple[pd.DataFrame, pd.Series]:
    """Load Glass2: 163 fragments of window glass, float-processed or not.

    These are the building and vehicle windows of B. German's Glass Identification data, from the
    UCI Machine Learning Repository.

    Returns
    -------
    X : DataFrame of shape (163, 9)
        The refractive index, and eight oxides in percent by weight.
    y : Series of shape (163,)
        A category, "float" or "non-float".

    Examples
    --------
    >>> from skfrank.datasets import load_glass2
    >>> X, y = load_glass2()
    >>> list(X.columns)
    ['RI', 'Na', 'Mg', 'Al', 'Si', 'K', 'Ca', 'Ba', 'Fe']
    """
    return read_table(sample_path("glass2"))


def load_voting() -> tuple[pd.DataFrame, pd.Series]:
    """Load the 1984 voting records of the 435 members of the US House of Representatives.

    Donated by Jeff Schlimmer to the UCI Machine Learning Repository.

    Returns
    -------
    X : DataFrame of shape (435, 16)
        Categories "n" and "y", with NaN where a member took no position.
    y : Series of shape (435,)
        A category, "democrat" or "republican".

    Examples
    --------
    >>> from skfrank.datasets import load_voting
    >>> X, y = load_voting()
    >>> int(X.isna().sum().sum())
    392
    """
    return read_table(sample_path("voting"))


def load_credit() -> tuple[pd.DataFrame, pd.Series]:
    """Load the German credit data: 1,000 loan applicants, rated as good or bad risks.

    Provided by Hans Hofmann to the UCI Machine Learning Repository.

    Returns
    -------
    X : DataFrame of shape (1000, 20)
        Seven numeric and thirteen categorical columns.
    y : Series of shape (1000,)
        A category, "good" or "bad".

    Examples
    --------
    >>> from skfrank.datasets import load_credit
    >>> X, y = load_credit()
    >>> y.value_counts().to_dict()
    {'good': 700, 'bad': 300}
    """
    return read_table(sample_path("credit"))
