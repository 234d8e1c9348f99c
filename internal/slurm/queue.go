package slurm

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/stickbreak/stickbreak/internal/table"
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

// reserved lists the sbatch options that Run sets, or that would hide a job from it.
var reserved = []string{"array", "clusters", "job-name", "parsable", "test-only", "wait", "wrap"}

// finalStates lists the states from which a task does not go on by itself.
var finalStates = []string{
	"BOOT_FAIL", "CANCELLED", completed, "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT",
}

const (
	completed = "COMPLETED"
	pending   = "PENDING"
)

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
	for _, option := range job.Sbatch {
		name, long := strings.CutPrefix(option, "--")
		name, _, _ = strings.Cut(name, "=")
		if !long || name == "" || strings.ContainsAny(name, " \t") {
			return nil, table.Errorf("--sbatch %q: give one long option each time, such as --sbatch=--partition=short", option)
		}
		// sbatch accepts any unique beginning of a name.
		if i := slices.IndexFunc(reserved, func(r string) bool { return strings.HasPrefix(r, name) }); i >= 0 {
			return nil, table.Errorf("--sbatch %q: with --%s, stickbreak could not follow its tasks; leave it out", option, reserved[i])
		}
	}
	for _, program := range []string{"sbatch", "squeue"} {
		if _, err := exec.LookPath(program); err != nil {
			return nil, table.Errorf("--slurm needs %s, which is not on the PATH: run this on a cluster's login node, or leave out --slurm to sample here", program)
		}
	}
	return &cluster{options: job.Sbatch, command: job.TaskCommand}, nil
}

// sbatchArguments puts the user's options after the defaults, which they may override.
func (c *cluster) sbatchArguments(f *folder, stage int, tasks []int) []string {
	indices := make([]string, len(tasks))
	for i, task := range tasks {
		indices[i] = strconv.Itoa(task)
	}
	return slices.Concat([]string{"--requeue", "--output=/dev/null"}, c.options, []string{
		"--parsable", "--job-name=" + f.Name, "--array=" + strings.Join(indices, ","), f.file(scriptFile), f.path,
	}, c.command(Task{Folder: f.path, Name: f.Name, Stage: stage}))
}

func (c *cluster) submit(ctx context.Context, f *folder, stage int, tasks []int) (string, error) {
	out, err := output(exec.CommandContext(ctx, "sbatch", c.sbatchArguments(f, stage, tasks)...))
	// The last line is ID or ID;CLUSTER. Some sites print a banner before it.
	out = strings.TrimSpace(out)
	id, _, _ := strings.Cut(out[strings.LastIndex(out, "\n")+1:], ";")
	return id, err
}

// list asks by name and not by id, which also finds an array whose submitter died
// before sbatch answered.
func (c *cluster) list(ctx context.Context, f *folder) ([]entry, error) {
	command := exec.CommandContext(ctx, "squeue", "--noheader", "--all", "--array", "--states=all", "--name="+f.Name, "--format=%F|%K|%T|%r")
	// The user's own defaults for squeue could hide a task, which would then be submitted twice.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SQUEUE_") })
	out, err := output(command)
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
		// An array that was cancelled while it waited has no task numbers.
		if e.task, err = strconv.Atoi(fields[1]); err == nil {
			entries = append(entries, e)
		} else if e.active() {
			return nil, fmt.Errorf("cannot understand this line from squeue: %q", line)
		}
	}
	return entries, nil
}

// output returns what a command prints, or its complaint as an error.
func output(command *exec.Cmd) (string, error) {
	var complaint bytes.Buffer
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s failed (%w): %s", command.Args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), nil
}
