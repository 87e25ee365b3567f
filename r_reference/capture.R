# Keep what each randomForest, glm and lm of a script was given and gave, without changing either.

captured <- new.env()

# `given` is worked out now, since the script goes on; `results` only if the fit is kept.
capture_fit <- function(name, call, given, results) {
  attempt <- function(part) {
    failed <- function(e) list(lacks = paste("capturing it:", conditionMessage(e)))
    tryCatch(suppressWarnings(part), error = failed)
  }
  captured$count <- captured$count + 1
  fit <- c(list(name = name, number = captured$count, line = script_line()), attempt(given))
  whole <- function() {
    c(fit, list(call = enc2utf8(deparse(call, 500, nlines = 4))), attempt(list(results = results())))
  }
  if (captured$count < captured$most) captured$fits[[captured$count]] <- whole() else captured$last <- whole
}

captured_fits <- function() {
  c(captured$fits, if (!is.null(captured$last)) list(captured$last()))
}

packed <- function(columns) {
  unname(Map(function(name, column) {
    class <- if (is.factor(column)) intersect(c("ordered", "factor"), class(column))[1] else typeof(column)
    if (is.character(column)) column <- factor(column)
    labels <- enc2utf8(paste(levels(column)))
    list(name = enc2utf8(name), class = class, values = as.numeric(unclass(column)), labels = labels)
  }, names(columns), columns))
}

random_state <- function() as.numeric(globalenv()$.Random.seed)

# randomForest overwrites its arguments, and works each out only when it needs it. So this is called
# twice: for the table as it enters, and for the rest where the weights, the last of them, come up.
within_forest <- function(frame) {
  tracingState(TRUE) # an argument may fit a model of its own
  if (is.null(frame$.given)) {
    frame$.given <- evalq(
      list(y = y, x = x, has_cutoff = !missing(cutoff), has_strata = !missing(strata)), frame
    )
    return()
  }
  rest <- evalq(list(weights = weights, replace = replace), frame)
  if (!length(random_state())) set.seed(NULL) # as the first draw would
  frame$.given <- c(frame$.given, rest, list(state = random_state()))
}

leave_forest <- function(frame, forest) {
  if (is.null(forest)) {
    return()
  }
  is_generic <- function(n) identical(sys.function(n), randomForest::randomForest)
  generic <- Position(is_generic, seq_len(sys.nframe()), right = TRUE)
  state <- random_state()
  call <- if (is.na(generic)) forest$call else sys.call(generic)
  capture_fit("randomForest", call, forest_given(frame), function() {
    c(if (!is.null(forest$forest)) node_table(forest), list(
      "out-of-bag" = as.numeric(forest$predicted) - is.factor(forest$predicted),
      "error curve" = if (is.null(forest$mse)) forest$err.rate[, 1] else forest$mse,
      importance = forest$importance, stream = state
    ))
  })
}

forest_given <- function(frame) {
  given <- frame$.given
  is_classes <- is.factor(given$y)
  lacks <- c(
    "a generator other than Mersenne-Twister" = RNGkind()[1] != "Mersenne-Twister",
    "a forest with no y" = is.null(given$y), xtest = is_classes && frame$testdat,
    nPerm = !is_classes && frame$importance && frame$nPerm > 1, corr.bias = !is_classes && frame$corr.bias
  )
  if (any(lacks)) {
    return(list(lacks = names(which(lacks))))
  }
  x <- as.data.frame(given$x)
  if (any(vapply(x, NCOL, 0) > 1)) stop("a column of x is a matrix")
  x <- lapply(x, function(column) if (is.character(column)) ordered(column) else column)
  more <- list(
    y = if (is.logical(given$y)) as.integer(given$y) else given$y, weights = given$weights,
    strata = if (given$has_strata && length(frame$sampsize) > 1) as.integer(frame$strata)
  )
  settings <- mget(c("ntree", "mtry", "nodesize", "replace", "sampsize", "importance"), frame)
  if (!is.null(frame$maxnodes)) settings$maxnodes <- (frame$maxnodes + 1) / 2 # from nodes to leaves
  if (is_classes && frame$ipi) settings$classwt <- frame$classwt
  if (is_classes && given$has_cutoff) settings$cutoff <- frame$cutoff
  list(
    columns = packed(x), more = packed(Filter(Negate(is.null), more)), state = given$state,
    settings = lapply(Filter(Negate(is.null), settings), as.numeric)
  )
}

# lm and glm leave their table to model.frame, so it is kept there: working out `data = ...` a
# second time could draw other rows.
enter_model_frame <- function(frame) {
  tracingState(TRUE)
  frame$.given <- eval(quote(if (!missing(data)) data), frame)
}

leave_linear <- function(name, frame, model) {
  if (!inherits(model, "lm")) {
    return()
  }
  capture_fit(name, model$call, linear_given(frame, captured$model_frame, model), function() {
    errors <- rep(NA_real_, length(model$coefficients))
    summed <- if (name == "lm") summary.lm(model) else summary.glm(model)
    errors[!is.na(model$coefficients)] <- coef(summed)[, 2]
    list(
      coefficients = model$coefficients, errors = errors, deviance = deviance(model),
      facts = linear_facts(model)
    )
  })
}

