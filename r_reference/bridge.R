# What only the Python side needs. Users' text arrives here as data, never as code.

# A start-up file may have chosen another generator.
RNGkind("Mersenne-Twister", "Inversion", "Rejection")

.as_column <- function(values, class, labels) {
  values[is.na(values)] <- NA # and not NaN
  switch(class,
    numeric = values,
    integer = as.integer(values),
    logical = as.logical(values),
    character = labels[values],
    factor = structure(as.integer(values), levels = labels, class = "factor"),
    ordered = structure(as.integer(values), levels = labels, class = c("ordered", "factor")),
    Date = .Date(values),
    POSIXct = .POSIXct(values, labels),
    difftime = .difftime(values, "days")
  )
}

.as_frame <- function(columns, row_names) {
  structure(columns, class = "data.frame", row.names = as.integer(row_names))
}

.guarded <- function(name, arguments) {
  warnings <- character()
  tryCatch(
    withCallingHandlers(
      list(value = do.call(name, arguments, envir = .reference), warnings = warnings),
      warning = function(w) {
        warnings <<- union(warnings, enc2utf8(conditionMessage(w)))
        if (getOption("warn") < 2) invokeRestart("muffleWarning") # or else R makes it an error
      }
    ),
    error = function(e) {
      caller <- conditionCall(e)[[1]]
      place <- if (is.name(caller) && caller != "eval") paste0(" (in ", caller, ")")
      hint <- if (length(warnings) > 0) paste("; it had warned:", tail(warnings, 1))
      list(error = enc2utf8(paste0(conditionMessage(e), place, hint)))
    }
  )
}

.versions <- function() {
  list(R = as.character(getRversion()), randomForest = packageDescription("randomForest")$Version)
}

.reference <- environment()
.replaceable <- c(
  "cv", "cv.training", "cv.test", "stacking", "score", "fit_glm", "fit_forest", "fit_predict"
)

# A script has the global environment to itself, so it can neither clear our functions nor take
# one's name by accident. Returns the names of those that it replaces.
.source_script <- function(path) {
  lines <- sub("^\ufeff", "", readLines(path, encoding = "UTF-8", warn = FALSE))
  eval(parse(text = lines, keep.source = FALSE, encoding = "UTF-8"), globalenv())
  own <- names(Filter(is.function, mget(.replaceable, globalenv(), ifnotfound = list(NULL))))
  for (name in own) assign(name, .noting_calls(name), .reference)
  if ("fit_predict" %in% own) start_watching()
  as.list(own)
}

.called <- character()

.noting_calls <- function(name) {
  note <- function() .called <<- union(.called, name)
  as.function(c(alist(... = ), bquote({
    .(note)()
    .(as.name(name))(...)
  })), globalenv())
}

.functions_called <- function() {
  as.list(.called)
}

.start_replay <- function(d, target, seed) {
  # The original `cv` ignores its argument and reads this global.
  assign("data", with_plain_names(d, target), envir = globalenv())
  set.seed(seed)
}

.next_round <- function(k, stacked, trees) {
  run_round(globalenv()$data, k, stacked, trees)
}
