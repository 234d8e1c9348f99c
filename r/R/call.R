# Turns arguments into a request for the program, in a temporary folder.

# Returns a call whose folder is removed when the function that asked for it ends.
new_call <- function(frame = parent.frame()) {
  call <- new.env()
  call$folder <- tempfile("stickbreak-", tempdir(check = TRUE))
  call$result <- file.path(call$folder, "result")
  call$names <- list()
  do.call(on.exit, list(bquote(unlink(.(call$folder), recursive = TRUE)), add = TRUE), envir = frame)
  dir.create(call$folder)
  call
}

# Returns the path for a temporary file, which messages call `name`.
call_path <- function(call, file, name) {
  path <- file.path(call$folder, file)
  call$names[[label(path)]] <- label(name)
  path
}

# Returns a path that the program cannot take for its stdin or stdout, as it would take "-".
local_path <- function(path, name) {
  if (!is.character(path) || length(path) != 1 || is.na(path) || !nzchar(path)) {
    fail("input", "`", name, "` must be the path of one file")
  }
  if (path == "-") "./-" else path.expand(path)
}

# Returns the caller's data as a data frame, or as the path of a file.
as_table <- function(data, name) {
  if (is.character(data) && length(data) == 1) local_path(data, name) else as.data.frame(data)
}

send_fit <- function(call, fit, name = "the fit", file = "fit") {
  if (!inherits(fit, "stickbreak")) fail("input", "`fit` must be what stickbreak() or read_fit() returns")
  path <- call_path(call, paste0(file, ".sbfit"), name)
  writeBin(fit$saved, path)
  path
}

# Writes some columns of the argument `name` for the program to read, unless it is a file.
send_table <- function(call, name, table, columns, labels) {
  if (is.character(table)) {
    return(table)
  }
  sent <- as.list(table)
  names(sent) <- label(names(sent))
  # Given them all, the program resolves first:last, or suggests the name that was meant.
  wanted <- !all(columns %in% names(sent)) | names(sent) %in% c(columns, labels)
  path <- call_path(call, name, name)
  write_frame(path, sent[wanted & lengths(sent) == nrow(table)], nrow(table), labels)
  path
}

# Runs a command, and returns its last event of each kind. An option that is NULL or FALSE is left out.
run_call <- function(call, command, arguments, options) {
  options <- Filter(function(value) !is.null(value) && !isFALSE(value), options)
  options <- Map(function(name, value) I(option_texts(call, name, value)), names(options), options)
  request <- list(
    protocol = protocol, language = "r", live = interactive(), command = command,
    arguments = I(label(arguments)), options = options, names = call$names
  )
  writeLines(to_json(request[lengths(request) > 0]), file.path(call$folder, "request.json"), useBytes = TRUE)
  run_program(call$folder, resumable = command %in% c("fit", "resume"))
}

option_texts <- function(call, name, value) {
  if (name %in% c("prior", "truth")) {
    if (is.character(value)) {
      return(label(path.expand(value)))
    }
    path <- call_path(call, paste0(name, ".json"), name)
    writeLines(to_exact_json(as.list(value)), path, useBytes = TRUE)
    return(label(path))
  }
  if (inherits(value, "difftime")) value <- as.double(value, units = "secs")
  if (is.list(value)) value <- vapply(value, label, "")
  if (anyNA(value)) fail("input", "`", name, "` cannot be NA")
  unname(label(value))
}

# Runs a command on a fit.
ask <- function(call, fit, command, options, arguments = NULL) {
  arguments <- c(send_fit(call, fit), arguments)
  run_call(call, command, arguments, c(options, quiet = fit$quiet))
}

ask_table <- function(fit, command, options = list()) {
  call <- new_call()
  ask(call, fit, command, options)
  read_frame(call$result)
}

# Returns the arguments of the function that calls it, but for some.
arguments_but <- function(...) {
  mget(setdiff(names(formals(sys.function(sys.parent()))), c(..., "...")), parent.frame())
}

# Returns the arguments in a method's dots, which a generic would let pass even if misspelt.
dots <- function(..., allowed = character()) {
  given <- list(...)
  unknown <- setdiff(if (is.null(names(given))) rep("", length(given)) else names(given), allowed)
  if (length(unknown) > 0) {
    fail("input", if (nzchar(unknown[[1]])) {
      paste0("there is no argument `", unknown[[1]], "`")
    } else {
      "there is an argument too many, or one that needs its name"
    })
  }
  given
}
