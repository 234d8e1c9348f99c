package space

import (
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
)

// These stages of reading decide where each censored cell's range ends.

// settleLimits refuses the limits that make no sense. It takes any that the file left unstated
// to be the least value that was measured in that column of a fit.
func (o *Observations) settleLimits(fit *Observations) error {
	for c, steps := range o.Steps {
		unstated := math.NaN()
		for i, step := range steps {
			x := &o.Values[c][i]
			if step != Below && step != Above {
				continue
			}
			if o.Kind.Periodic() {
				return input.Errorf("%s: row %d, column %q holds a limit, but on a circle no angle is below or above another; "+
					"if the angles do not wrap round, fit them with Options.Kind = Angles or Values", o.Source, o.Row[i], o.Columns[c])
			}
			if math.IsNaN(*x) && math.IsNaN(unstated) {
				unstated = fit.leastMeasured(c)
				o.Notes = append(o.Notes, fmt.Sprintf("took the limit of detection in column %q to be its least measured value, %s", o.Columns[c], writeNumber(unstated)))
			}
			if math.IsNaN(*x) {
				*x = unstated
			}
			if o.clearance(*x) == 0 {
				return o.cellError(c, i, "is a limit on the very boundary, so it says nothing or the impossible; correct it, or leave the cell empty")
			}
		}
	}
	return nil
}

// partLimitsFromCells keeps a limit's range apart from that of a column's last rounded value, such as <20 beside 20 in
// whole numbers. Where the two overlapped, a spike of density would count for the rows of both.
func (o *Observations) partLimitsFromCells() {
	for c, steps := range o.Steps {
		if slices.Contains(steps, Below) {
			o.partLimit(c, Below, 1)
		}
		if slices.Contains(steps, Above) {
			o.partLimit(c, Above, -1)
		}
	}
}

// partLimit does that at one end, from which the values lie in a direction, 1 or −1. If the limit was applied after rounding,
// its range ends at 19.5. If it came first, 20 has only half its interval, which shows in half the rows of its neighbour.
func (o *Observations) partLimit(c int, kind, inwards float64) {
	const halved = 0.75
	t, column, steps := o.tally(c), o.Values[c], o.Steps[c]
	end, next := 0, min(1, len(t.values)-1)
	if kind == Above {
		end, next = len(t.values)-1, max(len(t.values)-2, 0)
	}
	last, step, limited := t.values[end], 0.0, false
	for i, x := range column {
		if x == last {
			step, limited = max(step, steps[i]), limited || steps[i] == kind
		}
	}
	if !limited || o.clearance(last) <= step/2 {
		return
	}
	limitFirst := t.rows[end] < halved*t.rows[next]
	for i, x := range column {
		switch {
		case x != last:
		case steps[i] == kind && !limitFirst:
			column[i] -= inwards * step / 2
		case steps[i] > 0 && limitFirst:
			column[i], steps[i] = x+inwards*step/4, step/2
		}
	}
}

// leastMeasured leaves out values on the boundary.
func (o *Observations) leastMeasured(c int) float64 {
	least := math.Inf(1)
	for _, x := range o.cells(c) {
		if x != 0 || !o.Kind.bounded() {
			least = min(least, x)
		}
	}
	return least
}
