package slurm

import (
	"os"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/internal/input"
)

// A reservation is an option of sbatch that the user may not give.
type reservation struct {
	option string
	// variable is the environment variable that stands for it, if there is one.
	variable string
	why      string
}

const (
	setHere      = "is set by stickbreak, to follow its tasks"
	submitsNone  = "makes sbatch submit nothing"
	otherCluster = "sends the tasks where stickbreak could not follow them (for another cluster, run stickbreak on its login node)"
)

var reserved = []reservation{
	{"array", "SBATCH_ARRAY_INX", setHere},
	{"job-name", "SBATCH_JOB_NAME", setHere},
	{"parsable", "", setHere},
	{"wrap", "", "would replace the tasks' script"},
	{"clusters", "", otherCluster},
	{"quiet", "", "hides the job's id"},
	{"wait", "SBATCH_WAIT", "keeps sbatch from returning, and stickbreak does its own waiting"},
	{"autocomplete", "", submitsNone},
	{"help", "", submitsNone},
	{"test-only", "", submitsNone},
	{"usage", "", submitsNone},
	{"version", "", submitsNone},
}

// clusterVariables stand for --clusters. They are refused and not ignored, since the
// tasks would then run on another cluster than the user meant.
var clusterVariables = []string{"SBATCH_CLUSTERS", "SLURM_CLUSTERS"}

// checkOptions refuses the options and variables with which tasks could not be followed.
func checkOptions(options []string) error {
	for _, option := range options {
		name, long := strings.CutPrefix(option, "--")
		name, _, _ = strings.Cut(name, "=")
		if !long || name == "" || strings.ContainsAny(name, " \t") {
			return input.Errorf("--sbatch %q: give one long option each time, joined to its value by =, such as --sbatch=--partition=short", option)
		}
		// sbatch accepts any unique beginning of a name.
		if i := slices.IndexFunc(reserved, func(r reservation) bool { return strings.HasPrefix(r.option, name) }); i >= 0 {
			return input.Errorf("--sbatch %q: --%s %s; leave it out", option, reserved[i].option, reserved[i].why)
		}
	}
	for _, variable := range clusterVariables {
		if os.Getenv(variable) != "" {
			return input.Errorf("the variable %s %s; to use this cluster, run `unset %[1]s`", variable, otherCluster)
		}
	}
	return nil
}

// defaultOptions returns the options that the user may override. An option beats a
// variable, so each is left out if the user has set its variable.
func defaultOptions() []string {
	var options []string
	if _, set := os.LookupEnv("SBATCH_NO_REQUEUE"); !set {
		options = append(options, "--requeue")
	}
	if os.Getenv("SBATCH_OUTPUT") == "" {
		options = append(options, "--output=/dev/null")
	}
	return options
}

// environment returns that in which Slurm's programs are run. It lacks the variables of
// the reserved options, and the user's defaults for squeue, which could hide a task so
// that it was submitted twice.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return strings.HasPrefix(name, "SQUEUE_") || slices.Contains(clusterVariables, name) ||
			slices.ContainsFunc(reserved, func(r reservation) bool { return r.variable == name })
	})
}
