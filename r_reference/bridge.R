# What only the Python side needs. Users' text arrives here as data, never as code.

# A start-up file may have chosen another generator.
RNGkind("Mersenne-Twister", "Inversion", "Rejection")

.as_factor <- function(codes, levels, ordered) {
  structure(codes, levels = levels, class = c(if (ordered) "ordered", "factor"))
}

.as_frame <- function(columns, row_names) {
  structure(columns, class = "data.frame", row.names = as.integer(row_names))
}

.guarded <- function(name, arguments) {
  warnings <- character()
  tryCatch(
    withCallingHandlers(
      list(value = do.call(name, arguments, envir = globalenv()), warnings = warnings),
      warning = function(w) {
        warnings <<- union(warnings, enc2utf8(conditionMessage(w)))
        invokeRestart("muffleWarning")
      }
    ),
    error = function(e) list(error = enc2utf8(conditionMessage(e)))
  )
}

.versions <- function() {
  list(R = as.character(getRversion()), randomForest = packageDescription("randomForest")$Version)
}

# Source a user's script over the reference, and name the functions that it defines.
.source_script <- function(path) {
  before <- as.list(globalenv())
  lines <- readLines(path, encoding = "UTF-8", warn = FALSE)
  eval(parse(text = sub("^\ufeff", "", lines), keep.source = FALSE, encoding = "UTF-8"), globalenv())
  after <- Filter(is.function, as.list(globalenv()))
  as.list(sort(Filter(function(name) !identical(after[[name]], before[[name]]), names(after))))
}

.start_replay <- function(d, target, seed) {
  # The original `cv` ignores its argument and reads this global.
  assign("data", with_plain_names(d, target), envir = globalenv())
  set.seed(seed)
}

.next_round <- function(k, stacked, trees) {
  run_round(data, k, stacked, trees)
}
