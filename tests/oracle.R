# What the exact port is held against.

# Text is sorted as on a desktop, whatever the locale of the machine that runs the tests.
icuSetCollate(locale = "en_US")

tree_of <- function(k, forest) {
  is_stump <- forest$forest$ndbigtree[k] == 1 # on which getTree() stops
  if (is_stump) cbind(0, 0, 0, 0, -1, forest$forest$nodepred[1, k]) else getTree(forest, k) + 0
}

whole_forest <- function(train, test, seed, settings) {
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

# A fit as summary() knows it, and how far that moves when the rows are reversed.
glm_facts <- function(train, test, formula, family, link, weighted) {
  library(splines)
  facts <- function(d) {
    given <- if (weighted) d$w
    model <- if (family == "lm") {
      lm(as.formula(formula, environment()), d, weights = given)
    } else {
      glm(as.formula(formula, environment()), get(family)(link), d, weights = given)
    }
    summed <- summary(model)
    table <- coef(summed)[match(names(coef(model)), rownames(coef(summed))), , drop = FALSE]
    list(
      names = names(coef(model)), matrix = model.matrix(model), table = table,
      predicted = tryCatch(predict(model, test, type = "response"), error = function(e) NULL),
      dropped = length(model$na.action), iterations = if (family == "lm") NULL else model$iter,
      totals = c(deviance(model), AIC(model), df.residual(model), summed$dispersion, model$null.deviance)
    )
  }
  tried <- function(d) tryCatch(suppressWarnings(facts(d)), error = function(e) list(error = conditionMessage(e)))
  list(fit = tried(train), reversed = tried(train[rev(seq_len(nrow(train))), ]))
}

# Each glm and lm that a help page's examples fit, with its formula, table and summary.
fits_on_help_page <- function(topic, folder) {
  fits <- list()
  keeping <- function(original) {
    function(...) {
      call <- match.call(original, sys.call())
      call[[1]] <- original
      model <- eval(call, parent.frame())
      table <- get_all_vars(formula(model), eval(call$data, parent.frame()))
      path <- file.path(folder, paste0(length(fits), ".rds"))
      saveRDS(do.call(data.frame, table), path)
      fits[[length(fits) + 1]] <<- list(
        formula = paste(deparse(formula(model)), collapse = ""), path = path,
        family = if (inherits(model, "glm")) family(model)$family else "lm", link = family(model)$link,
        names = rownames(coef(summary(model))), table = coef(summary(model)), aic = AIC(model)
      )
      model
    }
  }
  scope <- list2env(list(glm = keeping(stats::glm), lm = keeping(stats::lm)), parent = globalenv())
  pdf(NULL)
  on.exit(dev.off())
  code <- example(topic, character.only = TRUE, give.lines = TRUE)
  for (line in parse(text = code)) suppressWarnings(try(capture.output(eval(line, scope)), TRUE))
  fits
}

# Save the model that `code` makes of `d`, and predict `new` with it.
save_and_predict <- function(code, d, new, path) {
  scope <- list2env(list(d = d, path = path), parent = globalenv())
  library(splines)
  model <- tryCatch(eval(str2lang(code), scope), error = function(e) NULL)
  rm("d", envir = scope)
  saveRDS(model, path)
  tryCatch(
    if (identical(model$type, "classification")) {
      votes <- predict(model, new, "vote", norm.votes = FALSE)
      list(votes = unclass(votes) + 0, cutoff = model$forest$cutoff, classes = model$classes)
    } else {
      size <- if (inherits(model, "lm")) sum(abs(coef(model)) * apply(abs(model.matrix(model)), 2, max), na.rm = TRUE)
      list(values = predict(model, new, type = "response"), size = size * max(1, fitted(model)))
    },
    error = function(e) list(failed = TRUE)
  )
}
