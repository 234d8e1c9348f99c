package cli

import (
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/bridge"
	"github.com/stickbreak/stickbreak/internal/words"
)

// Log lines start firstLog into a piece of work, and their spacing doubles up to
// slowestLog. Each activity that lasts firstLog also gets one, the first time it does.
const (
	firstLog   = time.Second
	slowestLog = 5 * time.Minute
	logPoll    = 50 * time.Millisecond
)

// liveEvery is how often a console of R or Python redraws its line of progress.
const liveEvery = 250 * time.Millisecond

// A status is what the program is doing.
type status struct {
	// activity names it, and text describes it as it now stands.
	activity, text string
	done, goal     int
}

// showProgress returns a function that sets the status, which shows as a bar on a
// terminal and as sparse lines elsewhere, and one that ends the display. The display
// keeps its own time, so it moves however long the work goes without a word.
func (a *app) showProgress(label string) (show func(status), end func()) {
	switch {
	case a.quiet:
		return func(status) {}, func() {}
	case a.terminal:
		return a.showBar(words.OneLine(label))
	}
	live := a.caller != nil && a.caller.Live
	var latest atomic.Pointer[status]
	latest.Store(&status{text: "starting"})
	quit := make(chan struct{})
	var logger sync.WaitGroup
	logger.Go(func() {
		schedule, ticker := newLogSchedule(), time.NewTicker(logPoll)
		defer ticker.Stop()
		// Stages too short for a line of their own must not add up to a long silence.
		start := a.began
		if a.logged {
			start = time.Now()
		}
		drawn := time.Now()
		for {
			select {
			case <-quit:
				return
			case <-ticker.C:
			}
			s := latest.Load()
			line := fmt.Sprintf("%s after %v: %s", label, time.Since(a.began).Round(time.Second), s.text)
			switch {
			case live && time.Since(drawn) >= liveEvery:
				a.tell(bridge.Progress, "%s", line)
				drawn = time.Now()
			case !live && schedule.due(time.Since(start), s.activity):
				a.note("%s", line)
				a.logged = true
			}
		}
	})
	return func(s status) { latest.Store(&s) }, func() {
		close(quit)
		if logger.Wait(); live {
			a.tell(bridge.Progress, "")
		}
	}
}

// A logSchedule says when to write a line of progress.
type logSchedule struct {
	next time.Duration
	// activity has gone on since that time. logged holds those that have had a line.
	activity string
	since    time.Duration
	logged   map[string]bool
}

func newLogSchedule() *logSchedule { return &logSchedule{next: firstLog, logged: map[string]bool{}} }

func (s *logSchedule) due(now time.Duration, activity string) bool {
	if activity != s.activity {
		s.activity, s.since = activity, now
	}
	if now < s.next && (s.logged[activity] || now-s.since < firstLog) {
		return false
	}
	s.next, s.logged[activity] = now+min(now, slowestLog), true
	return true
}

func (a *app) showBar(label string) (show func(status), end func()) {
	var text atomic.Pointer[string]
	text.Store(new("starting"))
	bars := mpb.New(mpb.WithOutput(a.rawStderr), mpb.WithWidth(document.Width))
	// With a total of 0 the bar stays open when it fills, as it does at each stage.
	bar := bars.AddBar(0, mpb.BarWidth(20),
		mpb.PrependDecorators(decor.Name(label)),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string {
			return fmt.Sprintf("%v, %s", time.Since(a.began).Round(time.Second), *text.Load())
		})))
	show = func(s status) {
		text.Store(&s.text)
		bar.SetTotal(int64(s.goal), false)
		bar.SetCurrent(int64(s.done))
	}
	// Written past the bar, a warning would be rubbed out when the bar is next drawn.
	stderr := a.swapStderr(words.VisibleWriter(bars))
	return show, func() {
		a.swapStderr(stderr)
		bar.Abort(true)
		bars.Wait()
	}
}

func (a *app) swapStderr(w io.Writer) (old io.Writer) {
	a.telling.Lock()
	defer a.telling.Unlock()
	old, a.stderr = a.stderr, w
	return old
}

func statusOf(p stickbreak.Progress) status {
	return status{activity: string(p.Phase), text: describeProgress(p), done: p.Sweeps, goal: p.Goal}
}

func describeProgress(p stickbreak.Progress) string {
	switch p.Phase {
	case stickbreak.Reading:
		return "reading the data"
	case stickbreak.Preparing:
		return "building the model"
	case stickbreak.Starting:
		return fmt.Sprintf("starting the chains, %d of %d done", p.Started, p.Chains)
	case stickbreak.Checking:
		return "checking convergence"
	case stickbreak.Saving:
		return "saving the fit"
	}
	text := fmt.Sprintf("sweep %s of %s", words.Int(p.Sweeps), words.Int(p.Goal))
	switch {
	case p.Warming:
		return "warm-up, " + text
	case p.Stage > 0:
		text = fmt.Sprintf("stage %d, %s", p.Stage, text)
	}
	if !math.IsNaN(p.RHat) {
		text += fmt.Sprintf(", R-hat %s, ESS %s", words.Fixed(p.RHat, 3), words.Fixed(p.ESS, 0))
	}
	if p.Left > 0 {
		text += ", about " + words.Duration(p.Left) + " to go"
	}
	return text
}
