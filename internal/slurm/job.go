// Package slurm samples chains as the tasks of Slurm job arrays, and merges them.
//
// All that is known of a job lies in its work folder and in Slurm's queue. So the
// process that waits for it can end at any time, and another can take its place.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gofrs/flock"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/store"
)

// A Model is one analysis of a job's data. Its Name may be empty if it is the only one.
type Model struct {
	Name string
	// Of the Control in Options, only Output, Force, Command and Read are used. Read is
	// called when the work folder is made, before anything is submitted.
	Options stickbreak.Options
}

// A Job is some models, with the same number of chains, to be fitted to one table.
type Job struct {
	// Folder is where the work is kept. Every node must see it.
	Folder string
	// Data gives the bytes of the table, which messages call Source. If it is nil,
	// Source is the path of a folder whose files make up the table.
	Data   io.Reader
	Source string
	Format stickbreak.Format
	Models []Model
	// Sbatch holds further options for sbatch.
	Sbatch []string
	// TaskCommand returns the command that runs a task on a node. The flags --task
	// and --threads are added to it there.
	TaskCommand func(Task) []string
	// Note is told of each event, and Progress of the state after each look at the queue.
	Note     func(format string, args ...any)
	Progress func(Progress)
}

// An InterruptedError tells that Run stopped waiting, and left the tasks to go on.
type InterruptedError struct {
	// Name is that of the Slurm jobs.
	Name string
}

func (e *InterruptedError) Error() string {
	return fmt.Sprintf("interrupted. The tasks go on: run the same command again to collect them, or stop them with `scancel --name %s`", e.Name)
}

// Run fits the models, and saves each that has an Output. It submits only the tasks
// that are neither done nor in the queue, and removes the work folder if all goes well.
func Run(ctx context.Context, job Job) ([]*stickbreak.Result, error) {
	c, err := newCluster(job)
	if err != nil {
		return nil, err
	}
	return run(ctx, job, c, clusterPace)
}

func run(ctx context.Context, job Job, q queue, p pace) ([]*stickbreak.Result, error) {
	for _, m := range job.Models {
		if m.Options.Output == "" {
			continue
		}
		if err := store.CheckOutput(m.Options.Output, m.Options.Force); err != nil {
			return nil, err
		}
	}
	f, err := openFolder(ctx, job)
	if err != nil {
		return nil, err
	}
	lock := flock.New(f.file(lockFile))
	defer lock.Close()
	if locked, err := lock.TryLock(); err != nil {
		// Some cluster file systems are mounted without locks.
		job.Note("Cannot lock %s (%v), so do not run this command twice at once.", job.Folder, err)
	} else if !locked {
		return nil, input.Errorf("another stickbreak is already waiting for the tasks in %s: let it finish, or stop it first", job.Folder)
	}
	remove := func() {
		// On NFS a folder with an open file cannot be removed.
		if err := errors.Join(lock.Close(), os.RemoveAll(f.path)); err != nil {
			job.Note("Cannot remove the work folder: %v", err)
		}
	}
	fits, err := watch(ctx, job, f, q, p)
	if err != nil && f.unused {
		// It holds no work, and would stand in the way of a command with other settings.
		remove()
		if ctx.Err() != nil {
			return nil, errNotBegun
		}
	}
	if err != nil && ctx.Err() != nil {
		return nil, &InterruptedError{f.Name}
	}
	if err != nil {
		return nil, err
	}
	for i, m := range job.Models {
		if m.Options.Output == "" {
			continue
		}
		if err := fits[i].Save(m.Options.Output, m.Options.Force); err != nil {
			return nil, fmt.Errorf("%w. The chains are kept in %s, where only a command with the same output finds them: clear the way, and run it again", err, job.Folder)
		}
	}
	remove()
	return fits, nil
}
