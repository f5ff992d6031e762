# Rscript help_pages.R PACKAGE FOLDER [PAGE...]: runs the examples of the installed package's help pages.
# Without pages named, it runs all of yardstick's, and those of randomForestSRC that call a function of ours.
local({
  given <- commandArgs(TRUE)
  suppressMessages(library(given[1], character.only = TRUE))
  pdf(NULL)
  options(rf.cores = 1, mc.cores = 1)
  if (given[1] == "randomForestSRC") { # with the pages' own thousands of trees, this would take an hour
    for (name in c("rfsrc", "rfsrc.fast", "rfsrc.anonymous", "imbalanced", "quantreg")) local({
      grow <- get(name)
      assign(name, function(..., ntree = 30) grow(..., ntree = min(ntree, 30)), globalenv())
    })
  }
  pages <- tools::Rd_db(given[1])
  names(pages) <- sub("[.]Rd$", "", basename(names(pages)))
  for (name in if (length(given) > 2) given[-(1:2)] else names(pages)) {
    file <- file.path(given[2], paste0(name, ".R"))
    tools::Rd2ex(pages[[name]], file, commentDontrun = FALSE, commentDonttest = FALSE)
    if (!file.exists(file)) next
    if (given[1] != "yardstick" && !any(grepl("get[.][a-z.]+[(]|predict[(]", readLines(file)))) next
    set.seed(1)
    tryCatch(
      utils::capture.output(source(file, new.env(parent = globalenv()))),
      error = function(e) cat("The page", name, "stopped:", conditionMessage(e), "\n")
    )
  }
})
