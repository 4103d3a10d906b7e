"""Sample data, and reading tables from files."""

from skfrank._io.read import read_table
from skfrank.datasets._samples import load_credit, load_glass2, load_voting

__all__ = ["load_credit", "load_glass2", "load_voting", "read_table"]
