# Seconds that R spends on the fits of `compare`, with all cores busy, divided by the cores:
# Rscript fitting_time.R TABLE TREES FOLDS R_REFERENCE_FOLDER

arguments <- commandArgs(trailingOnly = TRUE)
for (file in c("helpers.R", "experiment.R")) source(file.path(arguments[4], file))
d <- read.csv(arguments[1], stringsAsFactors = TRUE)
trees <- as.integer(arguments[2])
parts <- cv(d, as.integer(arguments[3]))
cores <- parallel::detectCores()

seconds <- parallel::mclapply(seq_along(parts), mc.cores = cores, function(k) {
  train <- cv.training(parts, k)
  test <- cv.test(parts, k)
  system.time(gcFirst = FALSE, {
    predict(fit_forest(train, trees), features_of(test))
    model <- fit_glm(train)
    predict(fit_forest(stacking(train, model), trees), features_of(stacking(test, model)))
  })[["elapsed"]]
})
cat(sum(unlist(seconds)) / cores)
