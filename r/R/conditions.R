# The classes are listed in ?stickbreak.

fail <- function(kind, ...) {
  stop(errorCondition(paste0(...), class = c(sprintf("stickbreak_%s_error", kind), "stickbreak_error")))
}

warn <- function(text, class = NULL) {
  warning(warningCondition(text, class = c(class, "stickbreak_warning")))
}

# Passes on an interrupt that was held back, as if it had just arrived.
interrupt_again <- function(interrupt) {
  signalCondition(interrupt)
  invokeRestart("abort")
}
