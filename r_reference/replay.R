# The original protocol without Python, for a CSV or TSV file whose target is `y`:
#
#   Rscript replay.R DATA [SEED] [--no-stacking]

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
here <- gsub("~+~", " ", here, fixed = TRUE) # how Rscript passes a space on
source(file.path(here, "helpers.R"))
source(file.path(here, "experiment.R"))

arguments <- commandArgs(trailingOnly = TRUE)
stacked <- !"--no-stacking" %in% arguments
arguments <- setdiff(arguments, "--no-stacking")
if (length(arguments) == 0) stop("usage: Rscript replay.R DATA [SEED] [--no-stacking]")

separator <- if (grepl("\t", readLines(arguments[1], n = 1))) "\t" else ","
data <- read.csv(arguments[1], sep = separator, na.strings = c("", "NA"), stringsAsFactors = TRUE)
data$y <- factor(data$y)

set.seed(if (length(arguments) > 1) as.integer(arguments[2]) else 1)
counts <- suppressWarnings(run_rounds(data, stacked = stacked))
print(counts)
print(colSums(counts))