linear_given <- function(frame, inner, model) {
  is_usual <- function(name) {
    identical(model$contrasts[[name]], if (is.ordered(frame$mf[[name]])) "contr.poly" else "contr.treatment")
  }
  more <- Filter(Negate(is.null), inner$extras)
  rows <- seq_len(NROW(inner$variables[[1]]))
  kept <- if (is.null(inner$subset)) rows else rows[inner$subset]
  if (is.character(inner$subset)) kept <- match(inner$subset, inner$rownames)
  kept <- kept[!is.na(kept)]
  called <- setdiff(all.names(model$terms), all.vars(model$terms))
  is_own <- function(name) {
    home <- environment(get0(name, inner$env, mode = "function", ifnotfound = c))
    !is.null(home) && !isNamespace(home)
  }
  learns <- any(c("poly", "ns", "bs", "scale") %in% all.names(model$terms))
  lacks <- c(
    "a function of the script's own in the formula" = any(vapply(called, is_own, NA)),
    "a response of several columns" = inherits(model, "mlm"),
    contrasts = !all(vapply(names(model$contrasts), is_usual, NA)),
    start = !is.null(frame$start) || any(c("etastart", "mustart") %in% names(more)),
    method = inherits(model, "glm") && !identical(model$method, "glm.fit"),
    tol = "tol" %in% names(model$call), keep.order = is.unsorted(attr(model$terms, "order")),
    "a subset that repeats rows" = learns && anyDuplicated(kept) > 0,
    "an na.action that fills gaps" = sum(complete.cases(inner$variables)[kept]) < nrow(frame$mf)
  )
  if (any(lacks)) {
    return(list(lacks = names(which(lacks))))
  }
  taken <- formula_on_columns(formula(model$terms), inner$.given, inner$env, length(rows))
  if (learns && length(kept) < length(rows)) {
    # Centres and knots come from all rows, so the others stay, with a weight that is missing.
    more$weights <- ifelse(rows %in% kept, if (is.null(more$weights)) 1 else more$weights, NA)
    kept <- rows
  }
  list(
    columns = packed(lapply(taken$columns, `[`, kept)), more = packed(lapply(more, `[`, kept)),
    formula = enc2utf8(deparse1(taken$formula, control = c("keepInteger", "digits17"))),
    family = c(if (inherits(model, "glm")) model$family$family else "lm", family(model)$link),
    settings = lapply(model$control[c("maxit", "epsilon")], as.numeric)
  )
}

# The formula with each of its names, and each d$x or d[, 1], as a column or a constant.
formula_on_columns <- function(formula, data, scope, rows) {
  if (is.object(data) && !is.environment(data)) data <- as.data.frame(data)
  reads_text <- any(c("as.numeric", "as.integer", "ifelse") %in% all.names(formula))
  columns <- list()
  column <- function(name, value) {
    # As a factor, text keeps this R's order of levels.
    if (is.character(value) && !reads_text) value <- factor(value)
    columns[[name]] <<- if (is.factor(value)) value else as.vector(value)
    as.name(name)
  }
  rewritten <- function(part) {
    if (!is.language(part) || identical(part, quote(expr = ))) {
      return(part)
    }
    picks <- is.call(part) && deparse1(part[[1]]) %in% c("$", "[", "[[") &&
      all(setdiff(all.names(part), all.vars(part)) %in% c("$", "[", "[[", "c", ":", "-", "!"))
    if (is.call(part) && !picks) {
      return(as.call(c(part[[1]], lapply(as.list(part)[-1], rewritten))))
    }
    value <- tryCatch(eval(part, data, scope), error = function(e) NULL)
    name <- if (picks) gsub("`", "", deparse1(part)) else as.character(part)
    if (is.null(value) || !is.atomic(value)) {
      part
    } else if (NROW(value) != rows) {
      as.vector(value)
    } else if (NCOL(value) == 1) {
      column(name, value)
    } else {
      parts <- lapply(seq_len(ncol(value)), function(at) column(paste0(name, ".", at), value[, at]))
      as.call(c(quote(cbind), parts))
    }
  }
  attributes(formula) <- NULL
  list(formula = rewritten(formula), columns = columns)
}

start_capturing <- function(most) {
  list2env(list(most = most, count = 0, fits = list()), captured)
  forests <- asNamespace("randomForest")
  weighing <- Position(function(step) "weights" %in% all.names(step), body(forests$randomForest.default))
  traced(
    "randomForest.default", list(forests), bquote(.(within_forest)(environment())),
    bquote(.(leave_forest)(environment(), returnValue())),
    at = c(2, weighing)
  )
  keep <- function(frame) captured$model_frame <- frame
  traced(
    "model.frame.default", stats_homes(), bquote(.(enter_model_frame)(environment())),
    bquote(.(keep)(environment()))
  )
  for (name in c("glm", "lm")) {
    traced(name, stats_homes(), NULL, bquote(.(leave_linear)(.(name), environment(), returnValue())))
  }
}
