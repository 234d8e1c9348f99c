# The tables that follow the caller's rows.

#' Each row's cluster
#'
#' A cluster is one component of the mixture, or several that make up one shape. Clusters are numbered
#' from 1 by falling size.
#'
#' @param fit A fit, from [stickbreak()].
#' @param by `"cluster"`, the default, or `"component"` to divide the rows by single components.
#' @param loss `"vi"` or `"binder"`: divide them by component, with the least of this expected loss.
#' @param all Whether to add the probability of every cluster, as `p_1`, `p_2` and so on.
#' @return A data frame with the rows of the data: any id and `group`, the `cluster` and its `probability`.
#'   A row that was skipped has `NA`.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' fit <- stickbreak(iris, values = 1:4)
#' table(iris$Species, clusters(fit)$cluster)
#' @export
clusters <- function(fit, by = NULL, loss = NULL, all = FALSE) {
  table <- ask_table(fit, "clusters", list(by = by, loss = loss, all = all))
  aligned(table, fit$rows)
}

#' Score new rows, and assign them to clusters
#'
#' @param object A fit, from [stickbreak()].
#' @param newdata Rows that have the fit's columns: a data frame, a matrix, or the path of a file.
#'   Columns without names are taken in the fit's order.
#' @param ... How those are read: `na`, `keep`, `complete_rows`, `sheet`, `encoding`, `decimal` and
#'   `no_header`, as for [stickbreak()].
#' @inheritParams clusters
#' @return A data frame with the rows of `newdata`: `log_density`, `cluster`, `probability`, `p_new` (that
#'   the row is in none of the clusters) and `p_tail` (small for an atypical row).
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' fit <- stickbreak(faithful, values = "waiting")
#' predict(fit, data.frame(waiting = c(55, 67, 110)))
#' @importFrom stats predict
#' @export
predict.stickbreak <- function(object, newdata, by = NULL, loss = NULL, all = FALSE, ...) {
  if (missing(newdata)) fail("input", "give `newdata`. For the rows that were fitted, use clusters()")
  options <- c(arguments_but("object", "newdata"), reading(...))
  call <- new_call()
  sent <- send_rows(call, object, "newdata", newdata)
  ask(call, object, "predict", options, sent$path)
  aligned(read_frame(call$result), sent$rows)
}

#' Estimate the missing and censored cells
#'
#' @inheritParams clusters
#' @inheritParams estimate
#' @return A data frame with a line for each such cell: its `row` (by name, if the rows have names) and
#'   `column`, an `estimate` given the rest of its row, and an interval from `lower` to `upper`.
#' @examplesIf !is.null(stickbreak_program(required = FALSE))
#' gappy <- faithful
#' gappy$waiting[1:3] <- NA
#' impute(stickbreak(gappy, values = c("eruptions", "waiting")))
#' @export
impute <- function(fit, level = NULL) {
  indexed(ask_table(fit, "impute", list(level = level)), fit$rows)
}

reading <- function(...) {
  dots(..., allowed = c("na", "keep", "complete_rows", "sheet", "encoding", "decimal", "no_header"))
}

# Sends new rows. Returns their path, and what is needed to line results up with them.
send_rows <- function(call, fit, name, data) {
  table <- as_table(data, name)
  about <- fit$about
  if (is.data.frame(table) && is.atomic(data) && is.null(colnames(data)) && !all(about$columns %in% names(table))) {
    names(table) <- names_in_order(about, ncol(table), name)
  }
  path <- send_table(call, name, table, c(about$columns, about$given), c(about$id, about$group))
  list(path = path, rows = rows_of(table, about))
}

# Returns the names for columns that have none: those of the fit's data and covariates, or of the covariates alone.
names_in_order <- function(about, count, name) {
  every <- c(about$columns, about$given)
  if (count != length(every) && count != length(about$given)) {
    fail("input", "`", name, "` has no column names, and its width is ", count, ", but the fit has ", toString(every))
  }
  if (count == length(every)) every else about$given
}

# Runs a command that may be asked `at` some rows.
ask_at <- function(fit, command, at, options) {
  if (is.null(at)) {
    table <- ask_table(fit, command, options)
    return(with_groups(table, fit$rows))
  }
  call <- new_call()
  sent <- send_rows(call, fit, "at", at)
  ask(call, fit, command, c(options, at = sent$path))
  table <- read_frame(call$result)
  if (command == "density" && !anyDuplicated(table$row)) {
    return(aligned(table, sent$rows, has_ids = FALSE))
  }
  with_groups(indexed(table, sent$rows), fit$rows)
}
