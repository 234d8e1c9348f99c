//go:build unix

package cli

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stickbreak/stickbreak"
)

// startEndless starts a process that checkpoints often and will not end by itself.
func startEndless(t *testing.T, args ...string) (*exec.Cmd, *bytes.Buffer) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "stickbreak", slices.Concat(args, []string{"--draws", "100000000", "--checkpoint", "1ns"})...)
	stderr := new(bytes.Buffer)
	command.Stderr = stderr
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return command, stderr
}

// await returns once a file matches the pattern.
func await(t *testing.T, pattern string) {
	t.Helper()
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(100 * time.Microsecond) {
		if found, _ := filepath.Glob(pattern); found != nil {
			return
		}
	}
	t.Fatalf("%s never appeared", pattern)
}

func TestSignalSavesAFitThatResumesExactly(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		args, path := smallAnalysis(t)
		command, stderr := startEndless(t, append(args, "-o", path)...)
		await(t, path)
		if err := command.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if status := exitStatus(command.Wait()); status != exitUnfinished || !strings.Contains(stderr.String(), "stickbreak resume") {
			t.Fatalf("%v: exit status %d: %s", signal, status, stderr)
		}
		fit, err := stickbreak.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		total := strconv.Itoa(fit.Info().Sweeps + 10)
		mustRun(t, "resume", path, "--draws", total, "--no-summary")
		mustRun(t, append(args, "--draws", total, "-o", path+"2")...)
		if mustRun(t, "export", path) != mustRun(t, "export", path+"2") {
			t.Errorf("%v changed the draws", signal)
		}
	}
}

func TestKillLeavesAFileThatOpensOrNone(t *testing.T) {
	args, path := smallAnalysis(t)
	random := rand.New(rand.NewPCG(1, 2))
	temporary := filepath.Join(filepath.Dir(path), ".*.tmp")
	for kill := range 50 {
		// Each fresh run is killed once, and then four times more as it is resumed.
		var command *exec.Cmd
		_, err := os.Stat(path)
		earlier := err == nil && kill%5 != 0
		if earlier {
			command, _ = startEndless(t, "resume", path)
		} else {
			os.Remove(path)
			command, _ = startEndless(t, append(args, "-o", path)...)
		}
		time.Sleep(time.Duration(random.IntN(100_000)) * time.Microsecond)
		if kill%2 == 1 {
			await(t, temporary) // aim at the middle of a save
		}
		if err := command.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		if status := exitStatus(command.Wait()); status != -1 {
			t.Fatalf("kill %d: the process had ended with status %d", kill, status)
		}
		if _, err := os.Stat(path); earlier || !errors.Is(err, fs.ErrNotExist) {
			if _, err := stickbreak.Open(path); err != nil {
				t.Fatalf("kill %d: %v", kill, err)
			}
		}
		leftovers, _ := filepath.Glob(temporary)
		for _, name := range leftovers {
			os.Remove(name)
		}
	}
}
