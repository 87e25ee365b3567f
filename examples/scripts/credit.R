library(randomForest)
file <- commandArgs(trailingOnly = TRUE)[1]
d <- na.omit(read.csv(file, na.strings = c("", "NA"), stringsAsFactors = TRUE))
set.seed(7)
part <- sample(2, nrow(d), replace = TRUE, prob = c(0.7, 0.3))
forest <- randomForest(y ~ ., d[part == 1, ], ntree = 100, sampsize = c(400, 400), importance = TRUE)
predicted <- predict(forest, d[part == 2, ])
importances <- importance(forest)
