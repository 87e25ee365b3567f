# The two models, and the original protocol. The target is `y`.

suppressPackageStartupMessages(library(randomForest))

features_of <- function(d) {
  d[names(d) != "y"]
}

fit_glm <- function(train) {
  before <- options(matprod = "internal")
  on.exit(options(before))
  if (is.numeric(train$y)) {
    return(glm(y ~ ., family = gaussian, data = train))
  }
  # R's default gives ordered factors polynomials: the same model, in other columns than a port's.
  before <- c(before, options(contrasts = c("contr.treatment", "contr.treatment")))
  glm(y ~ ., family = binomial, data = train)
}

fit_forest <- function(train, trees) {
  x <- features_of(train)
  # On such a table randomForest never returns.
  if (all(vapply(x, function(column) all(column == column[1]), NA))) {
    stop("No feature varies in the training rows, so no tree can be grown.")
  }
  randomForest(x, train$y, ntree = trees)
}

four_counts <- function(predicted, real) {
  given <- score(predicted, real)
  counts <- as.numeric(unlist(given))
  if (length(counts) != 4 || anyNA(counts) || identical(dim(given), c(2L, 2L))) {
    stop("score() must return four counts, named or in the order TP, FP, FN, TN.")
  }
  by_name <- match(c("TP", "FP", "FN", "TN"), toupper(names(unlist(given))))
  if (anyNA(by_name)) counts else counts[by_name]
}

# One round: reshuffle, hold out the first of `k` parts, and count TP, FP, FN and TN.
run_round <- function(d, k, stacked, trees) {
  parts <- cv(d, k)
  train <- cv.training(parts, 1)
  test <- cv.test(parts, 1)
  if (stacked) {
    model <- fit_glm(train)
    train <- stacking(train, model)
    test <- stacking(test, model)
  }
  forest <- fit_forest(train, trees)
  four_counts(predict(forest, features_of(test)), test$y)
}

# `k` rounds on one random stream, as one row of counts each.
run_rounds <- function(d, k = 10, stacked = TRUE, trees = 500) {
  counts <- t(replicate(k, run_round(d, k, stacked, trees)))
  colnames(counts) <- c("TP", "FP", "FN", "TN")
  counts
}
