package slurm

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/store"
)

// The files at the top of a work folder, beside the logs.
const (
	planFile   = "plan.json"
	dataFile   = "data"
	scriptFile = "task.sh"
	lockFile   = "lock"
)

// A plan is all that a task needs to know, apart from the data.
type plan struct {
	// Name is the folder's own name for its Slurm jobs.
	Name    string
	Version string
	// Source names the data in messages, and Digest is their SHA-256.
	Source, Digest string
	Format         stickbreak.Format
	// Chains is the number of chains of each model.
	Chains int
	Models []Model
}

// A folder holds the work of one job. Its tasks count from 1, model by model.
type folder struct {
	path string
	plan
	// unused tells that this process made the folder, and that Slurm has had no task of it.
	unused bool
}

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

// state returns the path of a file that changes as the work goes on. These lie in a
// subfolder with the jobs' name, so that a task which outlives its folder cannot
// write into a new one at the same path.
func (f *folder) state(format string, number int) string {
	return filepath.Join(f.path, f.Name, fmt.Sprintf(format, number))
}

func (f *folder) chainFile(task int) string   { return f.state("task-%d.sbfit", task) }
func (f *folder) reportFile(task int) string  { return f.state("task-%d.json", task) }
func (f *folder) mergedFile(model int) string { return f.state("model-%d.sbfit", model+1) }
func (f *folder) logFile(task int) string     { return f.file(fmt.Sprintf("task-%d.log", task)) }
func (f *folder) doubtFile() string           { return filepath.Join(f.path, f.Name, "submitting.json") }

// howToGiveUp says how to be rid of the work. Deleting the folder alone would leave tasks in the queue.
func (f *folder) howToGiveUp() string {
	return fmt.Sprintf("run `scancel --name %s` and delete the folder %s", f.Name, f.path)
}

// locate returns the model of a task, and its chain counted from 1.
func (p *plan) locate(task int) (Model, int) {
	return p.Models[(task-1)/p.Chains], (task-1)%p.Chains + 1
}

func (p *plan) describe(task int) string {
	model, chain := p.locate(task)
	if model.Name == "" {
		return fmt.Sprintf("chain %d", chain)
	}
	return fmt.Sprintf("chain %d of %s", chain, model.Name)
}

// newPlan returns the plan of a job, but for its Digest.
func newPlan(job Job) (plan, error) {
	p := plan{
		Name: "stickbreak-" + strings.ToLower(rand.Text()[:10]), Version: stickbreak.Version(),
		Source: job.Source, Format: job.Format, Chains: cmp.Or(job.Models[0].Options.Chains, stickbreak.DefaultChains),
	}
	for _, m := range job.Models {
		opt := &m.Options
		opt.Chains = p.Chains
		if prior := opt.Prior; prior != "" && prior != model.Default && prior != model.Paper {
			content, err := os.ReadFile(prior)
			if err != nil {
				return p, input.Errorf("cannot read the file for --prior: %w", err)
			}
			opt.Prior, opt.PriorJSON = "", content
		}
		p.Models = append(p.Models, m)
	}
	// Plans are compared as tasks will see them.
	var stored plan
	text, err := json.Marshal(p)
	if err == nil {
		err = json.Unmarshal(text, &stored)
	}
	return stored, err
}

// difference names something that bears on the draws in which two plans differ, or returns "".
func (p *plan) difference(q *plan) string {
	switch {
	case p.Digest != q.Digest:
		return "different data"
	case p.Version != q.Version:
		return "another version of stickbreak"
	case !reflect.DeepEqual(p.Format, q.Format), !reflect.DeepEqual(p.Models, q.Models):
		return "different settings"
	}
	return ""
}

// openFolder returns the work folder of a job, which it makes if there is none.
func openFolder(ctx context.Context, job Job) (*folder, error) {
	wanted, err := newPlan(job)
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(job.Folder)
	if err != nil {
		return nil, err
	}
	if job.Data == nil && liesIn(path, job.Source) {
		return nil, input.Errorf("the work folder %s would be inside %s, where its copy of the data would be read as more rows: choose an output outside that folder",
			job.Folder, job.Source)
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		job.Note("Copying the data to %s, and checking them", job.Folder)
		return createFolder(ctx, path, wanted, job)
	}
	f, err := readFolder(path)
	if err != nil {
		return nil, input.Errorf("%s is in the way, and is not a work folder (%w): move it, or choose another output", job.Folder, err)
	}
	if wanted.Digest, err = copyData(ctx, "", job); err != nil {
		return nil, err
	}
	if what := f.difference(&wanted); what != "" {
		return nil, input.Errorf("%s holds work from %s. To collect that work, repeat the command that began it. To keep it, choose another output. To give it up, %s",
			job.Folder, what, f.howToGiveUp())
	}
	return f, nil
}

func readFolder(path string) (*folder, error) {
	f := &folder{path: path}
	if err := readJSON(f.file(planFile), &f.plan); err != nil {
		return nil, err
	}
	if f.Chains < 1 || len(f.Models) == 0 || !filepath.IsLocal(f.Name) {
		return nil, fmt.Errorf("%s is incomplete", f.file(planFile))
	}
	return f, nil
}

// createFolder makes a work folder whole or not at all.
func createFolder(ctx context.Context, path string, p plan, job Job) (*folder, error) {
	draft, err := os.MkdirTemp(filepath.Dir(path), ".stickbreak-")
	if err != nil {
		return nil, input.Errorf("cannot make the work folder %s: %w", path, err)
	}
	defer os.RemoveAll(draft)
	f := &folder{path: draft, plan: p, unused: true}
	if f.Digest, err = copyData(ctx, f.file(dataFile), job); err != nil {
		return nil, err
	}
	// One sweep here finds any fault of the input, which tasks would meet only after a wait in the queue.
	for i, m := range f.Models {
		_, err := f.startChain(ctx, m, 1, stickbreak.Control{Threads: 1, MaxTime: time.Nanosecond, Read: job.Models[i].Options.Read})
		if ctx.Err() != nil {
			return nil, errNotBegun
		}
		if err != nil {
			return nil, err
		}
	}
	err = errors.Join(
		writeJSON(f.file(planFile), f.plan),
		os.WriteFile(f.file(scriptFile), []byte(script), 0o600),
		os.Mkdir(f.file(f.Name), 0o700),
	)
	if err != nil {
		return nil, err
	}
	f.path = path
	return f, os.Rename(draft, path)
}

// startChain samples one chain from its start, on the folder's copy of the data.
func (f *folder) startChain(ctx context.Context, m Model, chain int, c stickbreak.Control) (*stickbreak.Result, error) {
	// Fit would blame a missing copy on the user's own file.
	if _, err := os.Stat(f.file(dataFile)); err != nil {
		return nil, err
	}
	data := stickbreak.File(f.file(dataFile))
	data.Name, data.Format = f.Source, f.Format
	m.Options.Chain, m.Options.Control = chain, c
	return stickbreak.Fit(ctx, data, m.Options)
}

func writeJSON(path string, value any) error {
	return store.WriteFile(path, true, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
