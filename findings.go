package stickbreak

import (
	"io"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/opaque"
)

// Findings returns what the fit says in sentences and tables, as the HTML report has them:
// the data, modes, clusters, groups, convergence and diagnostics, and a methods paragraph.
func (r *Result) Findings() ([]document.Section, error) {
	f, err := opaque.Get(r).Interpret(findings.Page)
	if err != nil {
		return nil, err
	}
	return append(f.Sections, opaque.Get(r).Methods()), nil
}

// WriteSummary writes the same findings as the summary command does: as plain text, with
// a plot of the density and with tables cut to suit a terminal.
func (r *Result) WriteSummary(w io.Writer) error {
	f, err := opaque.Get(r).Interpret(findings.Terminal)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, document.Text(f.Sections...))
	return err
}

// Losses says in sentences which rows of the input were left out, or were used though
// they seem not meant to be. A program should always show them.
func Losses(o *Observations) []string { return findings.Losses(opaque.Get(o)) }

// Notes says in sentences what was skipped, inferred and found in the data, starting
// with the [Losses]. They hold the user's text as it was given. A fit file keeps them, so
// they name settings by the command's flags.
func (r *Result) Notes() []string { return opaque.Get(r).Notes() }
