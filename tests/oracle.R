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

english_order <- function(texts) {
  icuSetCollate(locale = "en_US")
  on.exit(icuSetCollate(locale = "none"))
  sort(texts)
}

write_every_way <- function(d, folder) {
  path <- function(name) file.path(folder, name)
  saveRDS(d, path("t.rds"))
  saveRDS(d, path("xz.rds"), compress = "xz")
  saveRDS(d, path("old.rds"), version = 2, compress = FALSE)
  save(d, path, file = path("t.RData"))
  save(d, file = path("bzip2.rda"), compress = "bzip2")
  write.csv(d, path("t.csv"))
  write.csv2(d, path("t2.csv"), row.names = FALSE)
  write.table(d, path("t.txt"))
  write.table(d, path("t.tsv"), sep = "\t", row.names = FALSE)
}
