# What a fitted model shows of itself, and a way to see those that a script fits.

linear_facts <- function(model) {
  rank <- seq_len(model$rank)
  triangle <- qr.R(model$qr)[rank, rank, drop = FALSE]
  family <- family(model)
  fitted <- model$fitted.values
  list(
    kind = if (family$family == "binomial") family$link else family$family,
    columns = names(model$coefficients),
    aliased = unname(is.na(model$coefficients)),
    deviance = deviance(model),
    separated = isFALSE(model$converged) ||
      (family$family == "binomial" && any(pmin(fitted, 1 - fitted) < 10 * .Machine$double.eps)),
    condition = kappa(sweep(triangle, 2, sqrt(colSums(triangle^2)), "/"), exact = TRUE)
  )
}

forest_facts <- function(forest) {
  list(kind = "forest", trees = forest$ntree, mtry = forest$mtry)
}

# With what shows only inside randomForest, where `x` ends up with a row for each predictor.
watched_forest_facts <- function(forest, nodesize, x) {
  c(forest_facts(forest), list(
    nodesize = nodesize,
    predictors = rownames(forest$importance),
    value_counts = unname(apply(x, 1, function(values) length(unique(values))))
  ))
}

watched <- new.env()
most_fits_seen <- 20 # a search may fit thousands

# `facts` is evaluated only here, and nothing that it does may reach the script.
note_fit <- function(facts) {
  if (length(watched$fits) < most_fits_seen) {
    watched$fits <- c(watched$fits, tryCatch(list(facts), condition = function(...) NULL))
  }
}

start_watching <- function() {
  on_exit <- function(name, where, facts) {
    suppressMessages(trace(name, exit = bquote(.(note_fit)(.(facts))), print = FALSE, where = where))
  }
  # The attached package holds copies of the namespace's functions.
  for (where in list(asNamespace("stats"), as.environment("package:stats"))) {
    for (name in c("glm", "lm")) on_exit(name, where, bquote(.(linear_facts)(returnValue())))
  }
  forest <- bquote(.(watched_forest_facts)(returnValue(FALSE), nodesize, x))
  on_exit("randomForest.default", asNamespace("randomForest"), forest)
}

watch_fits <- function(code) {
  watched$fits <- list()
  list(value = code, fits = watched$fits)
}
