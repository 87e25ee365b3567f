# The R model to be ported: a plain logistic regression.

fit_predict <- function(train, test) {
  model <- glm(y ~ ., family = binomial, data = train)
  p <- predict(model, test, type = "response")
  list(labels = levels(train$y)[1 + (p > 0.5)], probabilities = p)
}
