"""The Relief family: a column scores by how it differs between neighbouring rows.

README.md, in this folder, explains how the neighbours are found.
"""
