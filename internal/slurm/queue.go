package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stickbreak/stickbreak/internal/input"
)

// script is the same for every job. Its arguments, which Slurm hands over as they are,
// are the work folder and a command. With exec, Slurm's SIGTERM reaches the task.
//
// The script opens the log itself, because Slurm expands % and \ in the whole path of
// an --output, even in the folder that a relative name leaves out.
const script = `#!/bin/sh
exec >>"$1/task-$SLURM_ARRAY_TASK_ID.log" 2>&1
shift
exec "$@" --task "$SLURM_ARRAY_TASK_ID" --threads "$SLURM_CPUS_ON_NODE"
`

// finalStates lists the states from which a task does not go on by itself.
var finalStates = []string{
	"BOOT_FAIL", cancelled, completed, "DEADLINE", "FAILED", "NODE_FAIL", outOfMemory, "PREEMPTED", "REVOKED", timedOut,
}

const (
	completed   = "COMPLETED"
	pending     = "PENDING"
	cancelled   = "CANCELLED"
	outOfMemory = "OUT_OF_MEMORY"
	timedOut    = "TIMEOUT"
)

// restOfArray is the task of an entry for all the tasks that were waiting when their
// array ended. Slurm forgets their numbers.
const restOfArray = 0

// After these errors of sbatch, the job may or may not be in the queue.
var (
	errBusy = errors.New("the controller is busy or out of reach")
	errNoID = errors.New("sbatch gave no job id")
)

// busyComplaint matches what Slurm's programs say of a fault that is likely to pass.
var busyComplaint = regexp.MustCompile(`(?i)timed out|unable to contact slurm controller|communication \w+ failure|zero bytes were transmitted|` +
	`connection (refused|reset)|standby mode|temporarily|try again`)

// callLimit is how long one of Slurm's programs may take. It outlasts the two minutes
// for which sbatch itself retries when the queue is full.
const callLimit = 5 * time.Minute

// An entry is what the queue knows of one task of one array.
type entry struct {
	array         string
	task          int
	state, reason string
}

func (e entry) active() bool { return !slices.Contains(finalStates, e.state) }

// A queue runs the tasks of a work folder.
type queue interface {
	// submit queues tasks that go to the end of a stage, and returns their array's id.
	submit(ctx context.Context, f *folder, stage int, tasks []int) (string, error)
	// list returns the tasks that are queued, running or lately ended.
	list(ctx context.Context, f *folder) ([]entry, error)
}

// A cluster is the queue behind sbatch and squeue.
type cluster struct {
	options []string
	command func(Task) []string
}

func newCluster(job Job) (*cluster, error) {
	if err := checkOptions(job.Sbatch); err != nil {
		return nil, err
	}
	for _, program := range []string{"sbatch", "squeue"} {
		if _, err := exec.LookPath(program); err != nil {
			return nil, input.Errorf("--slurm needs %s, which is not on the PATH: run this on a cluster's login node, or leave out --slurm to sample here", program)
		}
	}
	return &cluster{options: job.Sbatch, command: job.TaskCommand}, nil
}

// sbatchArguments puts the user's options after the defaults, which they may override.
// --parsable is on both sides, because an option that lacks its value takes the next word.
func (c *cluster) sbatchArguments(f *folder, stage int, tasks []int) []string {
	return slices.Concat([]string{"--parsable"}, defaultOptions(), c.options, []string{
		"--parsable", "--job-name=" + f.Name, "--array=" + ranges(tasks), f.file(scriptFile), f.path,
	}, c.command(Task{Folder: f.path, Name: f.Name, Stage: stage}))
}

// ranges writes rising numbers as in 1-4,7, which keeps a large array within one argument.
func ranges(tasks []int) string {
	var parts []string
	for i := 0; i < len(tasks); i++ {
		first, part := i, strconv.Itoa(tasks[i])
		for i+1 < len(tasks) && tasks[i+1] == tasks[i]+1 {
			i++
		}
		if i > first {
			part += "-" + strconv.Itoa(tasks[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

// jobID matches sbatch's answer, ID or ID;CLUSTER. Some sites print a banner around it.
var jobID = regexp.MustCompile(`(?m)^(\d+)(;\S+)?$`)

func (c *cluster) submit(ctx context.Context, f *folder, stage int, tasks []int) (string, error) {
	out, err := call(ctx, "sbatch", c.sbatchArguments(f, stage, tasks)...)
	ids := jobID.FindAllStringSubmatch(out, -1)
	switch {
	case err == nil && ids == nil:
		return "", errNoID
	case err == nil:
		return ids[len(ids)-1][1], nil
	case errors.Is(err, errBusy):
		return "", err
	case strings.Contains(err.Error(), badArray):
		return "", explainLimit(ctx, &f.plan, err)
	}
	return "", fmt.Errorf("%w. Add or correct the option with --sbatch, or correct your SBATCH_ variables, and run the command again", err)
}

// list asks by name and not by id, which also finds an array whose submitter died
// before sbatch answered.
func (c *cluster) list(ctx context.Context, f *folder) ([]entry, error) {
	out, err := call(ctx, "squeue", "--noheader", "--all", "--array", "--states=all", "--name="+f.Name, "--format=%F|%K|%T|%r")
	if err != nil {
		return nil, err
	}
	return parseEntries(out)
}

func parseEntries(text string) ([]entry, error) {
	var entries []entry
	for line := range strings.Lines(text) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 4)
		if len(fields) != 4 {
			continue // a banner, or the name of the cluster
		}
		e := entry{array: fields[0], state: fields[2], reason: fields[3]}
		var err error
		if e.task, err = strconv.Atoi(fields[1]); err != nil {
			if e.active() {
				return nil, fmt.Errorf("cannot understand this line from squeue: %q", line)
			}
			e.task = restOfArray
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// call returns what one of Slurm's programs prints, or its complaint as an error.
func call(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	var complaint bytes.Buffer
	command.Env, command.Stderr = environment(), &complaint
	// The child of a site's wrapper could hold the pipes open after the wrapper has ended.
	command.WaitDelay = time.Second
	out, err := command.Output()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return string(out), nil
	}
	exit, ran := errors.AsType[*exec.ExitError](err)
	killed := ran && !exit.Exited()
	err = fmt.Errorf("%s failed (%w): %s", program, err, strings.Join(strings.Fields(complaint.String()), " "))
	if killed || busyComplaint.Match(complaint.Bytes()) {
		err = fmt.Errorf("%w (%w)", err, errBusy)
	}
	return "", err
}
