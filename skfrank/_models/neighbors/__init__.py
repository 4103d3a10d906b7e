"""Nearest neighbours, on every prefix of the columns at once.

- `space` scales the training rows, and says how two values differ.
- `search` drives one of two kernels that find the same voters: `few` for a few neighbours, and
  `many` for many. `ballot` turns their votes into predictions.
- `prefixes` and `estimator` are the faces for curves and for users.
"""
