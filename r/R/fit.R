# The fit, and how it is printed, continued and saved.

new_fit <- function(path, events, table, quiet) {
  about <- events$fit$value
  rows <- if (is.character(table)) list(names = seq_len(about$rows)) else rows_of(table, about)
  updated(structure(list(rows = rows, quiet = quiet), class = "stickbreak"), path, events)
}

updated <- function(fit, path, events) {
  fit$saved <- readBin(path, "raw", file.size(path))
  fit$text <- events$fit$text
  fit$about <- events$fit$value
  fit$converged <- fit$about$converged
  fit
}

#' @export
print.stickbreak <- function(x, ...) {
  writeLines(x$text)
  invisible(x)
}

#' The findings of a fit
#'
#' What was read, the modes, the clusters, how the groups differ, and whether the chains converged.
#'
#' @param object A fit, from [stickbreak()].
#' @param diagnostics Whether to add the figures behind the verdicts to the text.
#' @param ... Not used.
#' @inheritParams clusters
#' @return A list that prints as text, and holds the keys of `stickbreak summary --json`.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' found <- summary(stickbreak(faithful, values = "waiting"))
#' found
#' found$modes
#' @export
summary.stickbreak <- function(object, by = NULL, loss = NULL, diagnostics = FALSE, ...) {
  options <- c(arguments_but("object"), dots(...), json = TRUE)
  call <- new_call()
  events <- ask(call, object, "summary", options)
  content <- jsonlite::read_json(call$result, simplifyVector = TRUE)
  structure(content, text = events$summary$text, class = "summary.stickbreak")
}

#' @export
print.summary.stickbreak <- function(x, ...) {
  writeLines(attr(x, "text"))
  invisible(x)
}

#' Continue the chains of a fit
#'
#' The draws are those of a run that was never stopped.
#'
#' @param draws Go on to this many draws a chain in all. By default a run goes on as it was planned.
#' @inheritParams clusters
#' @inheritParams stickbreak
#' @return The longer fit.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' fit <- suppressWarnings(stickbreak(faithful, values = "waiting", draws = 20))
#' fit <- resume(fit, draws = 2000)
#' fit$converged
#' @export
resume <- function(fit, draws = NULL, threads = NULL, max_time = NULL, output = NULL, checkpoint = NULL,
                   force = FALSE) {
  options <- arguments_but("fit", "output", "force")
  call <- new_call()
  path <- if (is.null(output)) send_fit(call, fit) else save_fit(fit, output, force)
  events <- run_call(call, "resume", path, c(options, no_summary = TRUE, quiet = fit$quiet))
  if (is.null(events$fit)) fit else updated(fit, path, events) # it may have been finished already
}

#' Save and open fits
#'
#' These write and read the `.sbfit` files of the command and of Python, which every later release opens.
#' Such a file holds no row names, and holds groups as text. To get your own back, give the `data` that were
#' fitted, or use [saveRDS()] and [readRDS()] instead.
#'
#' @param output,path The file.
#' @param force Whether to replace a file that exists.
#' @param data The data that were fitted, or `NULL`.
#' @inheritParams clusters
#' @inheritParams stickbreak
#' @return `save_fit()` returns the path, invisibly, and `read_fit()` the fit.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' path <- save_fit(stickbreak(mtcars, values = "mpg"), tempfile(fileext = ".sbfit"))
#' head(clusters(read_fit(path, mtcars)))
#' unlink(path)
#' @export
save_fit <- function(fit, output, force = FALSE) {
  path <- local_path(output, "output")
  call <- new_call()
  ask(call, fit, "save", list(force = force), path)
  invisible(path)
}

#' @rdname save_fit
#' @export
read_fit <- function(path, data = NULL, quiet = FALSE) {
  path <- local_path(path, "path")
  call <- new_call()
  events <- run_call(call, "open", path, list())
  table <- if (is.null(data)) path else as_table(data, "data")
  about <- events$fit$value
  if (is.data.frame(table) && nrow(table) != about$rows && !(about$counted && nrow(table) > about$rows)) {
    fail("input", "`data` has ", nrow(table), " rows, but ", path, " was fitted to ", about$rows)
  }
  new_fit(path, events, table, quiet)
}
