# What the exact port is held against.

whole_forest <- function(train, test, seed, trees, mtry, nodesize) {
  set.seed(seed)
  forest <- randomForest(features_of(train), train$y, ntree = trees, mtry = mtry, nodesize = nodesize)
  x <- features_of(test)
  list(
    stream = .Random.seed[-1],
    trees = lapply(seq_len(trees), function(k) getTree(forest, k) + 0),
    oob_classes = as.integer(forest$predicted),
    importance = forest$importance[, 1],
    # First: a second predict() would settle its ties with later draws.
    labels = as.integer(predict(forest, x)),
    votes = unclass(predict(forest, x, type = "vote", norm.votes = FALSE))
  )
}

seeded_sample <- function(seed, n) {
  set.seed(seed)
  sample(n)
}

quick_order <- function(x) {
  sort.int(x, method = "quick", index.return = TRUE)$ix
}
