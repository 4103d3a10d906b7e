"""`"lasso"` and `"elastic_net"`: columns in the order in which they enter scikit-learn's path."""
