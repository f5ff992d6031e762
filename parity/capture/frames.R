# Rscript frames.R SPOOL. Each frame-N.plan there lists columns by file and by name, the name in hexadecimal.
setwd(commandArgs(TRUE))
text_of <- function(hex) {
  starts <- seq(1, by = 2, length.out = nchar(hex) / 2)
  `Encoding<-`(rawToChar(as.raw(strtoi(substring(hex, starts, starts + 1), 16))), "UTF-8")
}
for (plan in list.files(pattern = "[.]plan$")) {
  lines <- readLines(plan)
  columns <- lapply(sub(" .*", "", lines[-1]), readRDS)
  names(columns) <- vapply(sub(".* ", "", lines[-1]), text_of, "", USE.NAMES = FALSE)
  frame <- structure(columns, class = "data.frame", row.names = .set_row_names(as.integer(lines[1])))
  saveRDS(frame, sub("[.]plan$", "", plan), version = 2, compress = FALSE)
}
