"""Naive Bayes: Weka's as an estimator, and the arithmetic of scikit-learn's `GaussianNB`."""
