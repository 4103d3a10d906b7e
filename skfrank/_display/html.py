"""Notebook output in which users' text stays text."""

from html import escape
from typing import Any


def notebook_table(heading: str, frame: Any, *notes: str) -> str:
    """A pandas frame under a heading, escaped, and shielded from MathJax's `$...$`."""
    table = frame.to_html(max_rows=40, float_format="{:.4f}".format, escape=True)
    below = "".join(f"<p>{escape(note)}</p>" for note in notes if note)
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><strong>{escape(heading)}</strong></p>{table}{below}</div>"
    )
