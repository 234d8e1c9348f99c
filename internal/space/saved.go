package space

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// Fingerprint identifies the data, their rounding and their covariates. It ignores geometry, groups and names.
func (o *Observations) Fingerprint() string {
	hash := sha256.New()
	w := bufio.NewWriter(hash)
	// Writing to a hash cannot fail.
	_, _ = fmt.Fprintln(w, o.Kind, o.Unit, o.Turn, len(o.Columns))
	value, step := make([]float64, len(o.Columns)), make([]float64, len(o.Columns))
	for i := range o.Len() {
		o.At(value, step, i)
		b := binary.LittleEndian.AppendUint64(w.AvailableBuffer(), uint64(o.CountOf(i)))
		for c := range value {
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(value[c]))
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(step[c]))
		}
		for c := range o.Covariates() {
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(o.Given.Values[c][i]))
		}
		_, _ = w.Write(b)
	}
	_ = w.Flush()
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Validate checks that observations read back from a file are such as Observe returns,
// so that no later use of them can panic.
func (o *Observations) Validate() error {
	if _, err := o.pass(o.validSpace, o.validShape, o.validCodes, o.validRounding, o.validValues, o.validCovariates); err != nil {
		return input.Errorf("the saved observations are damaged: %w", err)
	}
	return nil
}

func (o *Observations) validSpace() error {
	spec := Spec{Kind: o.Kind, Columns: o.Columns, Unit: o.Unit, Geometry: o.Geometry, Resolution: o.Resolution}
	if o.Turn != 0 {
		spec.Unit, spec.Turn = "", o.Turn // the unit is then only a name
	}
	if spec.check(false) != nil || o.Geometry == "" || o.Kind.angular() && o.Unit == "" && o.Turn == 0 {
		return errors.New("their kind, columns, unit and geometry do not agree")
	}
	if o.Kind == Values && (len(o.Centre) != len(o.Columns) || len(o.Scale) != len(o.Columns) ||
		!vec.Within(o.Centre, -maxMagnitude, maxMagnitude) || !vec.Within(o.Scale, 1/maxMagnitude, 2*maxMagnitude)) {
		return errors.New("their centres and scales are out of range")
	}
	if !vec.Within([]float64{o.Whole, o.Slack}, 0, maxColumns*maxMagnitude) {
		return errors.New("their total is out of range")
	}
	return nil
}

func (o *Observations) validShape() error {
	n, columns := o.Len(), len(o.Columns)
	ok := n > 0 && len(o.Values) == columns && (o.Steps == nil || len(o.Steps) == columns) &&
		fits(o.Count, n) && fits(o.Group, n) && fits(o.IDs, n) && fits(o.Labels, n) && fits(o.ColumnUnits, columns) && len(o.Rounding) == columns
	for _, column := range slices.Concat(o.Values, o.Steps) {
		ok = ok && len(column) == n
	}
	if !ok {
		return errors.New("their columns differ in number or length")
	}
	return nil
}

func (o *Observations) validCodes() error {
	switch {
	case !vec.Within(o.Row, 1, table.MaxRows):
		return errors.New("a row number is out of range")
	case o.Len() > table.MaxRows || !vec.Within(o.Count, 1, maxTotal) || o.Total() > maxTotal || o.Total() < 1:
		return errors.New("a count is out of range")
	case (o.Group == nil) != (len(o.Groups) == 0) || len(o.Groups) > table.MaxGroups || !vec.Within(o.Group, 0, int32(len(o.Groups)-1)):
		return errors.New("a group is out of range")
	case !vec.Within(o.Labels, -1, int32(len(o.LabelNames)-1)):
		return errors.New("a label is out of range")
	}
	return nil
}

func (o *Observations) validRounding() error {
	for _, r := range o.Rounding {
		ok := r.Floor == 0 || o.allowsStep(r.Floor)
		for _, step := range r.Steps {
			ok = ok && o.allowsStep(step.Size) && step.Tolerance >= 0 && step.Tolerance <= step.Size && step.Share >= 0 && step.Share <= 1
		}
		for _, heap := range r.Heaps {
			ok = ok && len(o.Columns) == 1 && o.Given == nil && len(r.Heaps) <= maxHeaps && heap.Share > 0 && heap.Share <= 1
		}
		if !ok {
			return fmt.Errorf("a step of column %q is out of range", r.Column)
		}
	}
	return nil
}

func (o *Observations) validValues() error {
	value, step := make([]float64, len(o.Columns)), make([]float64, len(o.Columns))
	for i := range o.Len() {
		o.At(value, step, i)
		for c, x := range value {
			ok := o.holds(x) && (!o.Kind.Periodic() || x == Wrap(x, o.Period())) &&
				(o.allowsStep(step[c]) || o.allowsGap(x, step[c]) || step[c] == 0 && o.clearance(x) > 0)
			if !ok {
				return fmt.Errorf("the value or step in row %d, column %q is out of range", o.Row[i], o.Columns[c])
			}
		}
	}
	return o.checkBoxes()
}

func (o *Observations) validCovariates() error {
	if o.Given == nil {
		return nil
	}
	g := o.GivenRows()
	ok := g.Kind == Values && g.validSpace() == nil && len(g.Values) == len(g.Columns) && fits(g.ColumnUnits, len(g.Columns))
	for _, column := range g.Values {
		ok = ok && len(column) == o.Len() && vec.Within(column, -maxMagnitude, maxMagnitude)
	}
	if !ok {
		return errors.New("a covariate is out of range")
	}
	return nil
}

// fits reports whether an optional column is absent or has n rows.
func fits[T any](column []T, n int) bool { return column == nil || len(column) == n }
