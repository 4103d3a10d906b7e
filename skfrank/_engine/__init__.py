"""Choosing columns by a model's curves, for `SelectFewest`, `SelectByCurve` and the report.

`prepare` makes a `Problem`. `choose` takes that and a `Method`, and gives a `Choice`. Start reading
at `choose.py`, which holds the whole method.
"""

from skfrank._engine.choice import Allowance, Choice, Method
from skfrank._engine.choose import choose
from skfrank._engine.problem import Problem, prepare
