package bridge

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/stickbreak/stickbreak/internal/input"
)

// A Kind says what an Event is.
type Kind string

// The kinds of event. The last of a call is Done or one of those after it.
const (
	Started     Kind = "started"  // the first, which no other program or earlier release would write
	Progress    Kind = "progress" // replaces the one before; with no text, it clears the line
	Note        Kind = "note"
	Warning     Kind = "warning"
	Unconverged Kind = "unconverged" // a warning that the fit needs more sampling
	Fit         Kind = "fit"         // a fit was saved or opened: the text and the Value describe it
	Summary     Kind = "summary"     // the findings as text, beside their JSON in the result
	Done        Kind = "done"
	Invalid     Kind = "invalid" // an error in what the user supplied
	Failed      Kind = "failed"
	Mismatched  Kind = "mismatched" // see ErrMismatch
)

// An Event is one thing that the program tells its caller.
type Event struct {
	Kind  Kind   `json:"kind"`
	Text  string `json:"text"`
	Value any    `json:"value,omitempty"`
}

// A Call is one request, while it is being answered.
type Call struct {
	Request
	// Result takes what the command prints.
	Result io.Writer
	// Stop is closed when the caller asks sampling to stop, or dies.
	Stop <-chan struct{}

	folder  string
	sending sync.Mutex
	events  *json.Encoder
}

// Answer reads the request in a folder, and has run do it. All that comes of that, errors
// too, is told in events.
func Answer(folder string, stdin io.Reader, stdout io.Writer, run func(*Call) error) {
	c := &Call{folder: filepath.Clean(folder), events: json.NewEncoder(stdout)}
	c.Send(Event{Kind: Started})
	err := c.answer(stdin, run)
	_, invalid := errors.AsType[*input.Error](err)
	switch {
	case err == nil:
		c.Send(Event{Kind: Done})
	case errors.Is(err, ErrMismatch):
		c.Send(Event{Kind: Mismatched, Text: err.Error()})
	case invalid:
		c.Tell(Invalid, err.Error())
	default:
		c.Tell(Failed, err.Error())
	}
}

func (c *Call) answer(stdin io.Reader, run func(*Call) error) (err error) {
	if c.Request, err = readRequest(c.folder); err != nil {
		return err
	}
	stop := make(chan struct{})
	var orphaned atomic.Bool
	go func() {
		_, err := stdin.Read(make([]byte, 1))
		orphaned.Store(err != nil)
		close(stop)
		_, _ = io.Copy(io.Discard, stdin) // however stdin ends, the caller is gone
		orphaned.Store(true)
	}()
	defer func() {
		// Nobody else is left to remove the copy of the user's data.
		if orphaned.Load() {
			_ = os.RemoveAll(c.folder)
		}
	}()
	result, err := os.Create(filepath.Join(c.folder, resultFile))
	if err != nil {
		return err
	}
	c.Result, c.Stop = result, stop
	return cmp.Or(run(c), result.Close())
}

// Tell sends a message, in the words of the caller's language.
func (c *Call) Tell(kind Kind, message string) { c.Send(Event{Kind: kind, Text: c.Reword(message)}) }

// Send sends an event as it is. It is safe for concurrent use.
func (c *Call) Send(e Event) {
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = c.events.Encode(e) // it fails only if the caller is gone
}
