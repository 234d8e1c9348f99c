package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// A signal or --max-time must end the command within two seconds. So once --max-time
// has passed, data may still be read for readingGrace and other work may go on for
// workGrace, which lets small jobs end in order.
const (
	readingGrace = 700 * time.Millisecond
	workGrace    = 1500 * time.Millisecond
)

// The causes of a stop.
var (
	errInterrupted = errors.New("interrupted")
	errOutOfTime   = errors.New("--max-time ran out")
)

func isStop(err error) bool { return errors.Is(err, errInterrupted) || errors.Is(err, errOutOfTime) }

// interruptible returns a context that SIGINT, SIGTERM, SIGHUP or a caller ends, and a function
// that restores the signals. A further SIGINT or SIGTERM ends the program, but only after
// a pause: job runners often send one to a process and at once another to its group.
func (a *app) interruptible() (context.Context, func()) {
	ctx, stop := context.WithCancelCause(context.Background())
	impatient, patient := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(impatient, os.Interrupt, syscall.SIGTERM)
	// Listening would undo nohup. A terminal and its shell may each send a SIGHUP, and
	// nobody is there to mean more by the second.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(patient, syscall.SIGHUP)
	}
	// Unheard, SIGPIPE would end the program at its next line of progress, before the
	// save, if what reads stderr has gone. Heard, it only makes that write fail.
	unheeded := make(chan os.Signal, 1)
	signal.Notify(unheeded, syscall.SIGPIPE)
	var asked <-chan struct{}
	if a.caller != nil {
		asked = a.caller.Stop
	}
	go func() {
		select {
		case <-asked:
		case <-impatient:
		case <-patient:
		case <-ctx.Done():
			return
		}
		stop(errInterrupted)
		time.AfterFunc(time.Second, func() { signal.Stop(impatient) })
	}()
	return ctx, func() {
		// After a signal the program is on its way out, and a twin of it must not spoil that.
		if stop(nil); !errors.Is(context.Cause(ctx), errInterrupted) {
			signal.Stop(impatient)
			signal.Stop(patient)
			signal.Stop(unheeded)
		}
	}
}

// timeLeft returns what remains of a --max-time, which may be less than nothing.
func (a *app) timeLeft(maxTime time.Duration) time.Duration { return maxTime - time.Since(a.began) }

// limit returns a context that also ends a grace after --max-time, if there is one.
func (a *app) limit(ctx context.Context, maxTime, grace time.Duration) (context.Context, context.CancelFunc) {
	if maxTime <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, a.began.Add(maxTime).Add(grace), errOutOfTime)
}

// await shows progress while it waits for work that cannot be stopped. On a signal or
// after --max-time it returns that cause, and leaves the work to end with the program.
// So the work must write nothing, and the caller must then use none of its results.
func (a *app) await(label, activity string, maxTime time.Duration, work func() error) error {
	ctx, restore := a.interruptible()
	defer restore()
	ctx, cancel := a.limit(ctx, maxTime, workGrace)
	defer cancel()
	show, end := a.showProgress(label)
	defer end()
	show(status{activity: activity, text: activity})
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
