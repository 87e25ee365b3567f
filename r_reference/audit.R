# Run a script as Rscript would, and return the fits that it made.

running <- new.env()

# The innermost line of the script that is being run.
script_line <- function() {
  places <- lapply(sys.calls(), attr, "srcref")
  own <- Filter(function(place) identical(attr(place, "srcfile"), running$file), places)
  if (length(own)) own[[length(own)]][[1]] else running$line
}

replace_in_base <- function(name, value) {
  unlockBinding(name, baseenv())
  assign(name, value, baseenv())
}

act_as_rscript <- function(path, arguments) {
  # Neither what we attached, nor what the script defines, may reach the other.
  detach("stack-parity")
  detach("package:randomForest")
  parent.env(.reference) <- asNamespace("stats")
  rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
  start <- c(file.path(R.home(), "bin", "exec", "R"), "--no-echo", "--no-restore")
  words <- c(start, paste0("--file=", gsub(" ", "~+~", path)), if (length(arguments)) c("--args", arguments))
  replace_in_base("commandArgs", function(trailingOnly = FALSE) if (trailingOnly) arguments else words)
  for (name in c("quit", "q")) {
    replace_in_base(name, function(save, status = 0, runLast) {
      invokeRestart("end_script", if (status != 0) paste("it quit with status", status))
    })
  }
  # `if (sys.nframe() == 0)` is how a script asks whether it is the main one.
  depth <- function() max(0L, sys.parent() - running$depth)
  attach(list(sys.nframe = depth), name = "Rscript", warn.conflicts = FALSE)
}

run_lines <- function(path) {
  lines <- sub("^\ufeff", "", readLines(path, encoding = "UTF-8", warn = FALSE))
  running$file <- srcfilecopy(path, lines)
  code <- parse(text = lines, srcfile = running$file, keep.source = TRUE, encoding = "UTF-8")
  running$depth <- sys.nframe() + 3 # withVisible, and two for eval
  for (at in seq_along(code)) {
    running$line <- attr(code, "srcref")[[at]][[1]]
    outcome <- withVisible(eval(code[[at]], globalenv()))
    if (outcome$visible) eval(quote(base::print(value)), outcome, globalenv())
  }
}

run_audit <- function(path, arguments, most) {
  start_capturing(most)
  act_as_rscript(path, arguments)
  running$line <- 0
  end_script <- function(message) {
    if (length(message)) list(message = enc2utf8(message), line = running$failed_line)
  }
  failure <- withRestarts(
    withCallingHandlers(
      {
        run_lines(path)
        NULL
      },
      error = function(e) {
        running$failed_line <- script_line()
        invokeRestart("end_script", conditionMessage(e))
      }
    ),
    end_script = end_script
  )
  grDevices::graphics.off()
  closeAllConnections()
  list(fits = captured_fits(), count = captured$count, failure = failure)
}
