# What the exact port is held against.

tree_of <- function(k, forest) {
  is_stump <- forest$forest$ndbigtree[k] == 1 # on which getTree() stops
  if (is_stump) cbind(0, 0, 0, 0, -1, forest$forest$nodepred[1, k]) else getTree(forest, k) + 0
}

whole_forest <- function(train, test, seed, settings) {
  icuSetCollate(locale = "en_US")
  on.exit(icuSetCollate(locale = "none"))
  set.seed(seed)
  forest <- suppressWarnings(do.call(randomForest, c(list(features_of(train), train$y), settings)))
  x <- features_of(test)
  numbers <- function(part) if (!is.null(part)) unclass(part) + 0
  list(
    stream = .Random.seed + 0,
    trees = lapply(seq_len(forest$ntree), tree_of, forest),
    # In this order, since each predict() draws on.
    first = as.numeric(predict(forest, x)),
    votes = if (is.factor(train$y)) unclass(predict(forest, x, type = "vote", norm.votes = FALSE)),
    third = as.numeric(predict(forest, x)),
    oob = numbers(forest$predicted),
    oob_times = numbers(forest$oob.times),
    curve = if (is.factor(train$y)) forest$err.rate else cbind(forest$mse, forest$rsq),
    confusion = forest$confusion,
    raw = importance(forest, scale = FALSE),
    scaled = importance(forest),
    columns = colnames(importance(forest))
  )
}

forest_with <- function(train, test, seed, names, values) {
  whole_forest(train, test, seed, setNames(values, names))
}

run_code <- function(code) {
  on.exit(RNGkind(sample.kind = "Rejection"))
  list(value = suppressWarnings(eval(parse(text = code))) + 0, state = .Random.seed + 0)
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
