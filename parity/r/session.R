# Fixed helpers of the live session. Cases arrive as call objects holding their data, never as text.

# Labels are UTF-8 and sort as in en_US, whatever the machine's locale.
for (locale in c("C.UTF-8", "en_US.UTF-8", "UTF-8")) {
  if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
}
if (!l10n_info()[["UTF-8"]] || !capabilities("ICU")) stop("parity needs an R with ICU and a UTF-8 locale")
icuSetCollate(locale = "en_US")

options(lifecycle_verbosity = "quiet", cli.num_colors = 1, rf.cores = 1, mc.cores = 1)

list(
  version = function(package) {
    loads <- suppressWarnings(suppressMessages(requireNamespace(package, quietly = TRUE)))
    if (loads) as.character(utils::packageVersion(package)) else character()
  },

  exports = function(package) getNamespaceExports(package),

  signature = function(package, name) {
    x <- getExportedValue(package, name)
    method <- get0(paste0(name, ".data.frame"), asNamespace(package), inherits = FALSE, ifnotfound = x)
    arguments <- if (is.function(method)) names(formals(method))
    list(as.character(arguments), as.character(attr(x, "direction")), as.numeric(attr(x, "range")))
  },

  # `boxed` is list(call), so that the call is not evaluated on its way in.
  ask = function(boxed, seed) {
    if (!is.null(seed)) set.seed(seed)
    warnings <- character()
    error <- character()
    value <- tryCatch(
      withCallingHandlers(
        eval(boxed[[1]], globalenv()),
        warning = function(w) {
          warnings <<- c(warnings, w$message[1], "")
          invokeRestart("muffleWarning")
        },
        message = function(m) invokeRestart("muffleMessage")
      ),
      error = function(e) {
        error <<- c(e$message[1], "")
        NULL
      }
    )
    list(value, as.character(warnings), as.character(error))
  },

  # The out-of-bag predictions of a forest on one of R's own data sets.
  forest = function(dataset, response, trees, seed) {
    data <- getExportedValue("datasets", dataset)
    y <- factor(data[[response]])
    data <- data.frame(y, data[names(data) != response])
    set.seed(seed)
    fit <- randomForestSRC::rfsrc(y ~ ., data, ntree = trees, seed = -seed)
    list(fit$yvar, fit$predicted.oob)
  }
)
