package space

import (
	"cmp"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
)

// Covariates are exact measurements. A kernel sees them, standardised, after a row's own coordinates.
type Covariates struct {
	Space
	// Values is indexed by column and then row, in input units.
	Values [][]float64
}

// GivenRows returns the covariates as observations of their own, which share their values.
func (o *Observations) GivenRows() *Observations {
	return &Observations{Space: o.Given.Space, Values: o.Given.Values, Row: o.Row, Source: o.Source}
}

// Covariates returns their names.
func (o *Observations) Covariates() []string {
	if o.Given == nil {
		return nil
	}
	return o.Given.Columns
}

// JointDim is Dim with the covariates.
func (o *Observations) JointDim() int { return o.Dim() + len(o.Covariates()) }

// JointDimension is Dimension with the covariates.
func (o *Observations) JointDimension() int { return o.Dimension() + len(o.Covariates()) }

// CovariatesAt writes those of row i, in the kernel's coordinates.
func (o *Observations) CovariatesAt(dst []float64, i int) {
	for c := range o.Covariates() {
		dst[c] = o.Given.coordinate(c, o.Given.Values[c][i])
	}
}

// takeCovariates checks them as it would measurements, and standardises them.
func (o *Observations) takeCovariates(t *table.Table) error {
	if o.Given == nil {
		return nil
	}
	g := o.GivenRows()
	for c, column := range g.Values {
		if slices.Min(column) == slices.Max(column) {
			return input.Errorf("%s: the covariate %q is constant (always %v), so nothing can be seen to change with it; leave it out of Options.Given", o.Source, g.Columns[c], column[0])
		}
	}
	_, err := g.pass(
		func() error { return g.takeCovariateUnits(t, g.Columns) },
		func() error { return g.checkCodes(t.Kept) },
		g.checkSupport,
		func() error { return g.standardise(true) },
	)
	o.Given.Space, o.Notes = g.Space, append(o.Notes, g.Notes...)
	return err
}

func (o *Observations) takeCovariateUnits(t *table.Table, names []string) error {
	for _, name := range names {
		if t.Notations[name].Step > 0 {
			return input.Errorf("%s: the covariate %q holds points of the compass, which wrap round at north; give its cosine and sine to Options.Given, or the column itself to Options.Group", o.Source, name)
		}
	}
	return o.takeUnits(t.Notations, names)
}

// takeNewCovariates gives new rows' covariates the units and scales of a fit's.
func (o *Observations) takeNewCovariates(fit *Observations, t *table.Table) error {
	if o.Given == nil {
		return nil
	}
	spelt := o.Given.Columns
	o.Given.Space = fit.Given.Space
	g := o.GivenRows()
	return cmp.Or(g.takeCovariateUnits(t, spelt), g.checkNewCodes(fit.GivenRows(), t.Kept), g.checkSupport())
}
