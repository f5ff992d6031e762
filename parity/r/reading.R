# R's own reading of a file for `parity check`. Paths and names arrive as values, never as code.

is_forest <- function(x) is.list(x) && !is.data.frame(x) && "yvar" %in% names(x)

# A column of tables end to end, beside the other columns of their rows.
unnested <- function(outer, name) {
  inner <- do.call(rbind, lapply(outer[[name]], as.data.frame))
  rows <- rep(seq_len(nrow(outer)), vapply(outer[[name]], NROW, 0L))
  for (other in setdiff(names(outer), names(inner))) {
    if (is.atomic(outer[[other]]) && is.null(dim(outer[[other]]))) inner[[other]] <- outer[[other]][rows]
  }
  tuned <- if (inherits(outer, "tune_results")) intersect(c("id", "id2", ".config"), names(inner))
  structure(inner, keys = if (length(tuned)) tuned else groups_of(outer))
}

groups_of <- function(x) {
  if (inherits(x, "grouped_df")) utils::head(names(attr(x, "groups")), -1) else attr(x, "keys", exact = TRUE)
}

saved_object <- function(path, part) {
  file <- gzfile(path, "rb")
  is_workspace <- identical(readBin(file, "raw", 2), charToRaw("RD"))
  close(file)
  x <- if (is_workspace) mget(load(path, space <- new.env()), space) else readRDS(path)
  if (!length(part)) {
    return(if (is_workspace) Find(function(y) is.data.frame(y) || is_forest(y), x) else x)
  }
  for (name in if (part %in% names(x)) part else strsplit(part, "$", fixed = TRUE)[[1]]) {
    x <- if (is.data.frame(x)) unnested(x, name) else x[[name]]
  }
  x
}

forest_columns <- function(o) {
  own <- function(name) if (all(is.na(o[[paste0(name, ".oob")]]))) o[[name]] else o[[paste0(name, ".oob")]]
  predicted <- own("predicted")
  c(
    list(yvar = if (is.data.frame(o$yvar)) survival::Surv(o$yvar[[1]], o$yvar[[2]]) else o$yvar, class = own("class")),
    if (NCOL(predicted) > 1) as.data.frame(predicted) else list(predicted = as.vector(predicted))
  )
}

# Matrices and frames inside a frame, under the names that write.csv() gives their columns.
spread <- function(columns) {
  parts <- Map(function(name, x) {
    if (is.null(dim(x)) || inherits(x, "Surv")) return(stats::setNames(list(x), name))
    inner <- if (is.data.frame(x)) spread(x) else lapply(seq_len(ncol(x)), function(j) x[, j])
    suffixes <- if (is.data.frame(x)) names(inner) else if (is.null(colnames(x))) seq_along(inner) else colnames(x)
    stats::setNames(inner, if (length(inner) == 1) name else paste(name, suffixes, sep = "."))
  }, names(columns), as.list(columns))
  do.call(c, unname(parts))
}

# As the options name columns: exactly, or else in any letter case.
places <- function(wanted, names) {
  ifelse(wanted %in% names, match(wanted, names), match(tolower(wanted), tolower(names)))
}

plain <- function(x) {
  if (inherits(x, "class_pred")) {
    labels <- attr(x, "labels")
    return(factor(as.vector(unclass(x)), seq_along(labels), labels, ordered = isTRUE(attr(x, "ordered"))))
  }
  if (inherits(x, "quantile_pred")) {
    levels <- hardhat::extract_quantile_levels(x) # which also loads the method for as.matrix()
    return(list(values = unname(as.matrix(x)), levels = levels))
  }
  if (inherits(x, "integer64")) return(bit64::as.double.integer64(x))
  if (inherits(x, "POSIXlt")) as.POSIXct(x) else unname(x)
}

picked <- function(columns, wanted) {
  at <- places(wanted, names(columns))
  stats::setNames(lapply(columns[at[!is.na(at)]], plain), wanted[!is.na(at)])
}

list(
  saved = function(path, part, wanted) {
    x <- saved_object(path, part)
    list(picked(if (is_forest(x)) forest_columns(x) else spread(x), wanted), as.character(groups_of(x)))
  },

  # A row for each cell of a confusion table: its row's class, its column's, and its count.
  counts = function(path, part) {
    x <- saved_object(path, part)
    x <- as.matrix(if (inherits(x, "conf_mat")) x$table else x)
    x <- x[, seq_len(nrow(x))] # without randomForestSRC's class.error
    list(rownames(x)[row(x)], colnames(x)[col(x)], as.numeric(x))
  },

  # NULL unless the first line is a header that has the columns. Those in `labels` are left as text.
  text = function(path, wanted, labels, separators, decimal, gaps, encoding) {
    for (sep in separators) {
      x <- tryCatch(
        utils::read.csv(
          path, sep = sep, colClasses = "character", na.strings = gaps, fill = FALSE,
          check.names = FALSE, strip.white = TRUE, fileEncoding = encoding
        ),
        error = function(e) NULL
      )
      if (anyNA(places(wanted, names(x)))) next
      x <- picked(as.list(x[rowSums(!is.na(x)) > 0, , drop = FALSE]), wanted)
      marks <- if (length(decimal)) decimal else if (sep == ",") "." else if (sep == ";") c(",", ".") else c(".", ",")
      for (name in setdiff(wanted, labels)) {
        for (dec in marks) {
          if (is.character(x[[name]])) x[[name]] <- utils::type.convert(x[[name]], gaps, as.is = TRUE, dec = dec)
        }
      }
      return(x)
    }
  }
)
