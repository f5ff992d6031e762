# Values on their way to Python. Each is written at once, since data.table changes vectors in place.

write_rds <- function(x, name) {
  part <- file.path(spool, paste0("part-", Sys.getpid()))
  saveRDS(x, part, version = 2, compress = FALSE)
  if (is.null(name)) name <- unname(tools::md5sum(part))
  file.rename(part, file.path(spool, name))
  name
}

last_forest <- NULL

# Gives the name of the file, which is the same for the same data.
store <- function(x) {
  if (!inherits(x, "rfsrc")) return(write_rds(data_only(x), NULL))
  if (!identical(x, last_forest$value)) {
    timeless <- x
    timeless$ctime.internal <- timeless$ctime.external <- NULL
    last_forest <<- list(value = x, id = write_rds(data_only(timeless), NULL))
  }
  last_forest$id
}

unsupported <- function(why) list(kind = "unsupported", why = why)

# Only the columns that a call uses are stored, each by itself; frames.R joins them.
frame_entry <- function(data, used, name) {
  used <- intersect(names(data), used)
  list(
    kind = "frame", name = name, header = names(data), rows = nrow(data), columns = used,
    ids = vapply(used, function(column) store(.subset2(data, column)), "", USE.NAMES = FALSE)
  )
}

# The calls that made the last tables, by the tables' files, so that summary(cm) can show where cm came from.
tables <- list()

value_entry <- function(x, name, is_option) {
  if (is.null(x)) return(list(kind = "null"))
  if (is.function(x)) return(function_entry(x, name))
  if (!is.atomic(x) && !is.list(x)) return(unsupported("an argument is R code, not data"))
  if (inherits(x, "conf_mat")) {
    made <- tables[[store(x)]]
    if (is.null(made)) {
      table <- list(data = value_entry(x$table, paste0(name, "_table"), FALSE))
      made <- list(kind = "call", head = function_entry(yardstick::conf_mat, ""), args = table, formals = "data")
    }
    return(c(made, name = name))
  }
  if (is_option && is.data.frame(x) && all(dim(x) == 1)) x <- x[[1]] # as from best["threshold"]
  short <- is.vector(x) && is.atomic(x) && (length(x) == 1 || (length(x) %in% 2:8 && is.null(names(x))))
  if (is_option && short && !anyNA(x) && !is.complex(x) && !is.raw(x)) {
    return(list(kind = "literal", value = unname(x)))
  }
  list(kind = "stored", name = name, id = store(x))
}

function_entry <- function(x, name) c(recipe_of(environment(x)), name = name)

# What is compared: of a metric, the direction of each of its members.
result_entry <- function(x) {
  if (inherits(x, "metric_set")) x <- vapply(attr(x, "metrics"), attr, "", "direction", USE.NAMES = FALSE)
  if (is.function(x)) x <- attr(x, "direction")
  if (inherits(x, "formula")) x <- gsub(" +", " ", deparse1(x))
  if (inherits(x, "rfsrc")) x$forest <- NULL
  store(x)
}
