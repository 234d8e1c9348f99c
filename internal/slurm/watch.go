package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/words"
)

// A pace holds the times that waiting for a queue involves.
type pace struct {
	// The pause between looks at the queue grows with the wait, from briskest to slowest.
	briskest, slowest time.Duration
	// fileLag is how long a node's files may take to show on a shared file system.
	fileLag time.Duration
	// outage is how long the queue may fail to answer.
	outage time.Duration
}

var clusterPace = pace{briskest: 500 * time.Millisecond, slowest: 30 * time.Second, fileLag: 90 * time.Second, outage: 10 * time.Minute}

// Progress counts the tasks of a job. Those of an automatic run start anew at each stage.
type Progress struct {
	Waiting, Running, Done, Failed int
	// Reason is Slurm's word on why a task waits, if it has one.
	Reason string
	// Stage is the earliest that a model is in, or 0 where the number of draws is fixed.
	Stage int
	// Share is the part of the sweeps, up to the end of each model's stage, that is made.
	Share float64
}

// A course is how far one model has come.
type course struct {
	tasks []int
	// stage is the one that its chains are to finish, or 0 with a fixed number of draws.
	stage int
	// merged joins its chains at the end of the last stage that was judged.
	merged *stickbreak.Result
}

func (c *course) over() bool {
	return c.merged != nil && c.merged.Info().Outcome != stickbreak.Unfinished
}

// An attempt is a task that this process submitted or found in the queue. No task
// gets a second one in a stage, so that a fault cannot submit jobs without end.
type attempt struct {
	array string
	// seen is when it was last known to be in the queue.
	seen time.Time
}

// A watcher takes the models of a work folder to their end.
type watcher struct {
	job      Job
	folder   *folder
	queue    queue
	pace     pace
	courses  []course
	attempts map[int]attempt
	// submitted is the time of the last submission, or of the start.
	submitted time.Time
	// told lists the failures of which the user has been told.
	told []string
}

// A survey is what one look at the queue and the folder finds.
type survey struct {
	Progress
	// missing lists, by stage, the tasks to submit.
	missing  map[int][]int
	failures []string
}

// watch submits, waits and merges until every model is over or nothing more can be done.
func watch(ctx context.Context, job Job, f *folder, q queue, p pace) ([]*stickbreak.Result, error) {
	w := &watcher{job: job, folder: f, queue: q, pace: p, attempts: map[int]attempt{}, submitted: time.Now()}
	if err := w.recall(); err != nil {
		return nil, err
	}
	for answered := (time.Time{}); ctx.Err() == nil; {
		entries, err := q.list(ctx, f)
		if err == nil {
			answered = time.Now()
			if fits, err := w.step(ctx, entries); fits != nil || err != nil {
				return fits, err
			}
		} else if time.Since(answered) > p.outage {
			return nil, fmt.Errorf("%w. Any tasks go on: run the same command again to collect them", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(max(time.Since(w.submitted)/10, p.briskest), p.slowest)):
		}
	}
	return nil, ctx.Err()
}

// recall finds how far earlier runs of the command took each model.
func (w *watcher) recall() error {
	w.courses = make([]course, len(w.folder.Models))
	for m, model := range w.folder.Models {
		c := &w.courses[m]
		for chain := range w.folder.Chains {
			c.tasks = append(c.tasks, m*w.folder.Chains+chain+1)
		}
		if model.Options.Draws == 0 {
			c.stage = 1
		}
		if path := w.folder.mergedFile(m); exists(path) {
			var err error
			if c.merged, err = openState(path); err != nil {
				return err
			}
			c.stage += c.merged.Info().Stage
		}
	}
	return nil
}

