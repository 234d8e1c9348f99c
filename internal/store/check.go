package store

import (
	"errors"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/space"
)

// checkData verifies the shapes and ranges on which users of observations rely.
func checkData(o *space.Observations) error {
	spec := space.Spec{Kind: o.Kind, Columns: o.Columns, Unit: o.Unit, Geometry: o.Geometry, Resolution: o.Resolution}
	rows, columns := o.Len(), len(o.Columns)
	optional := func(length int, isNil bool) bool { return isNil || length == rows }
	switch {
	case spec.Check() != nil || o.Geometry == "":
		return errors.New("its kind of data is not valid")
	case rows == 0 || !finiteColumns(o.Values, columns, rows):
		return errors.New("its values are not valid")
	case o.Steps != nil && !finiteColumns(o.Steps, columns, rows):
		return errors.New("its rounding steps are not valid")
	case o.Kind == space.Values && !(finiteColumns([][]float64{o.Centre, o.Scale}, 2, columns) && slices.Min(o.Scale) > 0):
		return errors.New("its centres and scales are not valid")
	case o.Rounding != nil && len(o.Rounding) != columns:
		return errors.New("its record of rounding is not valid")
	case !optional(len(o.Count), o.Count == nil) || !within(o.Count, 1, space.MaxTotal) || o.Total() < 1:
		return errors.New("its counts are not valid")
	case !optional(len(o.Group), o.Groups == nil && o.Group == nil) || !within(o.Group, 0, int32(len(o.Groups))-1):
		return errors.New("its groups are not valid")
	case !optional(len(o.Labels), o.Labels == nil) || !within(o.Labels, -1, int32(len(o.LabelNames))-1):
		return errors.New("its labels are not valid")
	case !optional(len(o.IDs), o.IDs == nil):
		return errors.New("its row names are not valid")
	}
	return nil
}

func finiteColumns(values [][]float64, columns, rows int) bool {
	return len(values) == columns && !slices.ContainsFunc(values, func(column []float64) bool {
		return len(column) != rows || !within(column, -math.MaxFloat64, math.MaxFloat64)
	})
}

func within[T int32 | int64 | float64](values []T, least, most T) bool {
	return !slices.ContainsFunc(values, func(x T) bool { return !(x >= least && x <= most) })
}
