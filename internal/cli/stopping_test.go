package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantExit runs the command in this process. It must end with that status, and say text.
func wantExit(t *testing.T, status int, text string, args ...string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if got := Main(args, nil, &stdout, &stderr); got != status || !strings.Contains(stderr.String()+stdout.String(), text) {
		t.Errorf("%.200q: exit status %d, want %d with %q: %s", args, got, status, text, &stderr)
	}
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, want) {
		t.Errorf("the folder holds %q, want %q", names, want)
	}
}

// wideTable writes 500 rows of 200 columns, on which each chain takes seconds to start.
func wideTable(t *testing.T) (path, columns string) {
	const rows, width = 500, 200
	random, cells := rand.New(rand.NewPCG(1, 2)), make([]string, width)
	line := func(cell func(c int) string) string {
		for c := range cells {
			cells[c] = cell(c)
		}
		return strings.Join(cells, ",")
	}
	lines := []string{line(func(c int) string { return fmt.Sprint("v", c) })}
	for range rows {
		lines = append(lines, line(func(int) string { return fmt.Sprintf("%.4f", 1+random.ExpFloat64()) }))
	}
	path = filepath.Join(t.TempDir(), "wide.csv")
	check(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return path, lines[0]
}

// rewind puts the given chains of a saved fit back before their start.
func rewind(t *testing.T, path string, chains ...int) {
	fit, err := store.Open(path)
	check(t, err)
	fit.Run.Outcome = run.Unfinished
	for _, i := range chains {
		fit.Run.Chains[i] = run.Record{Index: fit.Run.Chains[i].Index, Provisional: true}
	}
	check(t, store.Save(path, true, fit))
}

func TestEveryCommandAnswersAFitWithNoDraws(t *testing.T) {
	for _, waiting := range [][]int{{0}, {0, 1}} {
		args, path := smallAnalysis(t)
		data, out := args[1], filepath.Join(t.TempDir(), "out")
		mustRun(t, append(args, "--draws", "5", "-o", path)...)
		whole := mustRun(t, "export", path)
		rewind(t, path, waiting...)
		for _, command := range [][]string{
			{"summary", path}, {"summary", path, "--json"}, {"density", path}, {"clusters", path}, {"weights", path},
			{"estimate", path}, {"distances", path},
			{"predict", path, data}, {"export", path}, {"export", path, "-o", out + ".zarr"}, {"compare", path, path},
			{"report", path, "-o", out + ".html"}, {"plot", path, "-o", out + ".svg"}, {"simulate", "--from", path},
		} {
			wantExit(t, exitUsage, "has no draws yet", command...)
		}
		mustRun(t, append(args, "--draws", "5", "--chains", "3", "--chain", "3", "-o", out+".third")...)
		wantExit(t, exitUnfinished, "there are no draws", "merge", path, out+".third", "-o", out+".sbfit")
		wantExit(t, exitDone, "3 chains: 5 draws each", "resume", out+".sbfit")
		mustRun(t, "resume", path, "--no-summary")
		if mustRun(t, "export", path) != whole {
			t.Error("resuming gave other draws")
		}
	}
}

// stoppedInWarmup returns a fit whose chains have started, but have no real draw.
func stoppedInWarmup(t *testing.T, data stickbreak.Data, opt stickbreak.Options) *stickbreak.Result {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	opt.Chains, opt.Warmup = 2, new(run.MaxSweeps)
	opt.Progress = func(p stickbreak.Progress) {
		if p.Phase == stickbreak.Sampling {
			stop()
		}
	}
	fit, err := stickbreak.Fit(ctx, data, opt)
	check(t, err)
	return fit
}

func oneAngle() stickbreak.Options {
	return stickbreak.Options{Kind: stickbreak.Angles, Columns: []string{"theta"}, Unit: "rad"}
}

func TestFitStoppedInWarmupGivesProvisionalAnswers(t *testing.T) {
	args, path := smallAnalysis(t)
	opt := oneAngle()
	opt.Output, opt.Draws = path, 10
	fit := stoppedInWarmup(t, stickbreak.File(args[1]), opt)
	var out bytes.Buffer
	check(t, (&app{stdout: &out, stderr: &out, began: time.Now()}).conclude(new(ending), fit, opt.Control, false))
	if text := out.String(); !strings.Contains(text, "has yet to make its first draw") || !strings.Contains(text, "Stopped by --max-time") {
		t.Error(text)
	}
	wantExit(t, exitDone, `"provisional": true`, "summary", path, "--json")
}

func TestOneDrawGivesNoRHat(t *testing.T) {
	args, path := smallAnalysis(t)
	mustRun(t, append(args, "--draws", "1", "--no-summary", "-o", path)...)
	wantExit(t, exitDone, `"rhat": null`, "summary", path, "--json")
}

func TestUnconvergedRivalsAreRankedAndNamed(t *testing.T) {
	data := stickbreak.Columns(map[string][]float64{"theta": {0.21, 0.33, 0.47, 0.52, 0.9, 1.13}}, nil)
	rivals, err := stickbreak.Rivals(data, oneAngle())
	check(t, err)
	var fits []*stickbreak.Result
	for _, rival := range rivals {
		fits = append(fits, stoppedInWarmup(t, rival.Data, rival.Options))
	}
	var out bytes.Buffer
	err = (&app{quiet: true}).reportRivals(rivals, fits, true, &output{stdout: &out})
	if _, ok := errors.AsType[*unfinishedError](err); !ok || !strings.Contains(err.Error(), "did not converge") || strings.Count(out.String(), `"converged": false`) != len(rivals) {
		t.Errorf("got %v after %s", err, &out)
	}
}

func TestMaxTimeCountsFromTheStartOfTheCommand(t *testing.T) {
	a := &app{quiet: true, began: time.Now().Add(-time.Hour)}
	var given time.Duration
	_, _, err := a.sample("", stickbreak.Control{MaxTime: 3 * time.Hour}, func(_ context.Context, c stickbreak.Control) (*stickbreak.Result, error) {
		given = c.MaxTime
		return nil, nil
	})
	if err != nil || given > 2*time.Hour || given < time.Hour {
		t.Errorf("the library was given %v (%v)", given, err)
	}
	endless := func() error {
		<-t.Context().Done()
		return nil
	}
	if err := a.await("", "", time.Minute, endless); !errors.Is(err, errOutOfTime) {
		t.Errorf("got %v from work that does not end", err)
	}
}

func TestCallThatWasLeftReadingGoesNoFurther(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	stop(errInterrupted)
	checked, ended, wentOn := make(chan struct{}), make(chan struct{}), false
	c := stickbreak.Control{Progress: func(stickbreak.Progress) {}}
	_, err := leavingReaders(ctx, c, func(_ context.Context, c stickbreak.Control) (*stickbreak.Result, error) {
		defer close(ended)
		<-checked
		c.Progress(stickbreak.Progress{Phase: stickbreak.Preparing})
		wentOn = true
		return nil, nil
	})
	close(checked)
	if <-ended; wentOn || !errors.Is(err, errInterrupted) {
		t.Errorf("got %v; the call went on: %v", err, wentOn)
	}
}

func TestWarningsOfARunAreNotSilencedByQuiet(t *testing.T) {
	var stderr bytes.Buffer
	a := &app{quiet: true, stderr: &stderr}
	_, _, err := a.sample("", stickbreak.Control{}, func(_ context.Context, c stickbreak.Control) (*stickbreak.Result, error) {
		c.CheckpointFailed(io.ErrShortWrite)
		c.Warn("It is large.")
		return nil, nil
	})
	if text := stderr.String(); err != nil || !strings.Contains(text, "checkpoint failed: short write") || !strings.Contains(text, "It is large.") {
		t.Errorf("got %v and %q", err, text)
	}
}

// A lineSink passes on each write that is being waited for.
type lineSink chan string

func (s lineSink) Write(p []byte) (int, error) {
	select {
	case s <- string(p):
	default:
	}
	return len(p), nil
}

func TestFirstLogLineIsTimedFromTheStartOfTheCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // its clock is simulated
		lines := make(lineSink)
		a := &app{stderr: lines, began: time.Now()}
		time.Sleep(firstLog * 9 / 10)
		_, end := a.showProgress("Sampling")
		defer end()
		if <-lines; time.Since(a.began) > firstLog+logPoll {
			t.Errorf("the first line came after %v", time.Since(a.began))
		}
	})
}

func TestLogLinesThinOutButNameEachLongActivity(t *testing.T) {
	schedule := newLogSchedule()
	var lines []int
	for second := range 100 {
		activity := "reading"
		switch {
		case second >= 20 && second < 25, second >= 70 && second < 75:
			activity = "saving"
		case second >= 5:
			activity = "sampling"
		}
		if schedule.due(time.Duration(second)*time.Second, activity) {
			lines = append(lines, second)
		}
	}
	if want := []int{1, 2, 4, 6, 12, 21, 42, 84}; !slices.Equal(lines, want) {
		t.Errorf("lines came after %v seconds, want %v", lines, want)
	}
}