// step acts on the state of the queue. It returns the fits once all are over.
func (w *watcher) step(ctx context.Context, entries []entry) ([]*stickbreak.Result, error) {
	var fits []*stickbreak.Result
	s := survey{missing: map[int][]int{}}
	for m := range w.courses {
		c := &w.courses[m]
		unready := func(task int) bool { return findActive(entries, task) >= 0 || !w.report(task, c.stage).Done }
		if !c.over() && !slices.ContainsFunc(c.tasks, unready) {
			if err := w.merge(m); err != nil {
				return nil, err
			}
		}
		if c.over() {
			fits = append(fits, c.merged)
			s.Done += len(c.tasks)
			s.Share += float64(len(c.tasks))
			continue
		}
		s.Stage = min(cmp.Or(s.Stage, c.stage), c.stage)
		for _, task := range c.tasks {
			w.examine(&s, entries, task, c.stage)
		}
	}
	if len(fits) == len(w.courses) {
		return fits, nil
	}
	for _, stage := range slices.Sorted(maps.Keys(s.missing)) {
		if err := w.submit(ctx, stage, s.missing[stage]); err != nil {
			return nil, err
		}
	}
	if s.Failed > 0 && s.Waiting+s.Running == 0 {
		return nil, errors.New(words.Count(s.Failed, "task") + " did not finish. Run the same command again to do only what is missing.\n  " +
			strings.Join(s.failures, "\n  "))
	}
	for _, failure := range s.failures {
		if !slices.Contains(w.told, failure) {
			w.job.Note("Failed: %s", failure)
		}
	}
	w.told = s.failures
	s.Share /= float64(len(w.courses) * w.folder.Chains)
	w.job.Progress(s.Progress)
	return nil, nil
}

func findActive(entries []entry, task int) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.task == task && e.active() })
}

// report returns a task's word on this stage. One that cannot be read counts as none.
func (w *watcher) report(task, stage int) report {
	var r report
	if readJSON(w.folder.reportFile(task), &r) != nil || r.Stage != stage || r.Done && !exists(w.folder.chainFile(task)) {
		return report{}
	}
	return r
}

// examine adds one task to a survey.
func (w *watcher) examine(s *survey, entries []entry, task, stage int) {
	r := w.report(task, stage)
	s.Share += r.Share
	if i := findActive(entries, task); i >= 0 {
		w.attempts[task] = attempt{entries[i].array, time.Now()}
		if entries[i].state != pending {
			s.Running++
			return
		}
		s.Waiting++
		if entries[i].reason != "None" {
			s.Reason = entries[i].reason
		}
		return
	}
	tried, wasTried := w.attempts[task]
	state := "no longer in the queue"
	i := slices.IndexFunc(entries, func(e entry) bool { return e.task == task && e.array == tried.array })
	if i >= 0 {
		state = entries[i].state
	}
	switch {
	case r.Done:
		s.Done++
	case !wasTried:
		s.Waiting++
		s.missing[stage] = append(s.missing[stage], task)
	case (i < 0 || state == completed) && time.Since(tried.seen) < w.pace.fileLag:
		s.Running++
	default:
		s.Failed++
		s.failures = append(s.failures, fmt.Sprintf("%s (job %s_%d, %s): %s", w.folder.describe(task), tried.array, task, state, w.pointToLog(task)))
	}
}

func (w *watcher) pointToLog(task int) string {
	if log := w.folder.logFile(task); exists(log) {
		return "see " + log
	}
	return "it left no log, so it never started, or its node cannot see " + w.folder.path
}

func (w *watcher) submit(ctx context.Context, stage int, tasks []int) error {
	array, err := w.queue.submit(ctx, w.folder, stage, tasks)
	if err != nil {
		return err
	}
	w.submitted = time.Now()
	for _, task := range tasks {
		w.attempts[task] = attempt{array, w.submitted}
	}
	w.job.Note("Submitted %s as job %s, with logs in %s", words.Count(len(tasks), "task"), array, w.job.Folder)
	return nil
}

// merge joins the chains of a model whose tasks are done, and moves it to its next stage.
func (w *watcher) merge(model int) error {
	c := &w.courses[model]
	var chains []*stickbreak.Result
	for _, task := range c.tasks {
		path := w.folder.chainFile(task)
		chain, err := openState(path)
		if err != nil {
			return err
		}
		if !reached(chain, c.stage) {
			return fmt.Errorf("%s is not the chain that its task reported. Delete the work folder to start afresh", path)
		}
		chains = append(chains, chain)
		delete(w.attempts, task)
	}
	merged, err := stickbreak.Merge(chains, stickbreak.Control{Command: w.job.Models[model].Options.Command})
	if err != nil {
		return err
	}
	if c.stage > 0 {
		c.stage = merged.NextStage(c.merged)
	}
	c.merged = merged
	return merged.Save(w.folder.mergedFile(model), true)
}
