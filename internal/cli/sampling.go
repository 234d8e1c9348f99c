package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/stickbreak/stickbreak"
)

// A sampling is a call of the library that runs chains.
type sampling func(context.Context, stickbreak.Control) (*stickbreak.Result, error)

// fitting returns the sampling of a new fit.
func fitting(data stickbreak.Data, opt stickbreak.Options) sampling {
	return func(ctx context.Context, c stickbreak.Control) (*stickbreak.Result, error) {
		opt.Control = c
		return stickbreak.Fit(ctx, data, opt)
	}
}

// announceLosses says which rows were left out, before any time is spent on the others.
// Nothing silences it.
func (a *app) announceLosses(rows *stickbreak.Observations) {
	for _, loss := range stickbreak.Losses(rows) {
		a.warn("%s: %s", rows.Source, loss)
	}
	if a.oneScreen {
		a.onScreen = stickbreak.Losses(rows)
	}
}

// sample runs chains with progress shown under label. It reports whether a signal
// stopped them.
func (a *app) sample(label string, c stickbreak.Control, run sampling) (fit *stickbreak.Result, interrupted bool, err error) {
	signalled, restore := a.interruptible()
	defer restore()
	// The library's MaxTime does not cut the reading short, but its context does.
	ctx, cancel := a.limit(signalled, c.MaxTime, readingGrace)
	defer cancel()
	show, end := a.showProgress(label)
	defer end()
	c.Command = a.commandLine()
	c.Progress = func(p stickbreak.Progress) { show(statusOf(p)) }
	c.Warn = func(message string) { a.warn("Warning: %s", message) }
	c.CheckpointFailed = func(err error) {
		a.warn("Warning: a checkpoint failed: %v. Sampling goes on, and the save will be tried again.", err)
	}
	if c.MaxTime > 0 {
		c.MaxTime = max(a.timeLeft(c.MaxTime), time.Nanosecond)
	}
	fit, err = leavingReaders(ctx, c, run)
	return fit, signalled.Err() != nil, err
}

// checkingGrace is how long a stopped command waits for data that are still being checked.
const checkingGrace = 700 * time.Millisecond

// leavingReaders is run, except that it does not wait long for a call that is still
// reading when ctx ends. The library cannot stop in the middle of checking a table, and
// holds no file at that point, so the call can be left to end with the program.
func leavingReaders(ctx context.Context, c stickbreak.Control, run sampling) (*stickbreak.Result, error) {
	// Whichever comes first decides: the end of the reading, or of the wait for it.
	var decide sync.Once
	left, show := make(chan struct{}), c.Progress
	c.Progress = func(p stickbreak.Progress) {
		if p.Phase != stickbreak.Reading {
			decide.Do(func() {})
		}
		select {
		case <-left:
			runtime.Goexit()
		default:
			show(p)
		}
	}
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(checkingGrace, func() { decide.Do(func() { close(left) }) })
	})()
	var fit *stickbreak.Result
	done := make(chan error, 1)
	go func() {
		var err error
		fit, err = run(ctx, c)
		done <- err
	}()
	select {
	case err := <-done:
		if !isStop(err) {
			return fit, err
		}
	case <-left:
	}
	advice := ""
	if errors.Is(context.Cause(ctx), errOutOfTime) {
		advice = ": allow more time"
	}
	return nil, fmt.Errorf("%w while reading the data, so nothing was saved%s", context.Cause(ctx), advice)
}
