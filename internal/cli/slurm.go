package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/slurm"
	"github.com/stickbreak/stickbreak/internal/words"
)

const (
	workExtension = ".slurm"
	taskCommand   = "slurm-task"
)

// slurmFlags are the flags that send an analysis to a cluster.
type slurmFlags struct {
	on     bool
	sbatch []string
}

func addSlurm(command *cobra.Command) *slurmFlags {
	s := new(slurmFlags)
	command.Flags().BoolVar(&s.on, "slurm", false, "run the chains as a Slurm job array, wait, and merge them")
	command.Flags().StringArrayVar(&s.sbatch, "sbatch", nil, "pass a long `OPTION` to sbatch, as in --sbatch=--time=2:00:00; may be repeated")
	return s
}

// check refuses flags that do not go together.
func (s *slurmFlags) check(opt stickbreak.Options) error {
	switch {
	case !s.on && s.sbatch != nil:
		return input.Errorf("--sbatch applies only with --slurm")
	case s.on && (opt.Chain > 0 || opt.Stage > 0):
		return input.Errorf("--slurm runs every chain and stage: leave out --chain and --stage")
	case s.on && opt.MaxTime != 0:
		return input.Errorf("with --slurm, limit each task with --sbatch=--time=MINUTES instead of --max-time")
	}
	return nil
}

// fitOnSlurm fits models to the data at path, keeping the work in folder. The models
// share their threads and checkpoints.
func (a *app) fitOnSlurm(analysis *analysisFlags, path, folder string, models ...slurm.Model) ([]*stickbreak.Result, error) {
	if output := strings.TrimSuffix(folder, workExtension); hasMode(output, os.ModeDevice|os.ModeNamedPipe) {
		return nil, input.Errorf("--slurm keeps its work beside the output, so %s will not do: give -o a file that the nodes can see", output)
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	control := analysis.opt.Control
	for i := range models {
		models[i].Options.Command = a.commandLine()
	}
	job := slurm.Job{
		Folder: folder, Data: a.stdin, Source: stdinName, Format: *analysis.format, Models: models,
		Sbatch: analysis.slurm.sbatch, Note: a.note, Progress: a.showTasks(),
		TaskCommand: func(t slurm.Task) []string {
			return []string{
				program, taskCommand, t.Folder, t.Name, "--stage", strconv.Itoa(t.Stage), "--checkpoint", control.CheckpointEvery.String(),
			}
		},
	}
	if control.Threads > 0 {
		job.Sbatch = append([]string{fmt.Sprintf("--cpus-per-task=%d", control.Threads)}, job.Sbatch...)
	}
	switch {
	case path == "-":
	case hasMode(path, os.ModeDir):
		job.Data, job.Source = nil, path
	default:
		file, err := os.Open(path)
		if err != nil {
			return nil, input.Errorf("cannot read the data: %w", err)
		}
		defer file.Close()
		job.Data, job.Source = file, path
	}
	ctx, restore := a.interruptible()
	defer restore()
	fits, err := slurm.Run(ctx, job)
	if _, ok := errors.AsType[*slurm.InterruptedError](err); ok {
		return nil, &unfinishedError{err.Error()}
	}
	return fits, err
}

// rivalsWork returns the work folder of the rival models: beside their fits, or else
// beside the comparison, or else here and named after the data.
func rivalsWork(data, save string, out *output) string {
	switch {
	case save != "":
		return filepath.Join(save, "compare"+workExtension)
	case !out.toStdout():
		return out.path + workExtension
	}
	return fitName(defaultOutput(data, 0)) + ".compare" + workExtension
}

// showTasks returns a function that writes a line when a task moves on, and sparse
// lines in between.
func (a *app) showTasks() func(slurm.Progress) {
	start, next, shown := time.Now(), firstLog, ""
	return func(p slurm.Progress) {
		elapsed, text := time.Since(start), describeTasks(p)
		if text != shown || elapsed >= next {
			next, shown = elapsed+min(max(elapsed, firstLog), slowestLog), text
			a.note("Slurm after %v: %s; %s of the sweeps", elapsed.Round(time.Second), text, words.Percent(p.Share))
		}
	}
}

func describeTasks(p slurm.Progress) string {
	var parts []string
	add := func(n int, format string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf(format, n))
		}
	}
	add(p.Stage, "stage %d")
	add(p.Done, "%d done")
	add(p.Failed, "%d failed")
	add(p.Running, "%d running")
	add(p.Waiting, "%d waiting")
	text := strings.Join(parts, ", ")
	if p.Reason != "" {
		text += " (" + p.Reason + ")"
	}
	return text
}

// slurmTaskCommand is what each task of an array runs.
func (a *app) slurmTaskCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     taskCommand + " FOLDER NAME",
		Short:   "Run one task of a job that --slurm submitted",
		Example: "  stickbreak " + taskCommand + " leaves.sbfit.slurm stickbreak-q3x7hm2kda --task 2",
		Hidden:  true,
		Args:    arguments(false, "FOLDER", "NAME"),
	}
	var task slurm.Task
	flags := command.Flags()
	flags.IntVar(&task.Index, "task", 0, "the task's `INDEX` in the array")
	flags.IntVar(&task.Stage, "stage", 0, "the `STAGE` to finish, or 0 for a fixed number of draws")
	flags.IntVar(&task.Threads, "threads", 1, "use `N` threads")
	flags.DurationVar(&task.CheckpointEvery, "checkpoint", 0, "the `TIME` between checkpoints")
	command.RunE = func(_ *cobra.Command, args []string) error {
		task.Folder, task.Name = args[0], args[1]
		ctx, restore := a.interruptible()
		defer restore()
		err := task.Run(ctx, a.stderr)
		if errors.Is(err, slurm.ErrStopped) {
			return &unfinishedError{err.Error()}
		}
		return err
	}
	return command
}
