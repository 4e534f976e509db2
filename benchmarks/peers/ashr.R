# ashr with its default settings, on each row of x and se. Reads them as JSON on standard input.
library(jsonlite)
library(ashr)

job <- fromJSON(readLines(file("stdin"), warn = FALSE))
fit <- function() {
  lapply(seq_len(nrow(job$x)), function(row) get_pm(ash(job$x[row, ], job$se[row, ], mode = job$mode)))
}
seconds <- c()
while (length(seconds) < 10 && sum(seconds) < 2) {
  seconds <- c(seconds, system.time(result <- fit())[["elapsed"]])
}
cat(toJSON(list(seconds = min(seconds), result = result), digits = NA, auto_unbox = TRUE), "\n")
