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

traced <- function(name, homes, on_entry, on_exit, at = numeric()) {
  for (home in homes) {
    suppressMessages(trace(name, on_entry, on_exit, at, print = FALSE, where = home))
  }
}

# The attached package holds copies of the namespace's functions.
stats_homes <- function() list(asNamespace("stats"), as.environment("package:stats"))

start_watching <- function() {
  noting <- function(facts) bquote(.(note_fit)(.(facts)))
  for (name in c("glm", "lm")) {
    traced(name, stats_homes(), NULL, noting(bquote(.(linear_facts)(returnValue()))))
  }
  forest <- bquote(.(watched_forest_facts)(returnValue(FALSE), nodesize, x))
  traced("randomForest.default", list(asNamespace("randomForest")), NULL, noting(forest))
}

watch_fits <- function(code) {
  watched$fits <- list()
  list(value = code, fits = watched$fits)
}
