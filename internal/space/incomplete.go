package space

import (
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
)

// These stages of reading mark the gaps, and deal with the rows and columns that have too many.

// markGaps gives the steps of gaps to a column that has just been read.
func (o *Observations) markGaps(c int, bounds []table.Bound) {
	for i, x := range o.Values[c] {
		switch {
		case bounds != nil && bounds[i] == table.Below:
			o.setStep(c, i, Below)
		case bounds != nil && bounds[i] == table.Above:
			o.setStep(c, i, Above)
		case math.IsNaN(x):
			o.setStep(c, i, Missing)
		}
	}
}

// checkMeasured refuses a column that holds no measurement.
func (o *Observations) checkMeasured() error {
	for c, name := range o.Columns {
		if len(o.measured(c)) > 0 {
			continue
		}
		fault := "is missing in every row; check its name and any Format.NA codes, or leave it out of"
		if slices.ContainsFunc(o.Steps[c], func(step float64) bool { return step != Missing }) {
			fault = "holds limits but no measured value, so nothing shows its scale; leave it out of"
		}
		return input.Errorf("%s: column %q %s %s", o.Source, name, fault, o.Kind.columns())
	}
	return nil
}

// dropRowsWithoutRatios skips the rows of parts or directions that say nothing of any ratio.
func (o *Observations) dropRowsWithoutRatios() error {
	if !o.Kind.ScaleFree() || !o.HasGaps() {
		return nil
	}
	value, step := make([]float64, len(o.Columns)), make([]float64, len(o.Columns))
	stays, first := make([]bool, o.Len()), int32(0)
	o.Missing = slices.Clone(o.Missing)
	for i := range stays {
		o.At(value, step, i)
		held, cells := Held(value, step), 0
		for _, s := range step {
			if s != Missing {
				cells++
			}
		}
		if stays[i] = held >= 0 && value[held] > 0 && cells > 1; stays[i] {
			continue
		}
		if o.Skipped++; first == 0 {
			first = o.Row[i]
		}
		o.countMissing(step)
	}
	if first == 0 {
		return nil
	}
	o.keep(stays)
	reason := "too few of its parts are measured to give a ratio"
	if o.Len() == 0 {
		return input.Errorf("%s: no row can be used, as in each %s; leave out the columns that are seldom filled", o.Source, reason)
	}
	o.Notes = append(o.Notes, fmt.Sprintf("a row is skipped if %s, as in row %d", reason, first))
	return nil
}

// countMissing adds a skipped row's gaps to those of their columns.
func (o *Observations) countMissing(step []float64) {
	for c, name := range o.Columns {
		if !IsGap(step[c]) {
			continue
		}
		if k := slices.IndexFunc(o.Missing, func(m table.Missing) bool { return m.Column == name }); k >= 0 {
			o.Missing[k].Rows++
		} else {
			o.Missing = append(o.Missing, table.Missing{Column: name, Rows: 1})
		}
	}
}

// fillMissing gives each missing cell a value that is typical of a fit's column, and for parts and
// directions in scale with the rest of its row. No answer depends on it, but chains start there.
func (o *Observations) fillMissing(fit *Observations) {
	if _, _, found := o.FirstMissing(); !found {
		return
	}
	typical := make([]float64, len(o.Columns))
	for c := range typical {
		values := slices.DeleteFunc(slices.Clone(fit.measured(c)), func(x float64) bool { return o.clearance(x) == 0 })
		if typical[c] = o.RightAngle() / 2; len(values) > 0 {
			typical[c], _ = findCore(values)
		}
	}
	value, step := make([]float64, len(o.Columns)), make([]float64, len(o.Columns))
	for i := range o.Len() {
		o.At(value, step, i)
		scale := 1.0
		if held := Held(value, step); o.Kind.ScaleFree() {
			scale = value[held] / typical[held]
		}
		for c, x := range typical {
			if step[c] == Missing && o.Kind.ScaleFree() {
				o.Values[c][i] = min(max(scale*x, 1/maxMagnitude), maxMagnitude)
			} else if step[c] == Missing {
				o.Values[c][i] = x
			}
		}
	}
}
