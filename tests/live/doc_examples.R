# Run each file given, in one session, and write what it prints to FILE.out.
# Messages and warnings are left out; an error is printed as one, and the file goes on.
local({
  options(width = 100, cli.num_colors = 1, cli.unicode = FALSE)
  pdf(NULL)
  for (file in commandArgs(trailingOnly = TRUE)) {
    sink(paste0(file, ".out"))
    for (expression in parse(file, encoding = "UTF-8")) {
      tryCatch(
        suppressWarnings(suppressMessages({
          result <- withVisible(eval(expression, globalenv()))
          if (result$visible) print(result$value)
        })),
        error = function(error) cat("Error:", conditionMessage(error), "\n")
      )
    }
    sink()
  }
})
