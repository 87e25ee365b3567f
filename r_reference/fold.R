# One given fold, wholly in R, with the output of each stage.

# The nodes of all trees, end to end, in the terms of getTree().
node_table <- function(forest) {
  trees <- forest$forest
  used <- row(trees$bestvar) <= rep(trees$ndbigtree, each = nrow(trees$bestvar))
  list(
    sizes = trees$ndbigtree,
    nodes = cbind(
      trees$treemap[, 1, ][used], trees$bestvar[used], trees$xbestsplit[used], trees$nodepred[used]
    )
  )
}

scored <- function(labels, test, target) {
  counts <- four_counts(labels, test[[target]])
  list(
    rows = as.integer(rownames(test)),
    labels = as.integer(labels) - 1L,
    counts = counts,
    precision = counts[1] / (counts[1] + counts[2]),
    recall = counts[1] / (counts[1] + counts[3])
  )
}

forest_arm <- function(train, test, seed, trees, stages = list()) {
  set.seed(seed)
  forest <- fit_forest(train, trees)
  x <- features_of(test)
  labels <- predict(forest, x) # first: a second predict() would settle ties with later draws
  c(
    scored(labels, test, "y"),
    list(
      probabilities = unclass(predict(forest, x, type = "prob"))[, 2],
      stages = stages,
      trees = node_table(forest),
      mtry = forest$mtry,
      random = TRUE
    )
  )
}

added_column <- function(stacked, d) {
  added <- setdiff(names(stacked), names(d))
  if (length(added) != 1) stop("stacking() must add one column to the data frame that it is given.")
  as.numeric(stacked[[added]])
}

# How far rounding alone moves the glm: the same fit, with the rows reversed.
wobble <- function(train, test, probabilities) {
  reversed <- fit_glm(train[rev(seq_len(nrow(train))), ])
  max(abs(added_column(stacking(test, reversed), test) - probabilities))
}

stack_arm <- function(train, test, seed, trees) {
  model <- fit_glm(train)
  stacked_train <- stacking(train, model)
  stacked_test <- stacking(test, model)
  stages <- list(
    design = model.matrix(delete.response(terms(model)), test, xlev = model$xlevels),
    glm = added_column(stacked_test, test),
    stacking = data.matrix(features_of(stacked_train))
  )
  fitted <- model$fitted.values
  triangle <- model$R[seq_len(model$rank), seq_len(model$rank), drop = FALSE]
  glm_facts <- list(
    separated = !model$converged || any(pmin(fitted, 1 - fitted) < 10 * .Machine$double.eps),
    condition = kappa(sweep(triangle, 2, sqrt(colSums(triangle^2)), "/"), exact = TRUE),
    aliased = unname(is.na(coef(model))),
    wobble = if (model$converged) 0 else wobble(train, test, stages$glm)
  )
  c(forest_arm(stacked_train, stacked_test, seed, trees, stages), list(glm = glm_facts))
}

# The arm of a script that defines fit_predict(train, test).
model_arm <- function(train, test, target, seed) {
  set.seed(seed)
  stream <- .Random.seed
  given <- fit_predict(train, test)
  if (!is.list(given)) given <- list(labels = given)
  real <- test[[target]]
  labels <- factor(as.character(given[["labels"]]), levels(real))
  if (length(labels) != nrow(test) || anyNA(labels)) {
    stop(
      "fit_predict() must return one of the labels ", toString(dQuote(levels(real), FALSE)),
      " for each of the ", nrow(test), " test rows, alone or as `labels` in a list. It returned ",
      length(labels), " values: ", toString(head(given[["labels"]], 3)), " ..."
    )
  }
  probabilities <- given[["probabilities"]]
  if (NCOL(probabilities) == 2) probabilities <- probabilities[, 2]
  valid <- length(probabilities) == nrow(test) &&
    isTRUE(all(probabilities >= 0 & probabilities <= 1))
  if (!is.null(probabilities) && !valid) {
    stop("`probabilities` must hold the positive class's probability for each test row.")
  }
  stages <- c(given[["stages"]], given[!names(given) %in% c("labels", "probabilities", "stages")])
  stages <- lapply(stages, function(stage) if (is.data.frame(stage)) data.matrix(stage) else stage)
  if (sum(nzchar(names(stages))) < length(stages) || !all(vapply(stages, is.numeric, NA))) {
    stop("Beside labels and probabilities, fit_predict() may return only named stages of numbers.")
  }
  c(
    scored(labels, test, target),
    list(
      probabilities = if (!is.null(probabilities)) as.numeric(probabilities),
      stages = lapply(stages, function(stage) stage + 0), # as doubles, whose NA NumPy knows
      random = !identical(stream, .Random.seed)
    )
  )
}

# The formula interface cannot find columns with odd names, and two names are taken.
with_plain_names <- function(d, target) {
  given <- names(d)
  plain <- grepl("^[A-Za-z][A-Za-z0-9._]*$", given, perl = TRUE) & !given %in% c("y", "stacking")
  plain[plain] <- given[plain] == make.names(given[plain])
  names(d) <- ifelse(given == target, "y", ifelse(plain, given, paste0(".x", seq_along(d), ".")))
  d
}

run_fold <- function(train, test, target, seed, trees, arms) {
  plain_train <- with_plain_names(train, target)
  plain_test <- with_plain_names(test, target)
  sapply(arms, simplify = FALSE, function(arm) {
    switch(arm,
      forest = forest_arm(plain_train, plain_test, seed, trees),
      stack = stack_arm(plain_train, plain_test, seed, trees),
      model = model_arm(train, test, target, seed)
    )
  })
}
