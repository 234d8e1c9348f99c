package cli

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/words"
)

// Log lines start firstLog into a run, and their spacing doubles up to slowestLog.
const (
	firstLog   = 5 * time.Second
	slowestLog = 5 * time.Minute
)

// showProgress returns a function that shows a run's progress, as a bar on a
// terminal and as sparse lines elsewhere, and one that ends the display.
func (a *app) showProgress(label string) (show func(stickbreak.Progress), end func()) {
	switch {
	case a.quiet:
		return nil, func() {}
	case a.terminal:
		return a.showBar(clean(label))
	}
	start, next := time.Now(), firstLog
	return func(p stickbreak.Progress) {
		if elapsed := time.Since(start); elapsed >= next {
			next = elapsed + min(elapsed, slowestLog)
			a.note("%s after %v: %s", label, elapsed.Round(time.Second), describeProgress(p))
		}
	}, func() {}
}

func (a *app) showBar(label string) (show func(stickbreak.Progress), end func()) {
	var status atomic.Pointer[string]
	status.Store(new("starting"))
	bars := mpb.New(mpb.WithOutput(a.rawStderr), mpb.WithWidth(pageWidth))
	// With a total of 0 the bar stays open when it fills, as it does at each stage.
	bar := bars.AddBar(0, mpb.BarWidth(20),
		mpb.PrependDecorators(decor.Name(label)),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return *status.Load() })))
	show = func(p stickbreak.Progress) {
		status.Store(new(describeProgress(p)))
		bar.SetTotal(int64(p.Goal), false)
		bar.SetCurrent(int64(p.Sweeps))
	}
	return show, func() {
		bar.Abort(true)
		bars.Wait()
	}
}

func describeProgress(p stickbreak.Progress) string {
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
	return text
}
