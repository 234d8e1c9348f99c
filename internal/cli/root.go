// Package cli is the stickbreak command: flags in, a library call, output. Each
// command has a file.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/bridge"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/words"
)

// The exit statuses.
const (
	exitDone       = 0
	exitFailure    = 1
	exitUsage      = 2
	exitUnfinished = 3
)

// An unfinishedError reports a fit that was saved but needs more sampling.
type unfinishedError struct{ message string }

func (e *unfinishedError) Error() string { return e.message }

// An app is one run of the program.
type app struct {
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer
	// caller is the R or Python package, if one has called. It then gets all that stderr would.
	caller *bridge.Call
	// sampled is the fit that the command has sampled and saved, if any.
	sampled *stickbreak.Result
	// terminal tells that stderr is a terminal, and rawStderr reaches it unfiltered.
	terminal  bool
	rawStderr io.Writer
	quiet     bool
	// oneScreen tells that stdout is a terminal too. onScreen then holds the notes on the
	// data that stderr has shown, which stdout need not repeat.
	oneScreen bool
	onScreen  []string
	// started tells that the command line was understood.
	started bool
	// began is when the command did, from which --max-time counts.
	began time.Time
	// logged tells that a line of progress has been written.
	logged bool
	// telling guards stderr, to which progress is written from its own goroutine.
	telling sync.Mutex
}

// Main runs the command with these arguments, and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{
		args: args, stdin: stdin, stdout: stdout, began: time.Now(),
		stderr: words.VisibleWriter(stderr), rawStderr: stderr, terminal: isTerminal(stderr),
	}
	// A file or a pipe gets labels and ids as they are, so that they still match the user's data.
	if isTerminal(stdout) {
		a.stdout = words.VisibleWriter(stdout)
	}
	a.oneScreen = a.terminal && isTerminal(stdout)
	command, err := a.rootCommand().ExecuteC()
	if err == nil {
		return exitDone
	}
	fmt.Fprintln(a.stderr, "stickbreak:", input.AsFlags(err.Error()))
	if !a.started {
		fmt.Fprintf(a.stderr, "Run `%s --help` for usage.\n", command.CommandPath())
		return exitUsage
	}
	if _, ok := errors.AsType[*unfinishedError](err); ok {
		return exitUnfinished
	}
	if _, ok := errors.AsType[*input.Error](err); ok {
		return exitUsage
	}
	return exitFailure
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "stickbreak",
		Short: "Bayesian nonparametric mixtures for angles, directions, compositions and measurements",
		Long: `stickbreak estimates a density, its modes and its clusters, with their uncertainty,
and without being told how many there are. Start with fit; the other commands read
the file that it saves.

Exit status: 0 done; 1 failure; 2 bad usage or input; 3 the fit was saved, but needs
more sampling.`,
		Example: `  stickbreak simulate --example 4.1 -o angles.csv
  stickbreak fit angles.csv --angles theta --unit rad
  stickbreak density angles.sbfit`,
		Version:       stickbreak.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		// This runs once the flags and arguments have been accepted.
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
	}
	root.PersistentFlags().BoolVarP(&a.quiet, "quiet", "q", false, "print no progress or notes")
	root.AddCommand(
		a.fitCommand(),
		a.summaryCommand(),
		a.densityCommand(),
		a.estimateCommand(),
		a.distancesCommand(),
		a.clustersCommand(),
		a.componentsCommand(),
		a.weightsCommand(),
		a.predictCommand(),
		a.imputeCommand(),
		a.exportCommand(),
		a.compareCommand(),
		a.reportCommand(),
		a.plotCommand(),
		a.simulateCommand(),
		a.resumeCommand(),
		a.mergeCommand(),
		a.slurmTaskCommand(),
		a.callCommand(),
		a.demoCommand(),
	)
	root.SetArgs(append([]string{}, a.args...))
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	return root
}

// note tells the user something on stderr, unless asked to be quiet.
func (a *app) note(format string, args ...any) {
	if !a.quiet {
		a.tell(bridge.Note, format, args...)
	}
}

// warn tells the user on stderr something that bears on the results.
func (a *app) warn(format string, args ...any) { a.tell(bridge.Warning, format, args...) }

// warnUnconverged is warn for a fit that needs more sampling.
func (a *app) warnUnconverged(format string, args ...any) {
	a.tell(bridge.Unconverged, format, args...)
}

func (a *app) tell(kind bridge.Kind, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if a.caller != nil {
		a.caller.Tell(kind, words.OneLine(strings.TrimPrefix(message, "Warning: ")))
		return
	}
	a.telling.Lock()
	defer a.telling.Unlock()
	fmt.Fprintln(a.stderr, words.OneLine(input.AsFlags(message)))
}

// commandLine returns the command that is running, to be recorded in a fit.
func (a *app) commandLine() []string { return append([]string{"stickbreak"}, a.args...) }

// arguments accepts exactly the named arguments, or with more set any number of the last.
func arguments(more bool, names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s needs %s: the usage is `%s`", command.Name(), names[len(args)], command.UseLine())
		case len(args) > len(names) && !more:
			return fmt.Errorf("%q is one argument too many: the usage is `%s`. Lists of columns take commas and no spaces", args[len(names)], command.UseLine())
		}
		return nil
	}
}
