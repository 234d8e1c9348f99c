kinds <- c("angles", "directions", "parts", "circular", "axial", "values")
label_roles <- c("group", "id", "labels")

#' Fit a Bayesian nonparametric mixture
#'
#' Estimates a density, its modes and its clusters, with their uncertainty, and without being told
#' how many there are. The arguments are the flags of the command `stickbreak fit`, and `NULL` leaves
#' one at its default. Columns are given by name or by position.
#'
#' The chains run until they converge. An interrupt stops them, and the fit so far is returned with
#' a warning. [resume()] continues it.
#'
#' @section Conditions:
#' Errors have the class `stickbreak_error`, and also `stickbreak_input_error` if the data or an
#' argument cannot be used, or else `stickbreak_program_error`. A program of the wrong version adds
#' `stickbreak_version_error`.
#'
#' Warnings, such as that rows were left out, have the class `stickbreak_warning`. One about a fit
#' that needs more sampling also has `stickbreak_convergence_warning`.
#'
#' @param data A data frame, a matrix, or the path of a file. A matrix's columns are all `values`
#'   unless you say otherwise.
#' @param angles,directions,parts,circular,axial,values Exactly one gives the columns to fit: angles from
#'   0 to 90 degrees, non-negative coordinates, the parts of a composition, one angle of period 360 or
#'   of 180 degrees, or real measurements.
#' @param unit,period The unit of angles, `"deg"` or `"rad"`; or one full turn, such as 24 for hours.
#' @param group The column of groups, which share components in their own proportions.
#' @param given Numeric covariates, on which the density is to depend.
#' @param id,count,labels The columns of each row's name, of how often it occurred, and of known classes
#'   to compare with the clusters.
#' @param resolution The step to which values were rounded, for all columns or for each. 0 means exact.
#' @param na,keep Further codes for a missing value, and values that are real though they look like a code.
#' @param complete_rows Whether to skip every row that has a missing value.
#' @param sheet,encoding,decimal,no_header For a file: its worksheet, encoding and decimal mark, and
#'   whether its first row is data.
#' @param kernel The shape of a component, such as `"logistic-normal"`. The default suits the data.
#' @param mixing `"single"`, `"dp"`, or `"hdp"`, which is the default with a `group`.
#' @param prior `"default"`, `"paper"`, a JSON file, or a list with that file's content.
#' @param expect_components Sets the concentration's prior so that about this many components are expected.
#' @param sampler `"default"`, or `"paper"` for the published algorithm.
#' @param chains,seed The number of chains, by default 4, and their seed, by default 0. [set.seed()]
#'   has no effect on them.
#' @param warmup,draws,thin For each chain. `draws` turns automatic stopping off.
#' @param threads How many to use, which never changes the draws. The default is all processors.
#' @param max_time Stop after this long: seconds, a `difftime`, or a text such as `"20m"`.
#' @param output,checkpoint,force Also save the fit to this file, about this often while it runs, even
#'   if the file exists.
#' @param quiet Whether to hide progress and notes, here and wherever the fit is used.
#' @return A fit, of class `stickbreak`. It is held in memory, so [saveRDS()] keeps all of it. Its element
#'   `converged` tells whether the density has converged.
#' @seealso [summary.stickbreak()], [clusters()], [estimate()], [plot.stickbreak()] and
#'   `vignette("stickbreak")`.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' fit <- stickbreak(faithful, values = c("eruptions", "waiting"))
#' fit
#' table(clusters(fit)$cluster)
#' @export
stickbreak <- function(data, angles = NULL, directions = NULL, parts = NULL, circular = NULL, axial = NULL,
                       values = NULL, unit = NULL, period = NULL, group = NULL, given = NULL, id = NULL,
                       count = NULL, labels = NULL, resolution = NULL, na = NULL, keep = NULL,
                       complete_rows = FALSE, sheet = NULL, encoding = NULL, decimal = NULL,
                       no_header = FALSE, kernel = NULL, mixing = NULL, prior = NULL,
                       expect_components = NULL, sampler = NULL, chains = NULL, seed = NULL, warmup = NULL,
                       draws = NULL, thin = NULL, threads = NULL, max_time = NULL, output = NULL,
                       checkpoint = NULL, force = FALSE, quiet = FALSE) {
  options <- arguments_but("data")
  table <- as_table(data, "data")
  if (is.matrix(data) && all(lengths(options[kinds]) == 0)) options$values <- names(table)
  roles <- c(kinds, "given", "count", label_roles)
  options[roles] <- Map(column_names, options[roles], roles, list(table))
  call <- new_call()
  source <- send_table(call, "data", table, unlist(options[roles]), unlist(options[label_roles]))
  options$output <- if (is.null(output)) call_path(call, "fit.sbfit", "the fit") else local_path(output, "output")
  events <- run_call(call, "fit", source, c(options, no_summary = TRUE))
  new_fit(options$output, events, table, quiet)
}

column_names <- function(columns, role, table) {
  if (is.numeric(columns) && is.data.frame(table)) columns <- names(table)[columns]
  if (anyNA(columns)) fail("input", "`", role, "` must give columns of `data`, by name or by position")
  if (!is.null(columns)) label(columns)
}
