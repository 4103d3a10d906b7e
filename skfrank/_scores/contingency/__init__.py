"""The five scores that read a column's table of value x class counts."""
