//go:build linux

package cli

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

// onCluster is set in the environment of the copy of this test that has a cluster.
const onCluster = "STICKBREAK_TEST_ON_CLUSTER"

func TestSlurmWithoutSbatch(t *testing.T) {
	args, path := smallAnalysis(t)
	t.Setenv("PATH", t.TempDir())
	var out bytes.Buffer
	if status := Main(append(args, "--slurm", "-o", path), nil, &out, &out); status != exitUsage || !strings.Contains(out.String(), "--slurm needs sbatch") {
		t.Errorf("exit status %d: %s", status, &out)
	}
}

// TestRealSlurm runs itself again beside a throwaway cluster, and never uses another.
func TestRealSlurm(t *testing.T) {
	if os.Getenv(onCluster) != "" {
		// These change what the others would see, so they run first and alone.
		t.Run("variables", testVariables)
		t.Run("sbatch times out", testSbatchTimesOut)
		for name, test := range map[string]func(*testing.T){
			"hostile names": testHostileNames, "automatic stopping": testAutomaticStopping, "compare": testCompare,
			"killed task": testKilledTask, "requeue": testRequeue, "Ctrl-C": testCtrlC,
			"cancelled array": testCancelledArray, "MaxArraySize": testMaxArraySize, "Parquet folder": testParquetFolder,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t)
			})
		}
		return
	}
	if testing.Short() {
		t.Skip("starts a cluster")
	}
	for _, program := range []string{"slurmctld", "slurmd", "sbatch", "munged", "ip"} {
		testenv.Program(t, program)
	}
	testenv.Need(t, exec.Command("unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child", "true").Run())
	command := exec.Command(filepath.Join(testenv.Root(), "scripts", "with-slurm"),
		os.Args[0], "-test.run=^TestRealSlurm$", "-test.v", "-test.parallel=6", "-test.timeout=8m")
	command.Env = append(os.Environ(), onCluster+"=1")
	out, err := command.CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Fatal(err)
	}
}

// A submitter is a stickbreak --slurm that runs in the background.
type submitter struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr string // the files to which they go
}

