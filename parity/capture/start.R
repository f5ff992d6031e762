# R runs this before the user's profile and script, as R_TESTS names it. It leaves nothing in the workspace.
local(envir = new.env(parent = baseenv()), {
  spool <- Sys.getenv("PARITY_SPOOL")
  code <- dirname(Sys.getenv("R_TESTS"))
  script <- Sys.getenv("PARITY_SCRIPT")
  limit <- as.numeric(Sys.getenv("PARITY_LIMIT"))
  # Another R that the script starts is not recorded.
  Sys.unsetenv(c("R_TESTS", "PARITY_SPOOL", "PARITY_SCRIPT", "PARITY_LIMIT"))
  for (file in c("../r/saving.R", "places.R", "spool.R", "arguments.R", "record.R", "watch.R")) {
    sys.source(file.path(code, file), environment(), keep.source = FALSE)
  }
  follow_script(script)
  follow_sourced_files()
  watch_packages(utils::read.delim(file.path(spool, "mirrored"), colClasses = "character"))
})
