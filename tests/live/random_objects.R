# Rscript random_objects.R SEED COUNT: saves random objects here, each beside a JSON account of its contents.
arguments <- as.integer(commandArgs(TRUE))
set.seed(arguments[1])
pick <- function(...) { options <- list(...); options[[sample(length(options), 1)]] }
gaps <- function(x) { x[runif(length(x)) < pick(0, 0.2)] <- NA; x }

doubles <- function(n) pick(rnorm(n), round(runif(n, -1e3, 1e3), 2), signif(10^runif(n, -20, 20), sample(15, 1)),
                            round(runif(n, -99, 99)) * 10^sample(0:16, n, TRUE), sample(c(NaN, Inf, -Inf, 0, 1e5, 1e15, 1e-4), n, TRUE))
words <- function(n) {
  alphabet <- pick(letters, c("\t", "\n", " ", "\\", "?", "\"", "x", "\001"), c("a", "\u00e9", "\u00ff"), c("\u4e16", "b"))
  x <- vapply(sample(c(0:12, 300), n, TRUE), function(size) paste(sample(alphabet, size, TRUE), collapse = ""), "")
  latin <- iconv(x, "UTF-8", "latin1")
  swap <- !is.na(latin) & runif(n) < pick(0, 0.5)
  x[swap] <- latin[swap]
  x
}
spelled <- function(x) {
  old <- options(scipen = pick(0, 0, -3, 4, 100), OutDec = pick(".", ".", ","))
  on.exit(options(old))
  as.character(x)
}
vector_of <- function(n) switch(sample(15, 1),
  gaps(doubles(n)), gaps(sample(-1e9:1e9, n)), gaps(runif(n) < 0.5), gaps(words(n)), gaps(words(n)),
  as.raw(sample(0:255, n, TRUE)), complex(real = doubles(n), imaginary = doubles(n)),
  if (n) pick(n:1, -3:(n - 4), 3e9:(3e9 - n + 1)) else integer(), sort(rnorm(n)),
  spelled(gaps(doubles(n))), spelled(gaps(sample(c(1e5L, -7L, 123456789L), n, TRUE))),
  factor(gaps(sample(letters, n, TRUE)), sample(letters), ordered = pick(TRUE, FALSE)),
  .Date(gaps(round(runif(n, -7e5, 2.9e6)))), .POSIXct(gaps(round(runif(n, -1e9, 4e9)) + 0.25), pick("", "Asia/Tokyo")),
  as.POSIXlt(.POSIXct(gaps(round(runif(n, 0, 2e9))), pick("UTC", "America/New_York")))
)
code <- function() switch(sample(9, 1),
  get(sample(ls(asNamespace("stats")), 1), asNamespace("stats")), pick(sum, `if`, lm), y ~ x + log(z),
  list2env(list(x = object(1), self = environment())), quote(name), expression(1, a), new("externalptr"),
  getClass("numeric"), pick(globalenv(), baseenv(), emptyenv(), asNamespace("utils"), .BaseNamespaceEnv)
)
object <- function(depth) {
  n <- pick(0, 1, 3, 70, 400)
  switch(sample(if (depth > 0) 7 else 4, 1),
    vector_of(n), pick(NULL, setNames(doubles(n), words(n))),
    array(pick(doubles(12), words(12), 1:12), c(2, 3, 2), pick(NULL, list(words(2), NULL, words(2)))),
    structure(lapply(1:3, function(i) vector_of(n)), names = letters[1:3], row.names = seq_len(n), class = "data.frame"),
    { x <- code(); if (is.function(x) || !is.list(x)) x },
    lapply(seq_len(sample(0:5, 1)), function(i) object(depth - 1)),
    structure(lapply(1:3, function(i) object(depth - 1)), names = sample(letters, 3), class = "mine", extra = code())
  )
}

json <- function(x) paste0("[", paste(x, collapse = ","), "]")
quoted <- function(x) sprintf('"%s"', x)
texts <- function(x) json(vapply(x, function(s) if (is.na(s)) "null" else json(utf8ToInt(enc2utf8(s))), ""))
account <- function(x) {
  entry <- function(kind, ...) json(c(quoted(kind), ...))
  if (is.null(x)) return("null")
  if (inherits(x, c("Date", "POSIXt"))) {
    return(entry("time", json(quoted(sprintf("%a", as.numeric(x) * if (inherits(x, "Date")) 86400 else 1)))))
  }
  if (is.factor(x)) return(entry("factor", texts(as.character(x)), texts(levels(x)), tolower(is.ordered(x))))
  if (is.list(x)) return(entry("list", json(vapply(x, account, "")), texts(names(x)), texts(oldClass(x))))
  if (!is.atomic(x)) return(entry("code", quoted(typeof(x))))
  numbers <- if (is.complex(x)) rbind(Re(x), Im(x)) else if (!is.character(x)) x
  labels <- if (is.array(x)) unlist(dimnames(x)) else names(x)
  if (is.character(x)) entry("text", texts(x), json(dim(x)), texts(labels))
  else entry("numbers", json(quoted(sprintf("%a", as.numeric(numbers)))), json(dim(x)), texts(labels))
}

for (i in seq_len(arguments[2])) {
  x <- list(object(3), object(2), vector_of(pick(5, 5, 5, 8000)))
  # ascii = TRUE keeps 16 digits, so the account is of what R reads back.
  how <- list(ascii = pick(FALSE, FALSE, TRUE), version = pick(2, 3, 3))
  if (i %% 2) {
    file <- sprintf("%d.rds", i)
    do.call(saveRDS, c(list(x, file, compress = pick(FALSE, "gzip", "bzip2", "xz", "zstd")), how))
    x <- readRDS(file)
  } else {
    file <- sprintf("%d.RData", i)
    do.call(save, c(list(list = "x", file = file, compress = pick(FALSE, "gzip", "bzip2", "xz", "zstd")), how))
    load(file)
  }
  writeLines(account(x), paste0(file, ".json"))
}
