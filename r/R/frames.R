# Data frames to and from the program. internal/table/frame.go, in the Go source, gives the format.

# Returns the text by which the program knows each value. It does not depend on the other
# values, nor on whether a number is stored as an integer.
label <- function(x) {
  if (inherits(x, "POSIXt")) {
    # The offset from UTC tells apart the two hours that read alike when clocks go back.
    return(gsub("( 00:00:00)?\\.000000| \\+0000$", "", format(x, "%Y-%m-%d %H:%M:%OS6 %z"), perl = TRUE))
  }
  if (is.object(x) || !is.double(x)) {
    return(as_utf8(as.character(x)))
  }
  short <- sprintf("%.15g", x)
  ifelse(is.finite(x) & suppressWarnings(as.double(short)) != x, sprintf("%.17g", x), short)
}

# In the C locale, which batch jobs often have, R holds UTF-8 text unmarked, and enc2utf8() would spoil it.
as_utf8 <- function(text) {
  if (Sys.getlocale("LC_CTYPE") == "C" && length(text) > 0) {
    Encoding(text) <- ifelse(Encoding(text) == "unknown" & validUTF8(text), "UTF-8", Encoding(text))
  }
  enc2utf8(text)
}

# Returns the distinct values that are not missing.
distinct <- function(x) {
  x <- x[!duplicated(x) & !is.na(x)]
  if (is.factor(x)) x[!is.na(as.character(x))] else x # NA can be a level
}

to_json <- function(x) {
  jsonlite::toJSON(x, auto_unbox = TRUE)
}

# jsonlite writes at most 15 digits, so the numbers of a list pass through it as marked text.
to_exact_json <- function(x) {
  marked <- rapply(x, function(numbers) {
    if (is.double(numbers)) numbers[] <- paste0("number:", label(numbers))
    numbers
  }, how = "replace")
  gsub("\"number:([^\"]*)\"", "\\1", to_json(marked))
}

# Writes a named list of columns. Those named in `labels` are written as text, even if they hold numbers.
write_frame <- function(path, columns, rows, labels) {
  header <- vector("list", length(columns))
  for (i in seq_along(columns)) {
    name <- names(columns)[[i]]
    if (is.numeric(columns[[i]]) && !name %in% labels) {
      header[[i]] <- list(name = name, type = "number")
    } else {
      levels <- distinct(columns[[i]])
      header[[i]] <- list(name = name, type = "text", levels = I(label(levels)))
      columns[[i]] <- match(unclass(columns[[i]]), unclass(levels)) - 1
    }
  }
  file <- file(path, "wb")
  on.exit(close(file))
  writeLines(c("stickbreak frame", to_json(list(rows = rows, columns = header))), file, useBytes = TRUE)
  for (column in columns) writeBin(as.double(column), file, endian = "little")
}

read_frame <- function(path) {
  lines <- readLines(path, n = 2, encoding = "UTF-8")
  header <- jsonlite::parse_json(lines[[2]])
  file <- file(path, "rb")
  on.exit(close(file))
  readBin(file, "raw", sum(nchar(lines, "bytes") + 1))
  columns <- lapply(header$columns, function(column) {
    values <- readBin(file, "double", header$rows, endian = "little")
    values[is.na(values)] <- NA
    switch(column$type,
      text = unlist(column$levels)[values + 1],
      integer = as.integer(values),
      number = values
    )
  })
  names(columns) <- vapply(header$columns, `[[`, "", "name")
  list2DF(columns)
}
