package cli

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/bridge"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
)

// An output is where a command's result goes: stdout, or the file that -o names.
type output struct {
	path   string
	force  bool
	stdout io.Writer
	caller *bridge.Call // of the app
}

// addOutput gives a command the flags -o and --force.
func (a *app) addOutput(command *cobra.Command) *output {
	out := &output{stdout: a.stdout, caller: a.caller}
	command.Flags().StringVarP(&out.path, "output", "o", "", "write to `FILE` instead of stdout")
	command.Flags().BoolVar(&out.force, "force", false, "let -o replace a fit, or a file named like the fit's data")
	return out
}

func (o *output) toStdout() bool { return o.path == "" || o.path == "-" }

// check refuses an output that cannot be written, that is one of the command's
// inputs, or that is a fit. Earlier results may be replaced.
func (o *output) check(inputs ...string) error {
	if o.toStdout() {
		return nil
	}
	if err := checkDistinct(o.path, inputs...); err != nil {
		return err
	}
	if isFit(o.path) && !o.force {
		return input.Errorf("%s is a fit: choose another name with -o, or replace it with --force", o.path)
	}
	return store.CheckOutput(o.path, true)
}

// checkSource refuses an output that may be the file from which a fit was made.
func (o *output) checkSource(fit *stickbreak.Result) error {
	if isRegular(o.path) && filepath.Base(o.path) == filepath.Base(fit.Data().Source) && !o.force {
		return input.Errorf("%s has the name of the fit's data: choose another name with -o, or replace it with --force", o.path)
	}
	return nil
}

// write sends what content writes to the output. A file gets all of it or none.
func (o *output) write(content func(io.Writer) error) error {
	if o.toStdout() {
		return content(o.stdout)
	}
	return store.WriteFile(o.path, true, func(w io.Writer) error {
		if hasMode(o.path, os.ModeCharDevice) { // such as /dev/tty
			w = words.VisibleWriter(w)
		}
		return content(w)
	})
}

// sink returns what writes a table to w: as CSV, or as a frame for R or Python.
func (o *output) sink(w io.Writer) table.Sink {
	if o.caller != nil {
		return table.NewFrameWriter(w)
	}
	return table.NewWriter(w)
}

// table writes one with this header.
func (o *output) table(header []string, rows func(table.Sink) error) error {
	return o.write(func(w io.Writer) error {
		out := o.sink(w)
		out.Header(header...)
		if err := rows(out); err != nil {
			return err
		}
		return out.Flush()
	})
}

func (o *output) text(text string) error {
	return o.write(func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func (o *output) json(value any) error {
	return o.write(func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

func writeNumbers(w table.Sink, values ...float64) {
	for _, x := range values {
		w.Number(x)
	}
}

// endRow ends a row of a table with these numbers.
func endRow(w table.Sink, values ...float64) {
	writeNumbers(w, values...)
	w.EndRow()
}

// hasMode reports whether path exists, and has one of these bits in its mode.
func hasMode(path string, bits os.FileMode) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&bits != 0
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isFit reads only a regular file, since a pipe would lose what was read.
func isFit(path string) bool { return isRegular(path) && store.IsFit(path) }

// checkDistinct refuses an output that is one of the inputs under any name.
func checkDistinct(path string, inputs ...string) error {
	if isRegular(path) && slices.ContainsFunc(inputs, func(source string) bool { return store.SameFile(source, path) }) {
		return input.Errorf("the output %s is also an input: choose another name with -o", path)
	}
	return nil
}

// openFit opens a fit for a command that also reads other inputs and writes to out.
func (o *output) openFit(path string, others ...string) (*stickbreak.Result, error) {
	if err := o.check(append(others, path)...); err != nil {
		return nil, err
	}
	fit, err := stickbreak.Open(path)
	if err != nil {
		return nil, err
	}
	return fit, cmp.Or(fit.CheckDraws(), o.checkSource(fit))
}

// openFits is openFit for several fits, which it names by their paths.
func (o *output) openFits(paths []string, others ...string) (fits []stickbreak.NamedFit, err error) {
	for _, path := range paths {
		fit, err := o.openFit(path, slices.Concat(paths, others)...)
		if err != nil {
			return nil, err
		}
		if o.caller != nil {
			path = o.caller.Names[path]
		}
		fits = append(fits, stickbreak.NamedFit{Name: path, Result: fit})
	}
	return fits, nil
}

// openAnswers is openFit for a command whose output has no room for the verdict.
func (a *app) openAnswers(out *output, path string, others ...string) (*stickbreak.Result, error) {
	fit, err := out.openFit(path, others...)
	if err == nil && !fit.Diagnostics().Density {
		a.warnUnconverged("Warning: %s has not converged, so these results are rough. See `stickbreak summary %s`.", path, words.ShellPath(path))
	}
	return fit, err
}

// openDivided is openAnswers for a command that takes --by.
func (a *app) openDivided(out *output, by *division, path string, others ...string) (*stickbreak.Result, error) {
	fit, err := a.openAnswers(out, path, others...)
	if err != nil {
		return nil, err
	}
	return by.apply(fit)
}
