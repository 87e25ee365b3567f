library(randomForest)
d <- na.omit(read.csv(commandArgs(trailingOnly = TRUE)[1]))
set.seed(123)
trains <- runif(nrow(d)) < 0.75
forest <- randomForest(y ~ ., d[trains, ], ntree = 100, mtry = 4, importance = TRUE)
predicted <- predict(forest, d[!trains, ])
importances <- importance(forest)
