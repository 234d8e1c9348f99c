# The program lays a figure out in pixels. At this many to an inch, its text is the size of R's own.
pixels_per_inch <- 100

#' Draw one figure
#'
#' The figure is drawn on the current device as an image. For a manuscript, give `output` a name that ends
#' in `.pdf` or `.svg`, which keeps its lines and text.
#'
#' @param x A fit, from [stickbreak()].
#' @param kind By default the best for the data. One of `"density"`, `"rose"`, `"contour"`, `"octant"`,
#'   `"ternary"`, `"pairs"`, `"given"`, `"groups"`, `"estimates"`, `"overlay"`, `"distances"`, `"weights"`,
#'   `"clusters"`, `"coclustering"`, `"check"`, `"trace"` and `"rank"`.
#' @param output A file to write instead: `.svg`, `.png` or `.pdf`.
#' @param group,columns Draw only this group, or these columns.
#' @param width In pixels. A file's default, 720, is 7 inches in a PDF, and 340 suits one column of a journal.
#' @param truth A known mixture to draw too: a JSON file as for `stickbreak simulate`, or a list with its
#'   content.
#' @inheritParams summary.stickbreak
#' @return The fit, invisibly.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' plot(stickbreak(faithful, values = "waiting"))
#' @export
plot.stickbreak <- function(x, kind = NULL, output = NULL, group = NULL, columns = NULL, width = NULL,
                            truth = NULL, by = NULL, loss = NULL, ...) {
  options <- c(arguments_but("x", "kind"), dots(...))
  call <- new_call()
  if (!is.null(output)) {
    options$output <- local_path(output, "output")
    ask(call, x, "plot", options, kind)
    return(invisible(x))
  }
  options$output <- call_path(call, "figure.png", "the figure")
  if (is.null(width)) options$width <- round(min(max(grDevices::dev.size()[[1]], 4), 12) * pixels_per_inch)
  ask(call, x, "plot", options, kind)
  grid::grid.newpage()
  grid::grid.raster(png::readPNG(options$output, native = TRUE))
  invisible(x)
}

#' Write the report
#'
#' One HTML page of findings, figures and methods, which needs no other file.
#'
#' @param output The file to write.
#' @inheritParams clusters
#' @inheritParams plot.stickbreak
#' @return The path, invisibly.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' page <- report(stickbreak(faithful, values = "waiting"), tempfile(fileext = ".html"))
#' if (interactive()) utils::browseURL(page)
#' @export
report <- function(fit, output, truth = NULL, by = NULL, loss = NULL) {
  options <- arguments_but("fit")
  options$output <- local_path(output, "output")
  call <- new_call()
  ask(call, fit, "report", options)
  invisible(options$output)
}
