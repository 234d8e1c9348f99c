// Package space turns columns of numbers into observations on a sample space. It
// owns units, supports, rounding, and the maps to the coordinates that kernels use.
package space

import (
	"math"
	"strings"

	"github.com/stickbreak/stickbreak/internal/special"
)

// A Kind says what the columns are. Each is named after its command-line flag.
type Kind string

// The kinds of data.
const (
	Angles     Kind = "angles"     // spherical coordinates, each from 0 to 90 degrees
	Directions Kind = "directions" // non-negative coordinates of any length
	Parts      Kind = "parts"      // a composition of any total
	Circular   Kind = "circular"   // one angle of period 360 degrees
	Axial      Kind = "axial"      // one angle of period 180 degrees
	Values     Kind = "values"     // real measurements
)

// Setting and columns name the kind, and the list of its columns, in an error. See input.AsFlags.
func (k Kind) Setting() string { return "Options.Kind = " + k.constant() }
func (k Kind) columns() string { return "Options.Columns for " + k.constant() }

func (k Kind) constant() string { return strings.ToUpper(string(k[:1])) + string(k[1:]) }

// angular reports whether the columns are angles, and so have a Unit.
func (k Kind) angular() bool { return k == Angles || k.Periodic() }

// Periodic reports whether the data lie on a whole circle.
func (k Kind) Periodic() bool { return k == Circular || k == Axial }

// ScaleFree reports whether only the ratios within a row matter.
func (k Kind) ScaleFree() bool { return k == Directions || k == Parts }

// bounded reports whether the support has a boundary.
func (k Kind) bounded() bool { return k == Angles || k.ScaleFree() }

// A Unit measures angles. It is empty for other kinds of data.
type Unit string

// The units whose full turn is known.
const (
	Degrees Unit = "deg"
	Radians Unit = "rad"
)

// A Geometry is the system of coordinates in which a kernel sees the data.
type Geometry string

// The geometries.
const (
	Orthant   Geometry = "orthant"   // logs of a unit vector, or of proportions
	Circle    Geometry = "circle"    // radians, doubled for axial data
	Euclidean Geometry = "euclidean" // standardised values
)

// A Space maps between the user's columns and a kernel's coordinates.
type Space struct {
	Kind    Kind
	Columns []string
	Unit    Unit
	// Turn is one full turn of periodic data in a unit of their own, such as 24 hours. Unit
	// then names it, or is empty. Turn is 0 for degrees and radians.
	Turn float64
	// ColumnUnits holds the unit that the cells of each column gave, or is nil. Angles have none.
	ColumnUnits []string
	Geometry    Geometry
	// Centre and Scale are the mean and population standard deviation of each
	// column of Values, and nil for other kinds.
	Centre, Scale []float64
	// Whole is the size that all rows of parts or directions share to within Slack, such as 100 per cent.
	// Both are 0 if they share none, or if no cell is missing.
	Whole, Slack float64
}

// Dim returns the number of kernel coordinates.
func (s *Space) Dim() int {
	if s.Kind == Angles && s.Geometry == Orthant {
		return len(s.Columns) + 1
	}
	return len(s.Columns)
}

// Dimension returns the dimension of the support: the number of columns that vary freely.
func (s *Space) Dimension() int {
	if s.Kind.ScaleFree() {
		return len(s.Columns) - 1
	}
	return len(s.Columns)
}

// OneAngle reports whether the data are a single angle.
func (s *Space) OneAngle() bool { return s.Kind.angular() && len(s.Columns) == 1 }

// RightAngle returns a quarter of a turn, in input units.
func (s *Space) RightAngle() float64 {
	switch {
	case s.Turn > 0:
		return s.Turn / 4
	case s.Unit == Degrees:
		return degreesInTurn / 4
	}
	return math.Pi / 2
}

// radians returns the size of the input unit in radians.
func (s *Space) radians() float64 {
	switch {
	case s.Turn > 0:
		return 2 * math.Pi / s.Turn
	case s.Unit == Degrees:
		return degree
	}
	return 1
}

// Period returns the period of circular or axial data, in input units.
func (s *Space) Period() float64 {
	if s.Kind == Axial {
		return 2 * s.RightAngle()
	}
	return 4 * s.RightAngle()
}

// toCircle returns the kernel radians in one input unit. Axial angles are doubled.
func (s *Space) toCircle() float64 {
	if s.Kind == Axial {
		return 2 * s.radians()
	}
	return s.radians()
}

// ToKernel writes the kernel coordinates of x, which is in input units. The user's
// log density is the kernel's plus logJacobian. On the boundary of the orthant a
// coordinate is -Inf.
func (s *Space) ToKernel(dst, x []float64) (logJacobian float64) {
	return s.Place(dst, x, nil, nil)
}

// FromKernel writes the point with kernel coordinates u in input units. On the
// orthant u may have any length: parts come out with sum 1, and directions with
// length 1. Circular and axial angles are reduced to one period.
func (s *Space) FromKernel(dst, u []float64) {
	switch {
	case s.Kind == Values:
		for c := range s.Columns {
			dst[c] = s.Centre[c] + s.Scale[c]*u[c]
		}
	case s.Kind.Periodic():
		dst[0] = Wrap(u[0]/s.toCircle(), s.Period())
	case s.Geometry == Circle:
		dst[0] = u[0] / s.toCircle()
	case s.Kind == Angles:
		tail := u[len(s.Columns)] // log length of the coordinates after c
		for c := len(s.Columns) - 1; c >= 0; c-- {
			head := u[c]
			y, x := 0.0, 1.0
			if top := max(head, tail); !math.IsInf(top, -1) {
				y, x = special.Exp(tail-top), special.Exp(head-top)
				tail = top + math.Log(math.Hypot(x, y))
			}
			dst[c] = min(math.Atan2(y, x)/s.radians(), s.RightAngle())
		}
	default:
		size := s.LogSize(u[:len(s.Columns)])
		for c := range s.Columns {
			dst[c] = special.Exp(u[c] - size)
		}
	}
}

// LogSize returns the log of the sum of parts, or of the length of a direction,
// from the logs of the coordinates.
func (s *Space) LogSize(logs []float64) float64 {
	power := 1.0
	if s.Kind == Directions {
		power = 2
	}
	top := math.Inf(-1)
	for _, l := range logs {
		top = max(top, l)
	}
	sum := 0.0
	for _, l := range logs {
		sum += special.Exp(power * (l - top))
	}
	return top + math.Log(sum)/power
}

// Wrap reduces x to [0, period).
func Wrap(x, period float64) float64 {
	x = math.Mod(x, period)
	if x < 0 {
		x += period
	}
	if x == 0 || x >= period { // -0, or a tiny negative that rounded up
		return 0
	}
	return x
}
