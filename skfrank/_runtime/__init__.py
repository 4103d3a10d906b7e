"""Running work: compiled kernels and their cache, vector arithmetic, threads and progress."""
