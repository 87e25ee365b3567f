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

forest_arm <- function(train, test, seed, trees, stages = list(), fits = list()) {
  set.seed(seed)
  forest <- fit_forest(train, trees)
  x <- features_of(test)
  labels <- predict(forest, x) # first: a second predict() would settle ties with later draws
  list(
    values = as.numeric(labels) - 1,
    probabilities = unclass(predict(forest, x, type = "prob")),
    counts = four_counts(labels, test$y),
    stages = stages,
    trees = node_table(forest),
    fits = c(fits, list(forest_facts(forest))),
    draws = TRUE,
    stream = sum(as.numeric(globalenv()$.Random.seed))
  )
}

added_column <- function(stacked, d) {
  added <- setdiff(names(stacked), names(d))
  if (length(added) != 1) stop("stacking() must add one column to the data frame that it is given.")
  as.numeric(stacked[[added]])
}

stack_arm <- function(train, test, seed, trees) {
  model <- fit_glm(train)
  stacked_train <- stacking(train, model)
  stacked_test <- stacking(test, model)
  stages <- list(
    design = model.matrix(delete.response(terms(model)), test, model$contrasts, model$xlevels),
    glm = added_column(stacked_test, test),
    stacking = data.matrix(features_of(stacked_train))
  )
  # A script's own glm may code its factors in another way, and still be the same model.
  if (!identical(unique(c("contr.treatment", unlist(model$contrasts))), "contr.treatment")) {
    stages$design <- NULL
  }
  forest_arm(stacked_train, stacked_test, seed, trees, stages, list(linear_facts(model)))
}

# The formula interface cannot find columns with odd names, and two names are taken.
with_plain_names <- function(d, target) {
  given <- names(d)
  plain <- grepl("^[A-Za-z][A-Za-z0-9._]*$", given, perl = TRUE) & !given %in% c("y", "stacking")
  plain[plain] <- given[plain] == make.names(given[plain])
  names(d) <- ifelse(given == target, "y", ifelse(plain, given, paste0(".x", seq_along(d), ".")))
  d
}

# The first `train_rows` of `d` train, and the others are tested.
run_fold <- function(d, train_rows, target, seed, trees, arms) {
  train <- d[seq_len(train_rows), , drop = FALSE]
  test <- d[-seq_len(train_rows), , drop = FALSE]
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
