# The NPMLE on a grid of 300 points with mixsqp's default settings. Reads x and se as JSON on standard input.
library(jsonlite)
library(mixsqp)

job <- fromJSON(readLines(file("stdin"), warn = FALSE))
fit <- function() {
  grid <- seq(min(job$x), max(job$x), length.out = 300)
  likelihood <- dnorm(outer(job$x, grid, "-") / job$se)
  list(atoms = grid, weights = mixsqp(likelihood, control = list(verbose = FALSE))$x)
}
seconds <- c()
while (length(seconds) < 5 && sum(seconds) < 2) {
  seconds <- c(seconds, system.time(result <- fit())[["elapsed"]])
}
cat(toJSON(list(seconds = min(seconds), result = result), digits = NA, auto_unbox = TRUE), "\n")
