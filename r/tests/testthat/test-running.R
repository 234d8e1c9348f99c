need_program()

test_that("errors name arguments", {
  refused <- function(code, message) expect_error(code, message, fixed = TRUE, class = "stickbreak_input_error")
  refused(stickbreak(birds), "one of `angles`, `directions`")
  refused(stickbreak(birds, values = "bil"), "data: there is no column \"bil\" (the nearest is \"bill\")")
  refused(stickbreak(birds, values = 9), "`values` must give columns")
  refused(stickbreak(birds, circular = "mass"), "`unit = \"deg\"`")
  refused(stickbreak(birds, values = 1, chains = 0), "`chains` cannot be")
  refused(stickbreak(birds, values = 1, seed = NA), "`seed` cannot be NA")
  refused(weights(brief(birds, values = 1), levl = 0.5), "there is no argument `levl`")
  for (ask in list(clusters, estimate, distances, impute, components, resume)) refused(ask(1), "`fit` must be")
  expect_length(temporary_files(), 0)
})

test_that("an unconverged fit warns, and resumes", {
  unconverged <- "stickbreak_convergence_warning"
  expect_warning(fit <- stickbreak(birds, values = "bill", draws = 5), "resume\\(fit\\)", class = unconverged)
  expect_false(fit$converged)
  expect_warning(clusters(fit), "^the fit has not converged", class = unconverged)
  path <- withr::local_tempfile()
  fit <- resume(fit, draws = 1500, output = path)
  expect_identical(density(fit), density(stickbreak(birds, values = "bill", draws = 1500)))
  expect_true(read_fit(path)$converged)
})

endless <- function(...) stickbreak(birds, values = "bill", draws = 1000, thin = 10000, ...)

test_that("progress shows unless quiet", {
  time <- as.difftime(1.5 / 60, units = "mins")
  expect_match(capture_messages(suppressWarnings(endless(max_time = time))), "Sampling after", all = FALSE)
  expect_length(capture_messages(suppressWarnings(endless(max_time = time, quiet = TRUE))), 0)
})

test_that("an interrupt keeps the fit", {
  skip_on_os("windows")
  interrupt <- function(message) {
    if (grepl("sweep", conditionMessage(message))) tools::pskill(Sys.getpid(), tools::SIGINT)
    for (i in seq_len(1e5)) identity(i) # so that R notices it while this handler runs
    invokeRestart("muffleMessage")
  }
  expect_warning(
    fit <- withCallingHandlers(endless(), message = interrupt), "^interrupted",
    class = "stickbreak_convergence_warning"
  )
  expect_equal(nrow(roughly(clusters(fit))), 120)
  expect_length(temporary_files(), 0)
})

test_that("a wrong program is named", {
  skip_on_os("windows")
  program <- withr::local_tempfile()
  withr::local_envvar(STICKBREAK_BIN = program)
  expect_error(fit_birds(), "STICKBREAK_BIN is .* not a program", class = "stickbreak_program_error")
  writeLines(c("#!/bin/sh", "echo stickbreak version v0.0.1"), program)
  Sys.chmod(program)
  expect_error(fit_birds(), "wrong version.*v0.0.1", class = "stickbreak_version_error")
  writeLines(c("#!/bin/sh", "echo '{\"kind\":\"started\",\"text\":\"\"}'; echo oh >&2; exit 9"), program)
  expect_error(fit_birds(), "status 9. oh", class = "stickbreak_program_error")
})
