//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/testenv"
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
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if signal == syscall.SIGHUP && underNohup() {
			continue
		}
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
		wantFiles(t, filepath.Dir(path), "a.sbfit", "angles.csv")
		total := strconv.Itoa(fit.Info().Sweeps + 10)
		mustRun(t, "resume", path, "--draws", total, "--no-summary")
		mustRun(t, append(args, "--draws", total, "-o", path+"2")...)
		if mustRun(t, "export", path) != mustRun(t, "export", path+"2") {
			t.Errorf("%v changed the draws", signal)
		}
	}
}

// underNohup reports whether the processes that tests start will ignore SIGHUP.
func underNohup() bool { return signal.Ignored(syscall.SIGHUP) }

func send(t *testing.T, command *exec.Cmd, s os.Signal) {
	t.Helper()
	if err := command.Process.Signal(s); err != nil {
		t.Fatal(err)
	}
}

func TestNohupIsRespected(t *testing.T) {
	args, path := smallAnalysis(t)
	shell := []string{"-c", `trap "" HUP; exec stickbreak "$@"`, "sh"}
	command := exec.CommandContext(t.Context(), "sh", slices.Concat(shell, args, []string{"-o", path, "--draws", "100000000", "--checkpoint", "1ns"})...)
	check(t, command.Start())
	await(t, path)
	send(t, command, syscall.SIGHUP)
	// A run that had stopped would save at most once more.
	for range 4 {
		check(t, os.Remove(path))
		await(t, path)
	}
	send(t, command, syscall.SIGTERM)
	if status := exitStatus(command.Wait()); status != exitUnfinished {
		t.Errorf("exit status %d", status)
	}
}

func TestRunSavesThoughNothingReadsItsMessages(t *testing.T) {
	args, path := smallAnalysis(t)
	command := exec.CommandContext(t.Context(), "stickbreak", append(args, "-o", path, "--draws", "100000000", "--checkpoint", "1ns")...)
	stderr, err := command.StderrPipe()
	check(t, err)
	check(t, command.Start())
	await(t, path)
	check(t, stderr.Close())
	send(t, command, syscall.SIGTERM)
	if status := exitStatus(command.Wait()); status != exitUnfinished {
		t.Errorf("exit status %d", status)
	}
}

// startWatched starts the command, and returns once it has logged a line with this text.
func startWatched(t *testing.T, stdin io.Reader, text string, args ...string) (command *exec.Cmd, rest io.Reader) {
	t.Helper()
	command = exec.CommandContext(t.Context(), "stickbreak", args...)
	command.Stdin = stdin
	stderr, err := command.StderrPipe()
	check(t, err)
	check(t, command.Start())
	for lines := bufio.NewReader(stderr); ; {
		line, err := lines.ReadString('\n')
		if strings.Contains(line, text) {
			return command, lines
		}
		if err != nil {
			t.Fatalf("no line said %q", text)
		}
	}
}

func wantEnd(t *testing.T, command *exec.Cmd, stderr io.Reader, status int, text string) {
	t.Helper()
	said, err := io.ReadAll(stderr)
	check(t, err)
	if got := exitStatus(command.Wait()); got != status || !bytes.Contains(said, []byte(text)) {
		t.Errorf("exit status %d, want %d with %q: %s", got, status, text, said)
	}
}

func TestSilentPipeShowsProgressAndStops(t *testing.T) {
	t.Parallel()
	silent, writer, err := os.Pipe()
	check(t, err)
	defer silent.Close()
	defer writer.Close()
	dir := t.TempDir()
	command, stderr := startWatched(t, silent, "reading the data", "fit", "-", "--values", "x", "-o", filepath.Join(dir, "a.sbfit"))
	send(t, command, syscall.SIGTERM)
	wantEnd(t, command, stderr, exitFailure, "interrupted while reading the data")
	command, stderr = startWatched(t, silent, "reading the data", "compare", "-", "--angles", "x", "--max-time", "3s")
	wantEnd(t, command, stderr, exitFailure, "--max-time ran out while reading the data")
	wantFiles(t, dir)
}

func TestLongStartShowsProgressAndIsSaved(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"--values", "--parts"} {
		data, columns := wideTable(t)
		path := filepath.Join(filepath.Dir(data), "a.sbfit")
		command, stderr := startWatched(t, nil, "starting the chains", "fit", data, kind, columns, "--chains", "64", "--threads", "1", "-o", path)
		send(t, command, syscall.SIGTERM)
		wantEnd(t, command, stderr, exitUnfinished, "stickbreak resume")
		command, stderr = startWatched(t, nil, "starting the chains", "resume", path, "--threads", "1")
		wantExit(t, exitUsage, "another stickbreak is sampling into", "resume", path)
		// A killed run leaves no lock that holds.
		send(t, command, syscall.SIGKILL)
		wantEnd(t, command, stderr, -1, "")
		wantExit(t, exitUnfinished, "no draws yet", "resume", path, "--threads", "1", "--max-time", "1s")
		wantFiles(t, filepath.Dir(data), "a.sbfit", "wide.csv")
	}
}

func TestManyPartsWithZerosStopAtMaxTimeAndAreSaved(t *testing.T) {
	if testing.Short() {
		t.Skip("under the race detector, reading the file can use up the time")
	}
	t.Parallel()
	path := filepath.Join(t.TempDir(), "a.sbfit")
	command, stderr := startWatched(t, nil, "Sampling after", "fit", testenv.Testdata("cases/otu200.csv"),
		"--parts", "v0:v199", "--max-time", "3s", "--threads", "1", "-o", path)
	wantEnd(t, command, stderr, exitUnfinished, "--max-time ran out")
	_, err := stickbreak.Open(path)
	check(t, err)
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
