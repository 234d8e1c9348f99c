need_program()
fit <- fit_birds()

# Runs the program as a shell user would, and returns its table as text.
command <- function(...) {
  out <- processx::run(stickbreak_program(), c(...))$stdout
  if (nzchar(out)) utils::read.csv(text = out, colClasses = "character", check.names = FALSE)
}

# R's own reading of decimals can be wrong in the last bit, and jsonlite's is not.
exactly <- function(text) as.double(jsonlite::fromJSON(sprintf("[%s]", paste(text, collapse = ","))))

data <- withr::local_tempfile(fileext = ".csv")
saved <- withr::local_tempfile(fileext = ".sbfit")
writeLines(c("bill,mass,site", sprintf("%.17g,%.17g,%s", birds$bill, birds$mass, birds$site)), data)
command("fit", data, "--values=bill,mass", "--group=site", "--seed=3", "--no-summary", "-o", saved)

test_that("tables are the command's to the last digit", {
  expect_table <- function(got, ...) {
    want <- command(...)
    want$row <- NULL
    expect_named(got, names(want))
    for (name in names(want)) {
      if (is.double(got[[name]])) {
        expect_identical(got[[name]], exactly(want[[name]]))
      } else {
        expect_identical(as.character(got[[name]]), want[[name]])
      }
    }
  }
  expect_table(clusters(fit, all = TRUE), "clusters", saved, "--all")
  expect_table(predict(fit, birds, by = "component"), "predict", saved, data, "--by=component")
  expect_table(density(fit, grid = 40, level = 0.8), "density", saved, "--grid=40", "--level=0.8")
  expect_table(density(fit, birds), "density", saved, "--at", data)
  expect_table(weights(fit), "weights", saved)
  expect_table(estimate(fit, quantiles = c(0.1, 1 / 3)), "estimate", saved, "--quantiles=0.1,0.3333333333333333")
  expect_table(estimate(fit, contrast = c("fen", "moor")), "estimate", saved, "--contrast=fen,moor")
  expect_table(distances(fit), "distances", saved)
  expect_table(components(fit), "components", saved)
  expect_table(simulate(fit, 5, seed = 2), "simulate", "--from", saved, "-n", "5", "--seed=2")
  expect_length(temporary_files(), 0)
})

test_that("a fit prints its verdict, and its summary advises in R", {
  expect_true(fit$converged)
  expect_output(print(fit), "The density has converged")
  found <- summary(fit)
  expect_equal(found$partition$rows, as.vector(table(clusters(fit)$cluster)))
  expect_output(print(found), "The data form 2 clusters.*`weights\\(fit\\)`")
})

test_that("a file or a matrix gives what its data frame does", {
  from_file <- stickbreak(data, values = "bill:mass", group = "site", seed = 3, quiet = TRUE)
  expect_identical(clusters(from_file)$probability, clusters(fit)$probability)
  matrix <- as.matrix(birds[1:2])
  expect_identical(suppressWarnings(predict(fit, unname(matrix)))$p_new, suppressWarnings(predict(fit, matrix))$p_new)
  expect_error(predict(fit, 1:3), "`newdata` has no column names, and its width is 1, but the fit has bill, mass")
  expect_identical(roughly(predict(brief(matrix), matrix)), roughly(predict(brief(birds, values = 1:2), birds)))
})

test_that("a fit is saved whole", {
  path <- file.path(withr::local_tempdir(), "-a b; $(x).sbfit")
  save_fit(fit, path)
  for (copy in list(unserialize(serialize(fit, NULL)), read_fit(path, birds), read_fit(saved, birds))) {
    expect_identical(clusters(copy), clusters(fit))
  }
  expect_identical(rownames(clusters(read_fit(path))), as.character(1:120))
  expect_error(read_fit(path, birds[-1, ]), "`data` has 119 rows")
  expect_error(save_fit(fit, path), "replace it with `force`")
  expect_identical(save_fit(fit, path, force = TRUE), path)
})

test_that("figures are drawn on a device, and written to files", {
  withr::local_dir(withr::local_tempdir())
  withr::with_png("device.png", expect_silent(plot(fit, "density", group = "fen")))
  expect_gt(stats::sd(png::readPNG("device.png")), 0.05)
  plot(fit, output = "a.pdf")
  expect_identical(readChar("a.pdf", 4), "%PDF")
  expect_true(any(grepl("The data form 2 clusters", readLines(report(fit, "a.html")))))
})

test_that("posterior takes the draws", {
  skip_if_not_installed("posterior")
  draws <- posterior::as_draws(fit)
  expect_identical(draws$log_lik, exactly(command("export", saved)$log_lik))
  expect_equal(posterior::nchains(posterior::as_draws_array(fit)), 4)
})

test_that("fits are compared by name, and a prior can be a list", {
  one <- stickbreak(birds, values = "bill", mixing = "single", quiet = TRUE)
  fixed <- stickbreak(birds, values = "bill", prior = list(concentration = list(M = list(fixed = 1 / 3))))
  expect_identical(compare_fits(one, dp = fixed, quiet = TRUE)$fit, c("dp", "one"))
  expect_identical(summary(fixed)$concentration$M$lower, 1 / 3)
})
