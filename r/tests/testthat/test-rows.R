need_program()

test_that("results follow the row names", {
  fit <- fit_birds()
  found <- clusters(fit)
  expect_identical(rownames(found), rownames(birds))
  expect_identical(found$group, birds$site)
  expect_equal(sum(table(found$cluster, birds$large) > 0), 2)
  expect_identical(levels(weights(fit)$group), levels(birds$site))
  expect_identical(levels(estimate(fit)$group), c("all", levels(birds$site)))
  expect_identical(predict(fit, birds[c(5, 3), ])["cluster"], found[c(5, 3), "cluster", drop = FALSE])
})

test_that("a skipped row keeps its place", {
  gappy <- transform(birds, day = as.Date("2020-01-01") + 1:120)
  gappy$bill[2:3] <- NA
  gappy$mass[3] <- NaN
  gappy$site[120] <- NA
  expect_warning(
    fit <- brief(gappy, values = c("bill", "mass"), group = "site", id = "day"),
    "Skipped 2 rows",
    class = "stickbreak_warning"
  )
  for (table in suppressWarnings(list(clusters(fit), predict(fit, gappy)))) {
    expect_identical(which(is.na(table$cluster)), c(3L, 120L))
    expect_identical(table$day, gappy$day)
  }
  expect_identical(roughly(impute(fit))$row, rownames(gappy)[2])
  expect_identical(which(is.na(suppressWarnings(density(fit, gappy[1:5, ]))$density)), 2:3)
})

test_that("the rows of a subset keep their numbers", {
  subset <- faithful[faithful$waiting > 60, ]
  subset$waiting[2] <- NA
  fit <- brief(subset, values = 1:2)
  expect_identical(rownames(roughly(clusters(fit))), rownames(subset))
  expect_identical(subset[roughly(impute(fit))$row, ], subset[2, ])
})

test_that("any group comes back as it was", {
  name <- "=a \"b\", c\n"
  for (groups in list(
    c("NA", "nan", "#N/A", "Total", "all", "=1+1", "'=1+1", " a", "a", "\"", "a,b", "a\r\nb", "\u00e9", "e\u0301"),
    c("$(touch x)", "--seed", "\U0001f427", "007", "7", iconv("caf\u00e9", "UTF-8", "latin1")),
    c(2007L, 100000L), c(0.1 + 0.2, 0.3, 1e5), c(TRUE, FALSE), factor(c("z", "a"), c("z", "a")),
    as.Date(c("2020-01-02", "2020-02-01")),
    as.POSIXct("2020-10-25", "Europe/London") + c(0, 0.5, 10, 3600, 7200)
  )) {
    data <- stats::setNames(data.frame(birds$bill, rep(groups, length.out = 120)), c("-x, y", name))
    fit <- brief(data, values = "-x, y", group = name)
    roughly({
      expect_identical(unique(weights(fit)$group), groups)
      expect_setequal(simulate(fit, 500, seed = 1)[[name]], groups)
      expect_identical(predict(fit, data)$group, data[[name]])
      chosen <- estimate(fit, groups = groups)
    })
    expect_identical(unique(chosen$group), groups)
    expect_identical(unique(chosen$column), "-x, y")
  }
})

test_that("text that R has not marked survives the C locale", {
  withr::local_locale(LC_CTYPE = "C")
  name <- rawToChar(charToRaw("gr\u00f6\u00dfe"))
  fit <- brief(stats::setNames(birds[1], name), values = name)
  expect_identical(charToRaw(roughly(estimate(fit))$column[[1]]), charToRaw(name))
  expect_true(file.exists(save_fit(fit, file.path(withr::local_tempdir(), name))))
})

test_that("a group is known in another type", {
  years <- transform(birds, year = rep(c(2007L, 100000L), 60))
  fit <- brief(years, values = "bill", group = "year")
  score <- function(data) roughly(predict(fit, data))$log_density
  expect_identical(score(transform(years, year = year + 0)), score(years))
  expect_warning(score(transform(years, year = 1)), "has not seen")
})

test_that("answers at covariates name their rows", {
  fit <- brief(birds, values = "bill", given = "mass")
  at <- data.frame(mass = c(3, 5), row.names = c("small", "large"))
  means <- subset(roughly(estimate(fit, at = at)), quantity == "mean")
  expect_equal(stats::setNames(means$estimate, means$row), c(small = 40, large = 55), tolerance = 0.02)
  expect_identical(roughly(density(fit, at, grid = 200))$row, rep(rownames(at), each = 200))
})

test_that("text is read as the command reads it, and odd columns do no harm", {
  data <- transform(birds, bill = ifelse(bill < 39, "<39", bill))
  data$notes <- rep(list(1:2), 120)
  data$both <- cbind(1:120, 1:120)
  data$mass <- scale(data$mass)
  expect_identical(roughly(impute(brief(data, values = "bill:mass")))$row, rownames(birds)[birds$bill < 39])
})

test_that("every number crosses unchanged", {
  numbers <- withr::with_seed(1, c(rnorm(1000) * 10^runif(1000, -300, 300), NA))
  path <- withr::local_tempfile()
  write_frame(path, list(x = numbers), length(numbers), NULL)
  expect_identical(read_frame(path)$x, numbers)
})
