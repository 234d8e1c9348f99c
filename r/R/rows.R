# Lines the program's tables up with the caller's rows, and gives labels back their types.

# Returns what is remembered of a table that the caller gave. The rows of a file have no names.
rows_of <- function(table, about) {
  if (is.character(table)) {
    return(list())
  }
  column <- function(name) if (isTRUE(name %in% label(names(table)))) table[[match(name, label(names(table)))]]
  list(names = attr(table, "row.names"), ids = column(about$id), groups = column(about$group))
}

# Makes a table's `row` select the caller's row, by name if the rows have names.
indexed <- function(table, rows) {
  table$row <- as.integer(table$row)
  if (!is.null(rows$names) && !identical(rows$names, seq_along(rows$names))) {
    table$row <- as.character(rows$names[table$row])
  }
  table
}

# Gives the caller's row names to a table that has a line for each row used. A row that was skipped gets NA.
aligned <- function(table, rows, has_ids = TRUE) {
  places <- if (is.null(rows$names)) table$row else seq_along(rows$names)
  lines <- match(places, table$row)
  columns <- lapply(table[names(table) != "row"], `[`, lines)
  if (has_ids && !is.null(rows$ids)) columns[[1]] <- rows$ids
  if (!is.null(rows$groups) && "group" %in% names(columns)) columns$group <- rows$groups
  structure(columns, class = "data.frame", row.names = if (is.null(rows$names)) places else rows$names)
}

# Replaces the names of groups in some columns by the caller's own values.
with_groups <- function(table, rows, columns = "group") {
  if (is.null(rows$groups)) {
    return(table)
  }
  groups <- distinct(rows$groups)
  for (name in intersect(columns, names(table))) {
    places <- match(table[[name]], label(groups))
    own <- is.na(places) # the program's own names, such as "all"
    if (!any(own)) {
      table[[name]] <- groups[places]
    } else if (is.factor(groups) || is.character(groups)) {
      table[[name]][!own] <- as.character(groups)[places[!own]]
      if (is.factor(groups)) table[[name]] <- factor(table[[name]], union(table[[name]][own], levels(groups)))
    }
  }
  table
}
