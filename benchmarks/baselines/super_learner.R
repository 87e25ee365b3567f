# CV.SuperLearner as it ships, on all cores: Rscript super_learner.R TABLE

suppressPackageStartupMessages(library(SuperLearner))
d <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
options(mc.cores = parallel::detectCores())
set.seed(1, "L'Ecuyer-CMRG")
print(summary(CV.SuperLearner(
  as.integer(d$y) - 1, d[names(d) != "y"],
  V = 10, family = binomial(), SL.library = c("SL.glm", "SL.randomForest"), parallel = "multicore"
)))
