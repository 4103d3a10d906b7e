# Times praznik on a table of int32 codes, a column after another, with the class last.
# Rscript praznik.R FILE ROWS COLUMNS PICKS
given <- commandArgs(trailingOnly = TRUE)
rows <- as.integer(given[2])
columns <- as.integer(given[3])
cells <- matrix(readBin(given[1], "integer", rows * (columns + 1)), rows)
X <- as.data.frame(lapply(seq_len(columns), function(j) factor(cells[, j])))
names(X) <- paste0("x", seq_len(columns))
y <- factor(cells[, columns + 1])

best <- function(work) min(replicate(7, system.time(work())[["elapsed"]]))
cat(best(function() praznik::miScores(X, y, threads = 1)), "\n")
cat(best(function() praznik::CMIM(X, y, k = as.integer(given[4]), threads = 1)), "\n")
cat(sprintf("%.17g", praznik::miScores(X, y) / log(2)), "\n")
