"""Nearest neighbours, on every prefix of the columns at once."""
