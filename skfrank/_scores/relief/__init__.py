"""The Relief family: a column scores by how it differs between neighbouring rows.

README.md, in this folder, explains how the neighbours are found.
"""

from skfrank._scores.relief.scores import multisurf, relieff, score_multisurf, score_relieff

__all__ = ["multisurf", "relieff", "score_multisurf", "score_relieff"]
