// Package input holds the error that reports a fault in what the user supplied, and its
// wording for the command. Of ours it imports only words, so any package can return one.
package input

import (
	"errors"
	"fmt"
)

// An Error is a fault in what the user supplied, as opposed to a failure of the
// program. Its message says what to change.
type Error struct {
	err error
}

// Errorf returns an *Error. As with fmt.Errorf, the verb %w wraps a cause.
func Errorf(format string, args ...any) error {
	return &Error{fmt.Errorf(format, args...)}
}

// Error returns the message.
func (e *Error) Error() string { return e.err.Error() }

// Unwrap returns the cause, if there is one.
func (e *Error) Unwrap() error { return errors.Unwrap(e.err) }
