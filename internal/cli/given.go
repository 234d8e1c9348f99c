package cli

import (
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/words"
	"github.com/stickbreak/stickbreak/posterior"
)

// extrapolatedColumn ends each table of answers at given covariates. It is 1 where one lies beyond those that were fitted.
const extrapolatedColumn = "extrapolated"

// A standpoint is where a command asks its question: over all the fit's rows, or at the covariates in one row of a file.
type standpoint struct {
	*posterior.Posterior
	// row is that row's number, or 0.
	row        int
	covariates []float64
	// groups holds the row's own, if the file gives it one.
	groups []int
}

// overall returns the standpoint of all the rows, and says so if another could have been meant.
func (a *app) overall(fit *stickbreak.Result) []standpoint {
	if given := fit.Data().Given; given != nil {
		a.note("This is over all the rows, whatever their %s. To ask at chosen values, give them with --at.", words.List(given, listed))
	}
	return []standpoint{{Posterior: fit.Posterior()}}
}

// standpointsIn returns one for each row of a file of covariates, or without a file that of all the rows.
func (a *app) standpointsIn(fit *stickbreak.Result, path string, format *stickbreak.Format) ([]standpoint, error) {
	if path == "" {
		return a.overall(fit), nil
	}
	rows, err := fit.ReadCovariates(a.data(path, format))
	if err != nil {
		return nil, err
	}
	return a.standpoints(fit, rows)
}

// standpoints returns one for each of some rows that hold only covariates.
func (a *app) standpoints(fit *stickbreak.Result, rows *stickbreak.Observations) ([]standpoint, error) {
	p := fit.Posterior()
	all, groups := make([]standpoint, rows.Len()), p.GroupsOf(rows)
	for i, covariates := range posterior.Points(rows) {
		given, err := p.Given(covariates...)
		if err != nil {
			return nil, input.Errorf("%s: row %d: %w", rows.Source, rows.Row(i).Number, err)
		}
		switch all[i] = (standpoint{given, rows.Row(i).Number, covariates, nil}); groups[i] {
		case posterior.NewGroup:
			return nil, input.Errorf("%s: row %d: the fit has no group %q: it has %s", rows.Source, all[i].row, rows.Row(i).Group, words.List(p.Groups(), listed))
		case posterior.Pooled:
		default:
			all[i].groups = groups[i : i+1]
		}
	}
	a.noteReading(fit, rows)
	return all, nil
}

// begin writes the cell that says which standpoint a line is for, and end those that follow its figures.
func (s standpoint) begin(w table.Sink) {
	if s.row > 0 {
		w.Int(int64(s.row))
	}
}

func (s standpoint) end(w table.Sink, figures ...float64) {
	writeNumbers(w, figures...)
	if s.covariates != nil {
		w.Int(oneIf(s.Extrapolates(s.covariates)))
	}
	w.EndRow()
}

// header adds the names of those cells to a table's own.
func (s standpoint) header(names ...string) []string {
	if s.row > 0 {
		names = append([]string{"row"}, names...)
	}
	if s.covariates != nil {
		names = append(slices.Clip(names), extrapolatedColumn)
	}
	return names
}

func oneIf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// warnBeyond names the rows whose covariates lie beyond those that were fitted.
func (a *app) warnBeyond(fit *stickbreak.Result, rows *stickbreak.Observations) {
	if rows.Given == nil {
		return
	}
	var beyond []string
	for i, point := range posterior.Points(rows) {
		if fit.Posterior().Extrapolates(point[len(rows.Columns):]) {
			beyond = append(beyond, strconv.Itoa(rows.Row(i).Number))
		}
	}
	if beyond != nil {
		a.warn("Warning: %s has %s outside the range that was fitted (%s). Answers there are extrapolated, and rest on the model alone: see row %s.",
			rows.Source, words.Count(len(beyond), "row"), opaque.Get(fit).CovariateRanges(), words.List(beyond, listed))
	}
}
