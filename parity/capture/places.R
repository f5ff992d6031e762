# The file and line of a call. Rscript keeps no source references, and to switch them on would change what a
# script prints. So the calls on the stack are looked up among those of the files that have run.

files <- list()

key_of <- function(code) {
  substr(paste(deparse(code, 500L, control = NULL, nlines = 30L), collapse = ""), 1, 2000)
}

# `running()` gives the number of the file's top-level expression that is under way, or 0.
follow <- function(path, running) {
  path <- normalizePath(path, "/")
  lines <- readLines(path, warn = FALSE)
  if (!identical(files[[path]]$lines, lines)) files[[path]] <<- list2env(list(path = path, lines = lines))
  assign("running", running, files[[path]])
  files[[path]]
}

follow_script <- function(path) {
  done <- 0
  file <- follow(path, function() done + 1)
  addTaskCallback(function(expr, ...) {
    # R does not report an expression that failed, and with options(error = ) it goes on.
    later <- which(indexed(file)$tops == key_of(expr))
    done <<- c(later[later > done], done + 1)[1]
    TRUE
  }, name = "parity")
}

follow_sourced_files <- function() {
  entered <- function(frame) {
    if (eval(quote(missing(file)), frame)) return()
    path <- frame$file
    if (!is.character(path) || length(path) != 1 || !utils::file_test("-f", path)) return()
    follow(path, function() if (any(vapply(sys.frames(), identical, NA, frame))) c(frame$i, 0)[1] else 0)
  }
  for (name in c("source", "sys.source")) {
    reader <- get(name, baseenv())
    body(reader) <- call("{", as.call(list(entered, quote(environment()))), body(reader))
    rebind(name, reader, baseenv())
  }
}

indexed <- function(file) {
  if (is.null(file$index)) file$index <- as.list(try_quietly(index_of(file$lines)))
  file$index
}

# A row for each call in some lines. The text of a call in a pipe starts where the pipe does.
index_of <- function(lines) {
  old <- options(keep.parse.data = TRUE)
  on.exit(options(old))
  # Unless text is marked as UTF-8, the parser counts its columns in bytes.
  if (l10n_info()[["UTF-8"]]) lines <- iconv(lines, "UTF-8", "UTF-8", sub = "?")
  source <- srcfilecopy("", lines)
  tryCatch(parse(text = lines, srcfile = source), error = identity) # R runs what precedes a syntax error
  d <- utils::getParseData(source, includeText = TRUE)
  if (!NROW(d)) return(list())
  up <- match(d$parent, d$id)
  code_of <- function(row) tryCatch(str2lang(paste0("(", d$text[row], "\n)"))[[2]], error = function(e) NULL)
  keys_of <- function(code) vapply(code, key_of, "")
  tops <- which(d$parent == 0 & !d$terminal)
  functions <- up[d$token %in% c("FUNCTION", "'\\\\'")]
  magrittr <- up[d$token == "SPECIAL" & d$text %in% c("%>%", "%<>%", "%T>%")]
  rows <- up[d$token == "'('"]
  rows <- c(rows[!is.na(rows) & !d$terminal[match(rows, up)]], magrittr)
  is_last <- !duplicated(up, fromLast = TRUE)
  piped <- is_last[rows] & up[rows] %in% c(magrittr, up[d$token == "PIPE"])
  whole <- ifelse(piped, up[rows], rows)
  code <- lapply(whole, code_of)
  called <- code
  dotted <- piped & whole %in% magrittr
  called[dotted] <- lapply(code[dotted], function(pipe) with_first(pipe[[3]], quote(.)))
  top <- rows
  within <- rep(NA, length(rows))
  while (any(deeper <- !is.na(up[top]))) {
    top[deeper] <- up[top[deeper]]
    within <- ifelse(is.na(within) & top %in% functions, top, within)
  }
  bodies <- keys_of(lapply(functions, function(row) code_of(row)[[3]]))
  list(
    tops = keys_of(lapply(tops, code_of)), key = keys_of(called), code = code, text = d$text[whole],
    line = d$line1[rows], top = match(top, tops), body = bodies[match(within, functions)]
  )
}

# The call that magrittr makes of its right side.
with_first <- function(call, first) {
  parts <- as.list(call)
  if (any(vapply(parts, identical, NA, quote(.)))) call else as.call(append(parts, list(first), 1))
}

# The innermost call, from frame `depth` outwards, that the user wrote. Twins in one block give several lines.
place_of <- function(depth) {
  for (call in rev(sys.calls()[seq_len(depth)])) {
    key <- key_of(call)
    found <- lapply(files, function(file) which(indexed(file)$key == key))
    if (!sum(lengths(found))) next
    if (sum(lengths(found)) > 1) found <- under_way(found, depth)
    file <- files[[max(which(lengths(found) > 0))]]
    at <- found[[file$path]]
    return(list(
      file = file$path, lines = unique(file$index$line[at]), text = file$index$text[at[1]],
      code = file$index$code[[at[1]]]
    ))
  }
  list(file = names(files)[1], lines = integer(), text = key_of(sys.call(depth)[[1]]))
}

under_way <- function(found, depth) {
  narrowed <- function(test) Map(function(at, file) at[which(test(file)[at])], found, files)
  for (frame in rev(seq_len(depth))) {
    if (isNamespace(topenv(sys.frame(frame)))) next
    body <- key_of(body(sys.function(frame)))
    inside <- narrowed(function(file) file$index$body == body)
    if (sum(lengths(inside))) {
      found <- inside
      break
    }
  }
  running <- narrowed(function(file) file$index$top == file$running())
  if (sum(lengths(running))) running else found
}

# What a person would call the value of some code, or "". `dot` is the left side of the pipe that it is in.
name_of <- function(code, dot = NULL) {
  if (identical(code, quote(.))) return(name_of(dot))
  if (is.symbol(code)) return(sub("^(X|FUN|\\.f|\\.x|\\.\\.[0-9]+)$", "", as.character(code)))
  if (!is.call(code) || length(code) < 2) return("")
  verb <- sub(".*::", "", key_of(code[[1]]))
  if (verb == "%>%") return(name_of(with_first(code[[3]], code[[2]]), code[[2]]))
  stem <- name_of(code[[2]], dot)
  if (!nzchar(stem) || verb %in% c("group_by", "ungroup", "(")) return(stem)
  named <- verb == "$" || (verb == "[[" && is.character(code[[3]]))
  part <- if (named) as.character(code[[3]]) else if (verb %in% c("[", "[[")) "part" else verb
  if (named || grepl("^[[:alpha:]]", part)) paste(stem, part, sep = "_") else ""
}
