"""For each library, the parameters that name a column, a row or a file, with all their aliases.

`column_params` makes them follow their columns. `boosters` sees to those that name a class.
"""

from typing import Any, NamedTuple


class Setting(NamedTuple):
    # "each": a value for each column. "order": the same, for a monotone constraint.
    # "categories" and "ignored": some columns. "groups": several lists of them. Or "refused".
    form: str
    default: Any = None  # of a column that a dict does not name; or why it is refused


def _table(*rows: tuple[str, Setting]) -> dict[str, Setting]:
    return {name: setting for names, setting in rows for name in names.split()}


_ORDER, _GROUPS, _CATEGORIES = Setting("order", 0), Setting("groups"), Setting("categories")
_FIXED = Setting("refused", "names columns, and cannot follow them as they are dropped or encoded")
_FILE = Setting("refused", "is for training from or into a file, which skfrank does not do")

LIGHTGBM = _table(
    ("monotone_constraints monotone_constraint monotonic_cst mc", _ORDER),
    ("feature_contri feature_contrib feature_penalty fc fp", Setting("each", 1)),
    ("cegb_penalty_feature_lazy cegb_penalty_feature_coupled", Setting("each", 0)),
    ("max_bin_by_feature", Setting("each", 255)),
    ("interaction_constraints", _GROUPS),
    ("categorical_feature categorical_features cat_feature", _CATEGORIES),
    ("categorical_column cat_column", _CATEGORIES),
    ("forcedsplits_filename forced_splits_filename forced_splits_file forced_splits fs", _FIXED),
    ("forcedbins_filename", _FIXED),
    ("label_column label weight_column weight ignore_column ignore_feature blacklist", _FILE),
    ("group_column group group_id query_column query query_id parser_config_file", _FILE),
)
XGBOOST = _table(
    ("monotone_constraints", _ORDER),
    ("feature_weights", Setting("each", 1)),
    ("feature_types", Setting("each", "q")),
    ("interaction_constraints", _GROUPS),
)
CATBOOST = _table(
    ("monotone_constraints", _ORDER),
    ("feature_weights", Setting("each", 1)),
    ("first_feature_use_penalties per_object_feature_penalties", Setting("each", 0)),
    ("cat_features", _CATEGORIES),
    ("ignored_features", Setting("ignored")),
    ("per_float_feature_quantization per_feature_ctr fixed_binary_splits input_borders", _FIXED),
    ("text_features embedding_features", _FIXED),
    ("output_borders save_snapshot", _FILE),
)
SCIKIT_LEARN = _table(
    ("monotonic_cst", _ORDER), ("interaction_cst", _GROUPS), ("categorical_features", _CATEGORIES)
)
