"""Any table as numbers, for models that take nothing else.

- `encoding` learns and applies an encoding, on a `Table`. `numbers` and `categories` are its
  two halves.
- `estimator` is the scikit-learn face, and `pipeline` picks the encoding that suits a model.
"""

from skfrank._models.encoder.encoding import apply_encoding, learn_encoding
from skfrank._models.encoder.estimator import TableEncoder
from skfrank._models.encoder.pipeline import with_encoder
