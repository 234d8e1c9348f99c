# Builds the program into the package that is being installed. If that cannot be done, the
# package is installed without it, and looks for it elsewhere when it is used.

run <- function(command, arguments, ...) {
  processx::run(command, arguments, echo = TRUE, ...)
}

# Returns the folder of the Go source that goes with this package.
go_source <- function() {
  scratch <- tempfile()
  # scripts/release puts the source in the package.
  if (file.exists("tools/program.tar.gz")) {
    utils::untar("tools/program.tar.gz", exdir = scratch)
    return(scratch)
  }
  # The remotes package installs a copy of this folder alone, but records where it came from.
  about <- as.list(read.dcf("DESCRIPTION")[1, ])
  if (isTRUE(about$RemoteType %in% c("git2r", "xgit", "github"))) {
    url <- if (about$RemoteType == "github") about$URL else about$RemoteUrl
    run("git", c("clone", "--quiet", "--no-checkout", "--", url, scratch))
    run("git", c("checkout", "--quiet", about$RemoteSha), wd = scratch)
    return(scratch)
  }
  checkout <- file.path(if (identical(about$RemoteType, "local")) about$RemoteUrl else ".", "..")
  if (!dir.exists(file.path(checkout, "cmd", "stickbreak"))) {
    stop("this copy of the package came without the program's source")
  }
  checkout
}

build <- function() {
  if (!nzchar(Sys.which("go"))) stop("Go was not found")
  folder <- file.path(Sys.getenv("R_PACKAGE_DIR"), "bin")
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  source <- go_source()
  flags <- "-ldflags=-s -w"
  # A release has no git history from which Go could learn its version.
  if (file.exists(file.path(source, "VERSION"))) {
    module <- processx::run("go", c("list", "-m"), wd = source)$stdout
    flags <- sprintf("%s -X %s.version=%s", flags, trimws(module), readLines(file.path(source, "VERSION")))
  }
  run("go", c("build", "-trimpath", flags, "-o", folder, "./cmd/stickbreak"),
    wd = source, env = c("current", CGO_ENABLED = "0")
  )
}

invisible(tryCatch(build(), error = function(e) {
  message(
    "The stickbreak program was not built: ", conditionMessage(e), ".\n",
    "The package will use the one that STICKBREAK_BIN names, or the one on the PATH. See ?stickbreak_program."
  )
}))
