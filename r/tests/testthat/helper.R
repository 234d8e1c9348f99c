# Skips a file's tests if there is no program, but fails in CI.
need_program <- function() {
  if (is.null(stickbreak_program(required = nzchar(Sys.getenv("CI"))))) testthat::skip("there is no program")
}

# Two clusters at two sites, at full precision, with row names that are out of order.
birds <- withr::with_seed(1, {
  large <- runif(120) < rep(c(0.2, 0.8), each = 60)
  data.frame(
    bill = rnorm(120, 40 + 15 * large),
    mass = rnorm(120, 3 + 2 * large, 0.2),
    site = ordered(rep(c("moor", "fen"), each = 60), c("moor", "wood", "fen")),
    large = large,
    row.names = paste("bird", sample(120))
  )
})

fit_birds <- function() stickbreak(birds, values = c("bill", "mass"), group = "site", seed = 3, quiet = TRUE)

# Evaluates code whose fits are too short to converge.
roughly <- function(code) suppressWarnings(code, classes = "stickbreak_convergence_warning")

brief <- function(...) roughly(stickbreak(..., chains = 1, warmup = 20, draws = 10, quiet = TRUE))

temporary_files <- function() list.files(tempdir(), "^stickbreak-")
