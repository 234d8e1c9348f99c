# The tables that describe the distribution and its groups.

#' The predictive density, with a credible band
#'
#' @param x A fit, from [stickbreak()].
#' @param at Points to use in place of a grid, which data of more than two dimensions need. Rows that
#'   hold only the fit's covariates each get a grid.
#' @param grid The number of cells on each side of the grid.
#' @param pooled Whether to put the groups together.
#' @inheritParams estimate
#' @return A data frame of the data's columns, any `group`, `density`, `lower` and `upper`.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' curve <- density(stickbreak(faithful, values = "waiting"))
#' matplot(curve$waiting, curve[c("density", "lower", "upper")], type = "l", lty = c(1, 2, 2), col = 1)
#' @importFrom stats density
#' @export
density.stickbreak <- function(x, at = NULL, grid = NULL, level = NULL, pooled = FALSE, draws = FALSE, ...) {
  options <- c(arguments_but("x", "at"), reading(...))
  ask_at(x, "density", at, options)
}

#' Means, spreads, quantiles, shares and modes
#'
#' For all the rows, as the group `"all"`, and for each group.
#'
#' @param above,between Add the share beyond a value, or between two.
#' @param quantiles Add the quantiles of these probabilities.
#' @param zeniths,leaf_types For leaf angles: add the projection function at these view angles, or the
#'   probability that each of de Wit's types is the nearest.
#' @param groups,largest Only these groups, or this many of the largest.
#' @param contrast Two groups: answer for the first less the second.
#' @param at For a fit with covariates: rows of their values, at each of which to answer.
#' @param level The probability of each interval, by default 0.95.
#' @param draws Whether to give each draw's values, in place of their mean and interval.
#' @param ... How `at` is read: `na`, `keep`, `complete_rows`, `sheet`, `encoding`, `decimal` and
#'   `no_header`, as for [stickbreak()].
#' @inheritParams clusters
#' @return A data frame of any `group`, `column`, `quantity`, `estimate`, `lower` and `upper`. A contrast
#'   adds `p_positive`, and `at` adds its `row`.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' fit <- stickbreak(iris, values = "Sepal.Length", group = "Species")
#' estimate(fit, above = 6, contrast = c("virginica", "versicolor"))
#' @export
estimate <- function(fit, above = NULL, between = NULL, quantiles = NULL, zeniths = NULL, leaf_types = FALSE,
                     groups = NULL, largest = NULL, contrast = NULL, at = NULL, level = NULL, by = NULL,
                     loss = NULL, draws = FALSE, ...) {
  options <- c(arguments_but("fit", "at"), reading(...))
  ask_at(fit, "estimate", at, options)
}

#' Each cluster's weight in each group
#'
#' @inheritParams summary.stickbreak
#' @inheritParams estimate
#' @return A data frame of `group`, `cluster`, `weight`, `lower`, `upper` and `p_present`. With the cluster
#'   `"other"`, a group's weights sum to 1.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' weights(stickbreak(iris, values = "Petal.Length", group = "Species"))
#' @importFrom stats weights
#' @export
weights.stickbreak <- function(object, contrast = NULL, level = NULL, by = NULL, loss = NULL, ...) {
  options <- c(arguments_but("object"), dots(...))
  with_groups(ask_table(object, "weights", options), object$rows)
}

#' The distance between each two groups
#'
#' That is the total variation: the share of one group's distribution that would have to move to match
#' the other's.
#'
#' @param order Whether to give only an order of the groups that keeps like ones together.
#' @inheritParams estimate
#' @return A data frame of `group`, `other`, `distance`, `lower` and `upper`.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' distances(stickbreak(iris, values = "Sepal.Width", group = "Species"))
#' @export
distances <- function(fit, groups = NULL, largest = NULL, level = NULL, order = FALSE) {
  table <- ask_table(fit, "distances", list(groups = groups, largest = largest, level = level, order = order))
  with_groups(table, fit$rows, c("group", "other"))
}

#' The weight and parameters of each major component
#'
#' @inheritParams estimate
#' @return A data frame of `component`, `cluster`, `parameter`, `estimate`, `lower` and `upper`.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' components(stickbreak(faithful, values = "waiting"))
#' @export
components <- function(fit, level = NULL, draws = FALSE) {
  ask_table(fit, "components", list(level = level, draws = draws))
}

#' Draw rows from the posterior predictive
#'
#' @param nsim How many rows to draw. The default is as many as were fitted.
#' @param seed Their seed. The default is drawn from R's random numbers, so [set.seed()] fixes it.
#' @inheritParams summary.stickbreak
#' @return A data frame of the fit's columns.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' simulate(stickbreak(faithful, values = "waiting"), nsim = 5, seed = 1)
#' @importFrom stats simulate
#' @export
simulate.stickbreak <- function(object, nsim = NULL, seed = NULL, ...) {
  if (is.null(seed)) seed <- sample.int(.Machine$integer.max, 1)
  if (!is.null(nsim) && !isTRUE(nsim >= 1 && nsim %% 1 == 0)) {
    fail("input", "`nsim` must be a whole number of at least 1")
  }
  call <- new_call()
  run_call(call, "simulate", NULL, c(list(from = send_fit(call, object), rows = nsim, seed = seed), dots(...)))
  with_groups(read_frame(call$result), object$rows, object$about$group)
}

#' The draws, for the posterior package
#'
#' @param x A fit, from [stickbreak()].
#' @param ... Not used.
#' @return A `draws_df` of the number of occupied components (`clusters`), the log likelihood, and the
#'   concentrations.
#' @examplesIf !is.null(stickbreak_program(required = FALSE)) && requireNamespace("posterior", quietly = TRUE)
#' posterior::summarise_draws(posterior::as_draws(stickbreak(faithful, values = "waiting")))
#' @exportS3Method posterior::as_draws
as_draws.stickbreak <- function(x, ...) { # nolint: object_name_linter. The generic is in another package.
  posterior::as_draws_df(ask_table(x, "export"))
}

#' Rank fits of the same data by how well they predict
#'
#' @param ... Fits. Those without a name go by the expression that gives them.
#' @param quiet Whether to hide the remarks on which differences are within noise.
#' @return A data frame with a row for each fit, best first: `elpd_loo`, `lpml` and `waic`, for which higher
#'   is better, and each one's difference from the best with its standard error.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' compare_fits(
#'   one = stickbreak(faithful, values = "waiting", mixing = "single"),
#'   mixture = stickbreak(faithful, values = "waiting")
#' )
#' @export
compare_fits <- function(..., quiet = FALSE) {
  fits <- list(...)
  if (length(fits) == 0) fail("input", "give the fits to compare")
  written <- as.list(substitute(list(...)))[-1]
  titles <- if (is.null(names(fits))) character(length(fits)) else names(fits)
  for (i in which(!nzchar(titles))) titles[[i]] <- if (is.language(written[[i]])) deparse1(written[[i]]) else i
  call <- new_call()
  run_call(call, "compare", unlist(Map(send_fit, list(call), fits, titles, seq_along(fits))), list(quiet = quiet))
  read_frame(call$result)
}
