"""C4.5, grown for many held-out rows and many prefixes of the columns at once.

README.md, beside this file, has the idea and a worked example. Read it first.

- `records` lays out the memory.
- `walk` is the kernel. Its steps are in `nodes`, `branches` and `pruning`, and it finds splits
  with `sorting`, `bits`, `gains` and `choice`.
- `forest` drives the kernel from Python, and `prefixes` turns forests into predictions.
- `tree` and `text` hold and print one fitted tree.
"""

from skfrank._models.c45.estimator import C45Classifier
