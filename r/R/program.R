# Finds and runs the program. internal/bridge, in the Go source, describes what passes between them.

protocol <- 1L

#' Find the stickbreak program
#'
#' The package calls one program for all its work. It uses the first of these that exists:
#' the one that the environment variable `STICKBREAK_BIN` names; the one that was built when the
#' package was installed, as it is wherever Go is present; and the one on the `PATH`.
#'
#' If there is none, either install Go from <https://go.dev/dl/> and install this package again,
#' or unpack the archive for your system from the same release of stickbreak, and put a line such as
#' `STICKBREAK_BIN=/path/to/stickbreak` in your `.Renviron`.
#'
#' @param required Whether it is an error if there is no program.
#' @return The program's path, or `NULL`.
#' @examples
#' stickbreak_program(required = FALSE)
#' @export
stickbreak_program <- function(required = TRUE) {
  named <- Sys.getenv("STICKBREAK_BIN")
  file <- if (.Platform$OS.type == "windows") "stickbreak.exe" else "stickbreak"
  folders <- strsplit(Sys.getenv("PATH"), .Platform$path.sep, fixed = TRUE)[[1]]
  on_path <- function(name) file.path(folders[nzchar(folders)], name)
  places <- if (nzchar(named)) {
    c(path.expand(named), on_path(named))
  } else {
    c(system.file("bin", file, package = "stickbreak"), on_path(file))
  }
  found <- places[file.access(places, 1) == 0 & !dir.exists(places)]
  if (length(found) > 0) {
    return(normalizePath(found[[1]]))
  }
  if (required && nzchar(named)) {
    fail("program", "STICKBREAK_BIN is \"", named, "\", which is not a program that can be run: ",
      "correct or unset it")
  }
  if (required) {
    fail("program", "the stickbreak program was not found. Install Go (https://go.dev/dl/) and then this ",
      "package again, or download the program of the same release and set STICKBREAK_BIN to its path")
  }
  NULL
}

# Runs the program on the request in a folder, and returns its last event of each kind. An
# interrupt asks a resumable run to stop and save. Any other run, it kills.
run_program <- function(folder, resumable) {
  program <- stickbreak_program()
  log <- file.path(folder, "log")
  process <- processx::process$new(program, c("call", folder),
    stdin = "|", stdout = "|", stderr = log, encoding = "UTF-8"
  )
  show <- display()
  on.exit({
    process$kill()
    show(list(kind = "done"))
  })
  events <- list()
  held <- NULL
  hold <- function(interrupt) {
    if (resumable && is.null(held)) {
      held <<- interrupt
      try(process$write_input("\n"), silent = TRUE) # it may have just ended
      invokeRestart("resume")
    }
  }
  withCallingHandlers(interrupt = hold, {
    while (process$is_incomplete_output()) {
      process$poll_io(-1)
      lines <- process$read_output_lines()
      for (event in lapply(lines[startsWith(lines, "{\"kind\":")], jsonlite::fromJSON)) {
        events[[event$kind]] <- event
        # While one of the caller's handlers takes a message, R would pass an interrupt over ours.
        suspendInterrupts(show(event))
      }
    }
    process$wait()
  })
  if (is.null(events$done)) {
    if (!is.null(held)) interrupt_again(held)
    fail_as_told(events, program, process$get_exit_status(), log)
  }
  events
}

# Returns a function that shows each event, and redraws the line of progress.
display <- function() {
  drawn <- 0
  function(event) {
    line <- if (event$kind == "progress") event$text else ""
    if (nzchar(line) || drawn > 0) {
      message("\r", formatC(line, width = -drawn), if (!nzchar(line)) "\r", appendLF = FALSE)
      drawn <<- nchar(line)
    }
    switch(event$kind,
      note = message(event$text),
      warning = warn(event$text),
      unconverged = warn(event$text, "stickbreak_convergence_warning")
    )
  }
}

fail_as_told <- function(events, program, status, log) {
  if (!is.null(events$invalid)) fail("input", events$invalid$text)
  if (!is.null(events$failed)) fail("program", events$failed$text)
  if (!is.null(events$mismatched) || is.null(events$started)) {
    said <- processx::run(program, "--version", error_on_status = FALSE)$stdout
    fail(
      c("version", "program"),
      program, " is the wrong version for this package: it calls itself \"", sub("\n.*", "", said), "\". ",
      "Use the program of the package's own release: see ?stickbreak_program"
    )
  }
  fail("program", program, " ended early, with status ", status, ". ", paste(readLines(log), collapse = "\n"))
}
