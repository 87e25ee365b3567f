library(randomForest)
d <- na.omit(read.csv(commandArgs(trailingOnly = TRUE)[1]))
set.seed(1)
d <- d[sample(nrow(d)), ]
x <- d[names(d) != "y"]
forest <- randomForest(x[1:150, ], factor(d$y[1:150]), classwt = c(1, 2), cutoff = c(0.6, 0.4), maxnodes = 12)
predicted <- predict(forest, x[-(1:150), ])
importances <- importance(forest)
