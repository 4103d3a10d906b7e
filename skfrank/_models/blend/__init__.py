"""The model "blend": a weighted mean of boosted trees and ridge.

`encoding` turns columns into the trees' bins and ridge's inputs. `parts` fits both on any subset
of those columns, with ridge from `linear`. `estimator` is the model that users get.
"""
