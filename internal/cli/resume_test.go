package cli

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/store"
)

// mustRun runs the command in this process, and returns its stdout.
func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := Main(args, nil, &stdout, &stderr); status != exitDone {
		t.Fatalf("%q: exit status %d: %s", args, status, &stderr)
	}
	return stdout.String()
}

// smallAnalysis returns the arguments of a quick fit, and a path for it.
func smallAnalysis(t *testing.T) (args []string, path string) {
	dir := t.TempDir()
	data := filepath.Join(dir, "angles.csv")
	mustRun(t, "simulate", "--example", "4.1", "-n", "100", "-o", data)
	return []string{"fit", data, "--angles", "theta", "--unit", "rad", "--warmup", "20", "--chains", "2", "--no-summary"}, filepath.Join(dir, "a.sbfit")
}

func TestSpentBudgetEndsWithStatus3AndResumeRenewsIt(t *testing.T) {
	args, path := smallAnalysis(t)
	mustRun(t, append(args, "--mixing", "single", "--draws", "1", "-o", path)...)
	// Turn the fit into an automatic run that is checked too early, and has no budget left.
	fit, err := store.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	fit.Run.Plan.Draws, fit.Run.Plan.FirstCheck, fit.Run.BudgetFrom, fit.Run.Outcome = 0, 10, -1e15, "unfinished"
	if err := store.Save(path, true, fit); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if status := Main([]string{"resume", path}, nil, &out, &out); status != exitUnfinished || !strings.Contains(out.String(), "budget of work ran out") {
		t.Fatalf("exit status %d: %s", status, &out)
	}
	if summary := mustRun(t, "resume", path); !strings.Contains(summary, "The density has converged") {
		t.Error(summary)
	}
}
