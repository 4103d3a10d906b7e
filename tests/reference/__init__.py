"""A slow, obvious twin of each kernel, for the tests to compare it with."""