func submit(t *testing.T, dir, stdin string, args ...string) *submitter {
	t.Helper()
	create := func() *os.File {
		file, err := os.Create(filepath.Join(t.TempDir(), "output"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { file.Close() })
		return file
	}
	stdout, stderr := create(), create()
	command := exec.CommandContext(t.Context(), "stickbreak", slices.Concat(args, []string{"--slurm"})...)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = dir, strings.NewReader(stdin), stdout, stderr
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return &submitter{t, command, stdout.Name(), stderr.Name()}
}

// contents returns what a file holds so far.
func contents(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// awaitMatch waits for text to match a pattern, and returns the last group of the match.
func awaitMatch(t *testing.T, pattern string, text func() string) string {
	t.Helper()
	for start := time.Now(); time.Since(start) < 3*time.Minute; time.Sleep(50 * time.Millisecond) {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(text()); match != nil {
			return match[len(match)-1]
		}
	}
	t.Fatalf("%s never matched: %s", pattern, text())
	return ""
}

// job returns the id of the first array that was submitted.
func (s *submitter) job() string {
	s.t.Helper()
	return awaitMatch(s.t, `as job (\d+),`, func() string { return contents(s.stderr) })
}

// ends waits for an exit status, and for stderr to match the patterns.
func (s *submitter) ends(want int, patterns ...string) {
	s.t.Helper()
	status := exitStatus(s.command.Wait())
	for _, pattern := range append(patterns, "") {
		if stderr := contents(s.stderr); status != want || !regexp.MustCompile(pattern).MatchString(stderr) {
			s.t.Fatalf("want exit status %d and %q, got %d: %s", want, pattern, status, stderr)
		}
	}
}

func tellSlurm(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command(args[0], args[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v: %s", args, err, out)
	}
	return string(out)
}

// mustEqualLocal compares the draws in path with those of args run here, and checks
// that the work folder is gone.
func mustEqualLocal(t *testing.T, path string, args []string) {
	t.Helper()
	local := filepath.Join(t.TempDir(), "local.sbfit")
	mustRun(t, slices.Concat(args, []string{"-o", local})...)
	if mustRun(t, "export", path) != mustRun(t, "export", local) {
		t.Error("the draws differ from the local run's")
	}
	if _, err := os.Stat(path + workExtension); err == nil {
		t.Error("the work folder remains")
	}
}

func testHostileNames(t *testing.T) {
	const hostile = "%j %a \\ $(touch oops) `touch oops`; 'é*"
	dir := filepath.Join(t.TempDir(), hostile+"\n#SBATCH --hold\"")
	data := filepath.Join(dir, "-"+hostile+".csv")
	_, rows, _ := strings.Cut(mustRun(t, "simulate", "--example", "4.1", "-n", "50"), "\n")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(data, []byte(`"`+hostile+"\",label\n"+rows), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"fit", data, "--angles", hostile, "--unit", "rad", "--chains", "2", "--warmup", "20", "--draws", "50", "--no-summary"}
	submit(t, dir, "", args...).ends(exitDone, "Submitted 2 tasks")
	mustEqualLocal(t, strings.TrimSuffix(data, ".csv")+fitExtension, args)
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("the folder holds %v", left)
	}
}

func testParquetFolder(t *testing.T) {
	type row struct {
		X float64 `parquet:"x"`
	}
	dir := t.TempDir()
	data := filepath.Join(dir, "survey")
	for s, site := range []string{"site=north", "site=south"} {
		rows := make([]row, 20)
		for i := range rows {
			rows[i].X = float64(5*s) + math.Sin(float64(i))
		}
		folder := filepath.Join(data, site)
		if err := errors.Join(os.MkdirAll(folder, 0o700), parquet.WriteFile(filepath.Join(folder, "part-0.parquet"), rows)); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"fit", data, "--values", "x", "--group", "site", "--chains", "2", "--warmup", "20", "--draws", "20", "--no-summary"}
	submit(t, dir, "", args...).ends(exitDone, "Submitted 2 tasks")
	mustEqualLocal(t, data+fitExtension, args)
	if summary := mustRun(t, "summary", data+fitExtension, "--json"); strings.Contains(summary, workExtension) {
		t.Errorf("the fit names the copy of its data: %s", summary)
	}
}

func testAutomaticStopping(t *testing.T) {
	args, path := smallAnalysis(t)
	mustRun(t, "simulate", "--example", "4.1", "-n", "1500", "-o", args[1]) // enough to need several stages
	piped := slices.Concat([]string{"fit", "-", "-o", path}, args[2:])
	submit(t, "", contents(args[1]), piped...).ends(exitDone, "stage 2")
	mustEqualLocal(t, path, args)
}

func testCompare(t *testing.T) {
	fit, path := smallAnalysis(t)
	args := []string{"compare", fit[1], "--angles", "theta", "--unit", "rad", "--chains", "2", "--warmup", "20", "--draws", "30"}
	dir := filepath.Dir(path)
	s := submit(t, dir, "", append(args, "--save", "fits")...)
	s.ends(exitDone, "Submitted 12 tasks")
	if got, want := contents(s.stdout), mustRun(t, args...); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if saved, _ := os.ReadDir(filepath.Join(dir, "fits")); len(saved) != 6 {
		t.Errorf("saved %v", saved)
	}
}

// slowAnalysis is like smallAnalysis, with chains long enough to be caught midway.
func slowAnalysis(t *testing.T) (args []string, path string) {
	args, path = smallAnalysis(t)
	return append(args, "--draws", "100", "--thin", "100"), path
}

func testKilledTask(t *testing.T) {
	args, path := slowAnalysis(t)
	command := slices.Concat(args, []string{"-o", path, "--checkpoint", "1ns"})
	s := submit(t, "", "", command...)
	job := s.job()
	await(t, filepath.Join(path+workExtension, "*", "task-2.sbfit"))
	tellSlurm(t, "scancel", "--signal=KILL", "--batch", job+"_2")
	log := filepath.Join(path+workExtension, "task-2.log")
	s.ends(exitFailure, "1 task did not finish", `chain 2 \(job `+job+`_2, \w+\): see `+regexp.QuoteMeta(log))

	s = submit(t, "", "", command...)
	awaitMatch(t, "Resuming chain 2 from sweep", func() string { return contents(log) })
	s.ends(exitDone, "Submitted 1 task as")
	mustEqualLocal(t, path, args)
}

func testRequeue(t *testing.T) {
	args, path := slowAnalysis(t)
	s := submit(t, "", "", slices.Concat(args, []string{"-o", path})...)
	task := s.job() + "_1"
	await(t, filepath.Join(path+workExtension, "*", "task-1.json"))
	tellSlurm(t, "scontrol", "requeue", task)
	awaitMatch(t, "PENDING", func() string { return tellSlurm(t, "squeue", "--format=%T", "--jobs="+task) })
	// Slurm would hold the task for two minutes. It must not start in the second in which it ended.
	tellSlurm(t, "scontrol", "update", "JobId="+task, "StartTime=now+2")
	log := func() string { return contents(filepath.Join(path+workExtension, "task-1.log")) }
	saved := awaitMatch(t, `saved at sweep (\d+)`, log)
	awaitMatch(t, "Resuming chain 1 from sweep "+saved+"\n", log)
	s.ends(exitDone)
	mustEqualLocal(t, path, args)
}

func testCtrlC(t *testing.T) {
	args, path := smallAnalysis(t)
	args = append(args, "--draws", "50")
	command := slices.Concat(args, []string{"-o", path})
	submit(t, "", "", append(slices.Clip(command), "--sbatch=--partition=absent")...).ends(exitFailure, "sbatch failed.*invalid partition")

	s := submit(t, "", "", append(slices.Clip(command), "--sbatch=--hold")...)
	job := s.job()
	if err := s.command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	s.ends(exitUnfinished, "The tasks go on", "scancel --name stickbreak-")

	s = submit(t, "", "", command...)
	awaitMatch(t, `2 waiting \(JobHeldUser\)`, func() string { return contents(s.stderr) })
	tellSlurm(t, "scontrol", "release", job)
	s.ends(exitDone)
	if stderr := contents(s.stderr); strings.Contains(stderr, "Submitted") {
		t.Errorf("queued tasks were submitted again: %s", stderr)
	}
	mustEqualLocal(t, path, args)
}

func testCancelledArray(t *testing.T) {
	args, path := smallAnalysis(t)
	s := submit(t, "", "", append(args, "-o", path, "--sbatch=--hold")...)
	tellSlurm(t, "scancel", "--name", strings.Fields(tellSlurm(t, "squeue", "--noheader", "--format=%j", "--jobs="+s.job()))[0])
	s.ends(exitFailure, `chain 2 \(job \d+_2, CANCELLED\): it was cancelled before it started`)
}

func testMaxArraySize(t *testing.T) {
	args, path := smallAnalysis(t)
	args = append(args, "-o", path, "--draws", "20")
	submit(t, "", "", append(slices.Clip(args), "--chains", "1001")...).ends(exitUsage, "MaxArraySize of 1001 allows 1000: give --chains 1000 or fewer")
	// The advice must not run into a work folder with the old number.
	submit(t, "", "", args...).ends(exitDone)
}

func testVariables(t *testing.T) {
	args, path := smallAnalysis(t)
	for name, value := range map[string]string{"WAIT": "1", "JOB_NAME": "other", "ARRAY_INX": "7", "TIMELIMIT": "17"} {
		t.Setenv("SBATCH_"+name, value)
	}
	// --comment lacks its value, and so takes the word after it.
	s := submit(t, "", "", append(args, "-o", path, "--draws", "20", "--sbatch=--hold", "--sbatch=--comment")...)
	job := s.job()
	if got := tellSlurm(t, "squeue", "--noheader", "--format=%K %l %j", "--jobs="+job); !strings.HasPrefix(got, "1-2 17:00 stickbreak-") {
		t.Errorf("the queue holds %s", got)
	}
	tellSlurm(t, "scontrol", "release", job)
	s.ends(exitDone)
}

// testSbatchTimesOut stops the controller while sbatch calls it. It then accepts the job,
// after sbatch has given up.
func testSbatchTimesOut(t *testing.T) {
	args, path := smallAnalysis(t)
	args = append(args, "--draws", "20")
	controller, err := strconv.Atoi(strings.TrimSpace(contents(filepath.Join(filepath.Dir(os.Getenv("SLURM_CONF")), "controller.pid"))))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	wrapper := fmt.Sprintf("#!/bin/sh\ntrap 'kill -CONT %d' EXIT\nkill -STOP %[1]d\necho call >>\"$0.calls\"\n%s \"$@\"\n", controller, testenv.Program(t, "sbatch"))
	if err := os.WriteFile(filepath.Join(dir, "sbatch"), []byte(wrapper), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	submit(t, "", "", slices.Concat(args, []string{"-o", path})...).ends(exitDone, "timed out", "Submitted 2 tasks")
	if calls := contents(filepath.Join(dir, "sbatch.calls")); calls != "call\n" {
		t.Errorf("the calls of sbatch were %q", calls)
	}
	mustEqualLocal(t, path, args)
}
