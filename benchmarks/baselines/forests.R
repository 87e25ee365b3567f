# Seconds over all folds for randomForest with and without importance, and for ranger:
# Rscript forests.R TABLE TREES

arguments <- commandArgs(trailingOnly = TRUE)
d <- read.csv(arguments[1], stringsAsFactors = TRUE)
trees <- as.integer(arguments[2])
x <- d[!names(d) %in% c("y", "fold")]

seconds <- function(fit, ...) {
  sum(sapply(unique(d$fold), function(k) {
    train <- x[d$fold != k, ]
    test <- x[d$fold == k, ]
    y <- d$y[d$fold != k, drop = TRUE]
    system.time(predict(fit(train, y), test, ...))[["elapsed"]]
  }))
}

invisible(lapply(c("randomForest", "ranger"), loadNamespace))
cat(
  seconds(function(x, y) randomForest::randomForest(x, y, ntree = trees, importance = TRUE)),
  seconds(function(x, y) randomForest::randomForest(x, y, ntree = trees)),
  seconds(
    function(x, y) ranger::ranger(x = x, y = y, num.trees = trees, num.threads = 1, verbose = FALSE),
    num.threads = 1
  )
)
