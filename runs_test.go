package stickbreak

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/store"
)

func mustWork(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantInputError(t *testing.T, err error, text string) {
	t.Helper()
	if _, input := errors.AsType[*InputError](err); !input || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an input error with %q", err, text)
	}
}

func fewValues() Data {
	return Columns(map[string][]float64{"x": {1.13, 2.27, 2.41, 2.93, 7.19, 7.67, 8.31}}, nil)
}

// shortRun returns the options of a run that saves to a folder of its own.
func shortRun(t *testing.T) Options {
	opt := Options{Kind: Values, Columns: []string{"x"}, Chains: 2, Warmup: new(10), Draws: 20}
	opt.Output = filepath.Join(t.TempDir(), "a.sbfit")
	return opt
}

func drawsOf(t *testing.T, r *Result) string {
	t.Helper()
	var text bytes.Buffer
	mustWork(t, r.ExportCSV(&text))
	return text.String()
}

func wantSaved(t *testing.T, path string, want *Result, files int) {
	t.Helper()
	saved, err := Open(path)
	mustWork(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	mustWork(t, err)
	if drawsOf(t, saved) != drawsOf(t, want) || len(entries) != files {
		t.Errorf("%s has %d draws, want %d, in a folder of %v", path, saved.Info().Draws, want.Info().Draws, entries)
	}
}

func TestHooksFollowTheRun(t *testing.T) {
	opt := shortRun(t)
	var events []string
	opt.Chains = 1
	opt.Progress = func(p Progress) { events = append(events, string(p.Phase)) }
	opt.Read = func(obs *Observations) { events = append(events, fmt.Sprint(obs.Len(), " rows")) }
	opt.Warn = func(message string) { t.Errorf("a small run was warned: %s", message) }
	_, err := Fit(t.Context(), fewValues(), opt)
	mustWork(t, err)
	events = slices.DeleteFunc(slices.Compact(events), func(e string) bool { return e == string(Starting) })
	if want := []string{"reading", "7 rows", "preparing", "sampling", "saving"}; !slices.Equal(events, want) {
		t.Errorf("got %q, want %q", events, want)
	}
}

func TestStopEndsABlockedRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	pipe, writer := io.Pipe()
	defer writer.Close()
	go func() {
		_, _ = io.WriteString(writer, "x\n1\n2\n")
		cancel()
	}()
	if _, err := Fit(ctx, Reader(pipe, "pipe"), shortRun(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMaxTimeLetsTheDataBeRead(t *testing.T) {
	opt := shortRun(t)
	opt.MaxTime, opt.Draws = time.Nanosecond, run.MaxSweeps
	fit, err := Fit(t.Context(), Reader(strings.NewReader("x\n1.1\n2.7\n4.2\n"), "text"), opt)
	if err != nil || fit.Data().Len() != 3 || fit.Info().Outcome != Unfinished {
		t.Errorf("got %v", err)
	}
}

func TestRunStoppedBeforeItsModelIsBuiltIsSavedAndResumes(t *testing.T) {
	opt := shortRun(t)
	whole, err := Fit(t.Context(), fewValues(), opt)
	mustWork(t, err)
	outline, err := model.Outline(whole.fit.Model.Obs, whole.fit.Model.Spec)
	mustWork(t, err)
	done, cancel := context.WithCancel(t.Context())
	cancel()
	opt.Force = true
	stopped, err := opt.sample(stop{done, done, done}, &store.Fit{Model: outline, Run: opt.newRun(outline)})
	mustWork(t, err)
	opened, err := Open(opt.Output)
	mustWork(t, err)
	for _, fit := range []*Result{stopped, opened} {
		wantInputError(t, fit.CheckDraws(), "no draws yet")
		wantInputError(t, fit.ExportCSV(io.Discard), "no draws yet")
		// Asked for answers all the same, it makes a sweep to give provisional ones.
		summary, err := fit.Summary()
		mustWork(t, err)
		if info := summary.Fit; info.Draws != 0 || !info.Provisional || info.Priors != whole.Info().Priors || summary.Converged.Density || len(summary.Partition) == 0 {
			t.Errorf("the summary is %+v", summary)
		}
		resumed, err := fit.Resume(t.Context(), 0, Control{})
		mustWork(t, err)
		if drawsOf(t, resumed) != drawsOf(t, whole) {
			t.Error("resuming gave other draws")
		}
	}
}

func TestStopInAnyPhaseLeavesNoGoroutine(t *testing.T) {
	for _, phase := range []Phase{Reading, Preparing, Sampling, Checking, Saving} {
		before, opt := runtime.NumGoroutine(), shortRun(t)
		ctx, stop := context.WithCancel(t.Context())
		opt.Draws = 0
		opt.Progress = func(p Progress) {
			if p.Phase == phase {
				stop()
			}
		}
		if phase == Saving {
			opt.CheckpointEvery = time.Nanosecond
		}
		_, err := Fit(ctx, Reader(strings.NewReader("x\n1.1\n2.7\n4.2\n"), "text"), opt)
		if ctx.Err() == nil || (err != nil) != (phase == Reading) {
			t.Errorf("a stop while %s gave %v", phase, cmp.Or(err, ctx.Err()))
		}
		stop()
		// A goroutine that has handed in its result may take a moment to end.
		for start := time.Now(); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
			if time.Since(start) > time.Minute {
				t.Fatalf("a stop while %s left %d goroutines", phase, runtime.NumGoroutine()-before)
			}
		}
	}
}

func TestFailedCheckpointIsReportedAndTriedAgain(t *testing.T) {
	opt := shortRun(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	opt.Draws, opt.CheckpointEvery = run.MaxSweeps, time.Nanosecond
	saves, failures := 0, 0
	opt.Progress = func(p Progress) {
		if p.Phase != Saving {
			return
		}
		if saves++; saves == 1 {
			mustWork(t, os.Mkdir(opt.Output, 0o700)) // in the way, as a reader is on Windows
		}
		if store.IsFit(opt.Output) {
			stop()
		}
	}
	opt.CheckpointFailed = func(error) {
		if failures++; failures == 2 {
			mustWork(t, os.Remove(opt.Output))
		}
	}
	fit, err := Fit(ctx, fewValues(), opt)
	mustWork(t, err)
	if wantSaved(t, opt.Output, fit, 1); failures != 2 {
		t.Errorf("%d failures were reported", failures)
	}
}

// A tripwire is a context that acts when it is asked whether it is done.
type tripwire struct {
	context.Context
	act func()
}

func (c tripwire) Err() error {
	c.act()
	return nil
}

func TestLastSaveIsTriedAgain(t *testing.T) {
	opt := shortRun(t)
	fit, err := Fit(t.Context(), fewValues(), opt)
	mustWork(t, err)
	mustWork(t, os.Remove(opt.Output))
	saver, err := opt.newSaver(fit.fit)
	mustWork(t, err)
	mustWork(t, os.Mkdir(opt.Output, 0o700))
	mustWork(t, saver.finish(tripwire{t.Context(), func() { mustWork(t, os.Remove(opt.Output)) }}))
	saver.Release()
	wantSaved(t, opt.Output, fit, 1)
}

func TestFitThatCannotBeSavedIsKeptElsewhere(t *testing.T) {
	temporary := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, temporary)
	}
	for _, folderGoes := range []bool{false, true} {
		opt := shortRun(t)
		folder := filepath.Dir(opt.Output)
		opt.Progress = func(p Progress) {
			switch {
			case p.Phase != Saving:
			case folderGoes:
				if os.RemoveAll(folder) != nil {
					t.Skip("a folder with an open file cannot be removed here")
				}
			default:
				mustWork(t, os.WriteFile(opt.Output, []byte("someone else's"), 0o600))
			}
		}
		fit, err := Fit(t.Context(), fewValues(), opt)
		failure, ok := errors.AsType[*SaveError](err)
		if !ok || fit == nil || !strings.Contains(err.Error(), "kept in "+map[bool]string{false: folder, true: temporary}[folderGoes]) {
			t.Fatalf("got %v", err)
		}
		wantSaved(t, failure.Rescued, fit, map[bool]int{false: 2, true: 1}[folderGoes])
	}
}

func TestTwoRunsOnOneFileLoseNoDraws(t *testing.T) {
	opt := shortRun(t)
	made, err := Fit(t.Context(), fewValues(), opt)
	mustWork(t, err)
	opened, err := Open(opt.Output)
	mustWork(t, err)
	opt.Force = true
	watched, tries := opt.Control, 0
	watched.Progress = func(p Progress) {
		if p.Phase == Preparing {
			return
		}
		tries++
		_, errResume := opened.Resume(t.Context(), 30, opt.Control)
		_, errFit := Fit(t.Context(), fewValues(), opt)
		_, errMerge := Merge([]*Result{opened}, opt.Control)
		for _, err := range []error{errResume, errFit, errMerge, opened.Save(opt.Output, true)} {
			wantInputError(t, err, "another stickbreak is sampling into")
		}
	}
	longer, err := opened.Resume(t.Context(), 40, watched)
	if mustWork(t, err); tries == 0 {
		t.Fatal("no rival was tried")
	}
	for _, stale := range []*Result{made, opened} {
		_, err = stale.Resume(t.Context(), 30, opt.Control)
		wantInputError(t, err, "has changed since it was opened")
	}
	wantSaved(t, opt.Output, longer, 1)

	// A fit may go on from the file that it last wrote, and Save still replaces on request.
	_, err = longer.Resume(t.Context(), 50, opt.Control)
	mustWork(t, err)
	mustWork(t, opened.Save(opt.Output, true))
	_, err = opened.Resume(t.Context(), 30, opt.Control)
	mustWork(t, err)
}

func TestLargeFileIsAnnouncedBeforeItIsWritten(t *testing.T) {
	const groups = 10_000
	random := rand.New(rand.NewPCG(1, 2))
	x, names := make([]float64, 2*groups), make([]string, 2*groups)
	for i := range x {
		x[i], names[i] = 10*float64(i%3)+random.NormFloat64(), fmt.Sprint(i%groups)
	}
	opt := shortRun(t)
	opt.Group, opt.Chains, opt.Warmup, opt.Draws = "g", 1, new(2), 2000
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var warnings []string
	opt.Warn = func(message string) {
		if warnings = append(warnings, message); store.IsFit(opt.Output) {
			t.Error("the file came before the warning")
		}
		stop()
	}
	_, err := Fit(ctx, Columns(map[string][]float64{"x": x}, map[string][]string{"g": names}), opt)
	mustWork(t, err)
	if len(warnings) == 0 || !strings.Contains(warnings[0], "10,000 groups") || !strings.Contains(warnings[0], "Fewer Options.Draws") {
		t.Errorf("the warnings were %q", warnings)
	}
}

func TestASavedFitSaysHowItsMovesFared(t *testing.T) {
	opt := shortRun(t)
	_, err := Fit(t.Context(), fewValues(), opt)
	mustWork(t, err)
	saved, err := Open(opt.Output)
	mustWork(t, err)
	total, acceptance := 0.0, map[string]float64{}
	for _, m := range saved.Diagnostics().Moves {
		total, acceptance[m.Name] = total+float64(m.TimeShare), float64(m.Acceptance)
	}
	if births := acceptance["birth and death"]; math.Abs(total-1) > 1e-9 || !(births > 0 && births < 1) || !math.IsNaN(acceptance["labels"]) {
		t.Errorf("the shares of time add up to %v, and the acceptances are %v", total, acceptance)
	}
}
