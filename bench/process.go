//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A usage is what a finished process printed and cost.
type usage struct {
	out                  []byte
	wall, cpu, megabytes float64
}

// unconverged is the exit status of a fit that is saved but has not converged.
const unconverged = 3

func command(name string, args ...string) usage {
	cmd, start := exec.Command(name, args...), time.Now()
	// A peer from its own environment needs that environment's compilers.
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(cmd.Path)+":"+os.Getenv("PATH"), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	out, err := cmd.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		if exit.ExitCode() != unconverged {
			log.Fatalf("%s: %v\n%s%s", cmd, err, out, exit.Stderr)
		}
	} else {
		check(err)
	}
	state := cmd.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return usage{out, time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peak / 1e6}
}

func (s *session) stickbreak(args ...string) usage { return command(s.path("stickbreak"), args...) }

// fit runs the whole command, and leaves the fit in lastFit.
func (s *session) fit(data string, flags ...string) usage {
	return s.stickbreak(slices.Concat([]string{"fit", data, "--quiet", "--force", "-o", s.lastFit()}, flags)...)
}

func (s *session) lastFit() string { return s.path("last.sbfit") }

func (s *session) write(name, text string) string {
	check(os.WriteFile(s.path(name), []byte(text), 0o600))
	return s.path(name)
}

// The mixtures from which large data are simulated.
const fiveGaussians, fourModes = "bench/gaussians.json", "bench/four-modes.json"

func (s *session) simulate(model string, rows int) string {
	path := s.path(fmt.Sprintf("%s-%d.csv", filepath.Base(model), rows))
	s.stickbreak("simulate", "--model", model, "-n", fmt.Sprint(rows), "--seed", "1", "-o", path)
	return path
}

// A peer is a script, and the check that what it needs is installed.
type peer struct {
	name, program, script string
	probe                 []string
}

func rPeer(name, rscript, library, script string) peer {
	return peer{name, rscript, script, []string{"-e", fmt.Sprintf("library(%s)", library)}}
}

func (p peer) present() bool {
	if exec.Command(p.program, p.probe...).Run() != nil {
		fmt.Printf("%s: absent\n", p.name)
		return false
	}
	return true
}

// A peerResult is one line of a peer script's output.
type peerResult struct {
	ESS       float64
	RateK     float64            `json:"ess_K_per_s"`
	RateF     map[string]float64 `json:"ess_f_per_s"`
	CPU       float64            `json:"cpu_s"`
	ARI       float64
	Converged bool
	// Elapsed is that of the whole script.
	Elapsed float64 `json:"-"`
}

func (p peer) run(args ...any) []peerResult {
	words := []string{filepath.Join("bench", "peers", p.script)}
	for _, arg := range args {
		words = append(words, fmt.Sprint(arg))
	}
	var results []peerResult
	used := command(p.program, words...)
	for line := range bytes.Lines(used.out) {
		if strings.HasPrefix(string(line), "{") {
			r := peerResult{Elapsed: used.wall}
			check(json.Unmarshal(line, &r))
			results = append(results, r)
		}
	}
	return results
}
