# The arm of a script that defines fit_predict(train, test).

model_arm <- function(train, test, target, seed) {
  set.seed(seed)
  seeded <- globalenv()$.Random.seed
  watched <- watch_fits(fit_predict(train, test))
  stream <- globalenv()$.Random.seed
  given <- watched$value
  classes <- levels(test[[target]])
  main <- if (is.null(classes)) "values" else "labels"
  if (!is.list(given)) given <- setNames(list(given), main)
  output <- if (is.null(classes)) {
    list(values = given_values(given[[main]], test))
  } else {
    list(
      values = given_labels(given[[main]], test, classes),
      probabilities = given_probabilities(given[["probabilities"]], test, classes)
    )
  }
  others <- given[!names(given) %in% c(main, if (!is.null(classes)) "probabilities", "stages")]
  c(output, list(
    stages = given_stages(c(given[["stages"]], others)),
    fits = watched$fits,
    draws = !identical(seeded, stream),
    stream = sum(as.numeric(stream))
  ))
}

# One row for each test row. R's models leave incomplete rows out, and name those that they keep.
by_test_row <- function(given, test, what) {
  names <- if (is.null(dim(given))) names(given) else rownames(given)
  table <- as.matrix(given)
  is_named <- !is.null(names) && !anyDuplicated(names) && all(names %in% rownames(test))
  if (!is_named && nrow(table) == nrow(test)) {
    return(table)
  }
  if (!is_named && nrow(table) > 0) {
    stop(
      "fit_predict() must return ", what, " for each of the ", nrow(test), " test rows, with NA ",
      "where it has none. It returned ", nrow(table), ".",
      call. = FALSE
    )
  }
  table[match(rownames(test), names), , drop = FALSE]
}

given_values <- function(given, test) {
  if (is.null(given) || NCOL(given) != 1 || !(is.numeric(given) || all(is.na(given)))) {
    stop(
      "fit_predict() must return a number for each test row, alone or as `values` in a list. ",
      "If the target holds classes, add --task classification.",
      call. = FALSE
    )
  }
  as.numeric(by_test_row(given, test, "a number"))
}

# As places among the classes, from 0.
given_labels <- function(given, test, classes) {
  refuse <- function(found) {
    stop(
      "fit_predict() must return one of the labels ", toString(dQuote(classes, FALSE), 200),
      " for each test row, alone or as `labels` in a list. It returned ", found, ".",
      if (is.numeric(given)) " If the target is a number, add --task regression.",
      call. = FALSE
    )
  }
  if (is.null(given) || NCOL(given) != 1) refuse("no such vector")
  labels <- as.character(by_test_row(given, test, "a label"))
  places <- match(labels, classes)
  unknown <- labels[is.na(places) & !is.na(labels)]
  if (length(unknown) > 0) refuse(toString(head(unique(unknown), 3)))
  places - 1
}

# As a column for each class.
given_probabilities <- function(given, test, classes) {
  if (is.null(given)) {
    return(NULL)
  }
  table <- by_test_row(given, test, "`probabilities`")
  if (ncol(table) == 1 && length(classes) == 2) table <- unname(cbind(1 - table, table))
  if (!is.null(colnames(table)) && all(colnames(table) %in% classes)) {
    # A model knows only the classes of its training rows.
    table <- cbind(table, 0 * table[, 1])[, match(classes, colnames(table), ncol(table) + 1)]
    table <- matrix(table, nrow(test))
  }
  is_share <- !is.character(table) && all(abs(table - 0.5) <= 0.5 + 1e-9, na.rm = TRUE)
  if (ncol(table) != length(classes) || !is_share) {
    stop(
      "`probabilities` must lie from 0 to 1, in a matrix with a column for each of the ",
      length(classes), " levels. With two, the second level's alone will do.",
      call. = FALSE
    )
  }
  unclass(table) + 0
}

given_stages <- function(stages) {
  stages <- lapply(stages, function(stage) if (is.data.frame(stage)) data.matrix(stage) else stage)
  if (sum(nzchar(names(stages))) < length(stages) || !all(vapply(stages, is.numeric, NA))) {
    stop("Beside its predictions, fit_predict() may return only named stages of numbers.", call. = FALSE)
  }
  lapply(stages, function(stage) stage + 0) # as doubles, whose NA NumPy knows
}
