"""Plots and HTML, made from plain arrays and frames."""
