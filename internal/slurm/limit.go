package slurm

import (
	"context"
	"regexp"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/words"
)

// badArray is all that sbatch says of an array that is too large.
const badArray = "Invalid job array specification"

// The settings that limit an array, as `scontrol show config` writes them.
var (
	maxArraySize  = regexp.MustCompile(`MaxArraySize\s*=\s*(\d+)`)
	maxArrayTasks = regexp.MustCompile(`max_array_tasks=(\d+)`)
)

// explainLimit names the limit for which sbatch refused an array, and says what would fit.
func explainLimit(ctx context.Context, p *plan, refusal error) error {
	tasks := p.Chains * len(p.Models)
	need := "this job needs an array of " + words.Count(tasks, "task")
	// Without scontrol the limit can still be named, though not its value.
	config, _ := call(ctx, "scontrol", "show", "config")
	limit, most := "", tasks
	if size, ok := setting(config, maxArraySize); ok && size-1 < most {
		// Task numbers must be below it, and ours start at 1.
		limit, most = "MaxArraySize of "+strconv.Itoa(size), max(size-1, 0)
	}
	if count, ok := setting(config, maxArrayTasks); ok && count < most {
		limit, most = "max_array_tasks", count
	}
	chains := most / len(p.Models)
	switch {
	case limit == "":
		return input.Errorf("%w. Probably the cluster's MaxArraySize is too small, since %s: give fewer --chains", refusal, need)
	case chains < 2: // one chain cannot show convergence
		return input.Errorf("%s, but the cluster's %s allows %d: leave out --slurm and --sbatch and run the command inside one job, or ask for a higher limit", need, limit, most)
	}
	return input.Errorf("%s, but the cluster's %s allows %d: give --chains %d or fewer, with more --draws if you need them", need, limit, most, chains)
}

func setting(config string, pattern *regexp.Regexp) (value int, ok bool) {
	match := pattern.FindStringSubmatch(config)
	if match == nil {
		return 0, false
	}
	value, err := strconv.Atoi(match[1])
	return value, err == nil
}
