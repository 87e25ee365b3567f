# Write public tables from mlbench and kernlab, with the target as `y`: Rscript more_tables.R FOLDER

targets <- c(
  spam = "type", LetterRecognition = "lettr", Satellite = "classes", Vehicle = "Class",
  Vowel = "Class", Ionosphere = "Class", musk = "Class", BostonHousing = "medv"
)
data(list = names(targets), package = c("mlbench", "kernlab"))
for (name in names(targets)) {
  d <- get(name)
  names(d)[names(d) == targets[[name]]] <- "y"
  if (name == "Vowel") d$y <- paste0(d$y, as.integer(d$y)) # some labels differ only in case
  write.csv(d, file.path(commandArgs(TRUE), paste0(name, ".csv")), row.names = FALSE)
}
