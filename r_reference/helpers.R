# The five helper functions of the stacking experiment.

# Shuffle the rows of `d` and deal them into `k` parts, like cards.
# Incomplete rows go only after the dealing, so they still use up random numbers.
cv <- function(d, k) {
  shuffled <- sample(nrow(d))
  part <- (seq_along(shuffled) - 1) %% k + 1
  lapply(seq_len(k), function(i) na.omit(d[shuffled[part == i], , drop = FALSE]))
}

# All parts but the k-th, as one data frame.
cv.training <- function(d, k) {
  do.call(rbind, d[-k])
}

# The k-th part.
cv.test <- function(d, k) {
  d[[k]]
}

# `d` with the glm's probability of the second class as a new last column.
stacking <- function(d, m) {
  # BLAS may round equal rows differently, and the forest would then split between them.
  before <- options(matprod = "internal")
  on.exit(options(before))
  d$stacking <- unname(predict(m, newdata = d, type = "response"))
  d
}

# TP, FP, FN and TN of the predicted classes `p` against the real ones `r`.
# The second level is the positive class.
score <- function(p, r) {
  called <- p == levels(r)[2]
  real <- r == levels(r)[2]
  c(sum(called & real), sum(called & !real), sum(!called & real), sum(!called & !real))
}
