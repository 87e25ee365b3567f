# Seconds to fit a glm, and to read and predict with a saved glm and forest:
# Rscript models.R FOLDER FORMULA

arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
suppressMessages(library(randomForest))
d <- read.csv("table.csv", stringsAsFactors = TRUE)

seconds <- function(work) {
  min(replicate(3, {
    started <- Sys.time()
    work()
    as.numeric(Sys.time() - started, units = "secs")
  }))
}

formula <- as.formula(arguments[2])
saveRDS(glm(formula, binomial, d), "glm.rds")
saveRDS(randomForest(factor(y) ~ ., head(d, 5000), ntree = 100), "forest.rds")
cat(
  seconds(function() glm(formula, binomial, d)),
  seconds(function() predict(readRDS("glm.rds"), d, type = "response")),
  seconds(function() predict(readRDS("forest.rds"), d))
)
