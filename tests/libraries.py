"""The boosting libraries and scikit-survival, for the tests that have them."""

import os
from importlib import import_module

import pytest

PREFIXES = {"lightgbm": "LGBM", "xgboost": "XGB", "catboost": "CatBoost"}


def _load(name):
    # `.ci/run` installs them, and says so with this variable.
    return (import_module if os.environ.get("SKFRANK_BOOSTERS") else pytest.importorskip)(name)


def scikit_survival(module):
    return _load(f"sksurv.{module}")


class Library:
    def __init__(self, name):
        self.name, self.module = name, _load(name)

    def kind(self, job):
        return getattr(self.module, PREFIXES[self.name] + job)

    def __call__(self, job="Classifier", kind=None, **options):
        threads = "thread_count" if self.name == "catboost" else "n_jobs"
        options = {"n_estimators": 10, "learning_rate": 0.3, threads: 1} | options
        return (kind or self.kind(job))(**options)

    def by_hand(self, job="Regressor", **options):
        """As a careful user would call it."""
        own = {
            "lightgbm": {"verbose": -1},
            "xgboost": {"enable_categorical": True},
            "catboost": {"verbose": False, "allow_writing_files": False},
        }
        return self(job, random_state=0, **own[self.name] | options)

    def spy(self, fits):
        """A regressor that records the rows it trains and validates on. Column a counts them."""

        class Spy(self.kind("Regressor")):
            def fit(self, X, y, **more):
                held = more.get("eval_X", more.get("eval_set"))
                held = held[0][0] if isinstance(held, list) else held
                rows = (
                    held.get_features()[:, 0] if hasattr(held, "get_features") else held.iloc[:, 0]
                )
                fits.append((set(X.iloc[:, 0].astype(int)), set(map(int, rows)), self.get_params()))
                return super().fit(X, y, **more)

        return self(kind=Spy, early_stopping_rounds=3, n_estimators=20)
