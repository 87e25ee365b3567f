# One given fold, wholly in R, with the output of each stage.

# The nodes of all trees, end to end, in the terms of getTree().
node_table <- function(forest) {
  trees <- forest$forest
  used <- row(trees$bestvar) <= rep(trees$ndbigtree, each = nrow(trees$bestvar))
  left <- if (is.null(trees$treemap)) trees$leftDaughter else trees$treemap[, 1, ]
  list(
    sizes = trees$ndbigtree,
    nodes = cbind(left[used], trees$bestvar[used], trees$xbestsplit[used], trees$nodepred[used])
  )
}

forest_arm <- function(train, test, seed, trees, stages = list(), fits = list()) {
  set.seed(seed)
  forest <- fit_forest(train, trees)
  x <- features_of(test)
  made <- predict(forest, x) # first: a second predict() would settle ties with later draws
  list(
    values = as.numeric(made) - is.factor(made),
    probabilities = if (is.factor(made)) unclass(predict(forest, x, type = "prob")),
    counts = if (nlevels(made) == 2) four_counts(made, test$y),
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

# With more than two classes, one for each against all others.
fit_glms <- function(train) {
  if (nlevels(train$y) < 3) {
    return(list(fit_glm(train)))
  }
  lapply(levels(train$y), function(class) {
    train$y <- factor(train$y == class, c(FALSE, TRUE))
    fit_glm(train)
  })
}

glm_outputs <- function(d, models) {
  matrix(vapply(models, function(m) added_column(stacking(d, m), d), numeric(nrow(d))), nrow(d))
}

stack_arm <- function(train, test, seed, trees) {
  models <- fit_glms(train)
  stacked <- function(d) {
    if (length(models) == 1) stacking(d, models[[1]]) else cbind(d, stacking = glm_outputs(d, models))
  }
  stacked_train <- stacked(train)
  stacked_test <- stacked(test)
  first <- models[[1]]
  stages <- list(
    # In other contrasts, the same model has other columns.
    design = if (all(unlist(first$contrasts) == "contr.treatment")) {
      model.matrix(delete.response(terms(first)), test, first$contrasts, first$xlevels)
    },
    glm = glm_outputs(test, models),
    stacking = data.matrix(features_of(stacked_train))
  )
  stages <- Filter(Negate(is.null), stages)
  forest_arm(stacked_train, stacked_test, seed, trees, stages, lapply(models, linear_facts))
}

# The formula interface cannot find columns with odd names, and two names are taken.
with_plain_names <- function(d, target) {
  given <- names(d)
  plain <- grepl("^[A-Za-z][A-Za-z0-9._]*$", given, perl = TRUE) & given != "y" & !startsWith(given, "stacking")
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
