package space

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
)

const (
	// slack is the fraction of a step within which two positions are the same.
	slack = 1e-9
	// piTail is what float64 drops from π/2.
	piTail = 6.123233995736766e-17
	// largestLog keeps a size finite. Any size will do for a row, since only its ratios matter.
	largestLog = 690
)

// A side is the range of true values behind one rounded value, cut at the boundary.
type side struct {
	lo, hi    float64
	low, high bool // it touches the boundary at 0, or at 90 degrees
}

func (d side) width() float64 { return d.hi - d.lo }

// side returns the range value ± step/2 for a positive step, or else that of a gap.
func (s *Space) side(value, step float64) side {
	if IsGap(step) {
		return s.gapSide(value, step)
	}
	half := step / 2
	d := side{lo: value - half, hi: value + half}
	// Counting in half steps gives neighbouring cells the very same end.
	if m := math.Round(value / half); math.Abs(value-m*half) <= slack*half {
		d.lo, d.hi = (m-1)*half, (m+1)*half
	}
	if s.Kind.bounded() && d.lo <= slack*step {
		d.lo, d.low = 0, true
	}
	if top := s.RightAngle(); s.Kind == Angles && d.hi >= top-slack*step {
		d.hi, d.high = top, true
	}
	return d
}

// Touches reports whether the range of a cell reaches an end of the support.
func (s *Space) Touches(value, step float64) bool {
	if step == 0 {
		return false
	}
	d := s.side(value, step)
	return d.low || d.high
}

// Interval returns the range of one rounded angle, as log tan θ on the orthant and
// as kernel radians on the circle, with the log of its Width.
// Neighbouring cells of a lattice share their ends exactly. The step must not be 0.
func (s *Space) Interval(value, step float64) (lo, hi, logSize float64) {
	d := s.side(value, step)
	logSize = special.Log(s.Width(value, step))
	if s.Geometry == Circle {
		return d.lo * s.toCircle(), d.hi * s.toCircle(), logSize
	}
	logSin, logCos := s.logSinCos(d.lo)
	lo, hi = logSin-logCos, math.Inf(1)
	if !d.high {
		logSin, logCos = s.logSinCos(d.hi)
		hi = logSin - logCos
	}
	return lo, hi, logSize
}

// Place writes the kernel coordinates of a point in the rounding box of value,
// whose sides are value[c] ± step[c]/2, cut at the boundary. t[c] ≤ 0 is the log of
// the fraction of side c, measured from the boundary if the side touches it and from
// the low end otherwise. It is ignored where step[c] is 0, and a nil step is all 0.
// placeOpen says what it means on a side that has no end.
//
// The integral over t of exp(kernel log density + logWeight) is the mean density of
// the box in the user's measure, or along open sides its probability. For parts and directions the box is in the raw
// coordinates y, under the scale-free measure C ∏ y^(α-1) (β·y)^-A dy, so the unit
// of a column changes the integrand only by a constant factor.
func (s *Space) Place(dst, value, step, t []float64) (logWeight float64) {
	if s.Geometry == Orthant && s.Kind == Angles {
		return s.placeAngles(dst, value, step, t)
	}
	if s.Geometry == Orthant {
		return s.placeRatios(dst, value, step, t)
	}
	scales := 1.0
	for c := range s.Columns {
		x := value[c]
		switch {
		case step == nil || step[c] == 0:
		case s.Kind == Values && IsOpen(step[c]):
			dst[c] = placeOpen(s.coordinate(c, x), step[c], t[c])
			logWeight += logOpenSlope(step[c], t[c])
			continue
		default:
			d := s.side(x, step[c])
			x, logWeight = d.at(t[c]), logWeight+d.logWeight(step[c], t[c])
		}
		if s.Geometry == Circle {
			dst[c] = x * s.toCircle()
			logWeight += special.Log(s.toCircle())
		} else {
			// Multiplying first saves most of the logarithms.
			if dst[c], scales = s.coordinate(c, x), scales*s.Scale[c]; scales > maxMagnitude || scales < 1/maxMagnitude {
				logWeight, scales = logWeight-special.Log(scales), 1
			}
		}
	}
	return logWeight - special.Log(scales)
}

// logWeight returns a finite side's part in the weight of Place.
func (d side) logWeight(step, t float64) float64 {
	if IsOpen(step) {
		return t + special.Log(d.width())
	}
	return t
}

// at returns the point at the fraction exp(t) of the side.
func (d side) at(t float64) float64 {
	if d.high {
		return d.hi - d.width()*special.Exp(t)
	}
	return d.lo + d.width()*special.Exp(t)
}

// placeAngles maps θ to (cos θ₁, sin θ₁ cos θ₂, …, sin θ₁ ⋯ sin θ_K). The area
// element is the product of the sines that precede each angle.
func (s *Space) placeAngles(dst, value, step, t []float64) (logWeight float64) {
	logUnit := special.Log(s.radians())
	sines := 0.0
	for c := range s.Columns {
		var logSin, logCos float64
		if step == nil || step[c] == 0 {
			logSin, logCos = s.logSinCos(value[c])
		} else {
			d := s.side(value[c], step[c])
			switch {
			case d.low:
				logSin, logCos = logSinCosOfLog(special.Log(d.width()) + logUnit + t[c])
			case d.high:
				logCos, logSin = logSinCosOfLog(special.Log(d.width()) + logUnit + t[c])
			default:
				logSin, logCos = s.logSinCos(d.at(t[c]))
			}
			logWeight += d.logWeight(step[c], t[c])
		}
		logWeight += sines + logUnit
		dst[c] = sines + logCos
		sines += logSin
	}
	dst[len(s.Columns)] = sines
	return logWeight
}

// logSinCos returns the logs of the sine and cosine of an angle in input units,
// each to full relative precision near its zero.
func (s *Space) logSinCos(angle float64) (logSin, logCos float64) {
	var sin, cos float64
	switch rest := s.RightAngle() - angle; {
	case angle <= rest:
		sin, cos = math.Sincos(angle * s.radians())
	case s.Unit == Degrees:
		cos, sin = math.Sincos(rest * s.radians())
	default:
		cos, sin = math.Sincos(rest + piTail)
	}
	return special.Log(sin), special.Log(cos)
}

// logSinCosOfLog is logSinCos for the log of an angle in radians, which may underflow.
func logSinCosOfLog(logAngle float64) (logSin, logCos float64) {
	if logAngle < -20 {
		return logAngle, 0
	}
	sin, cos := math.Sincos(special.Exp(logAngle))
	return special.Log(sin), special.Log(cos)
}

// placeRatios places parts and directions. The density is homogeneous of degree
// -D, so a point whose size differs from that of value is weighted by the ratio.
func (s *Space) placeRatios(dst, value, step, t []float64) (logWeight float64) {
	dst = dst[:len(s.Columns)]
	size := 0.0
	for c := range dst {
		x := value[c]
		switch {
		case step == nil || step[c] == 0:
			dst[c] = special.Log(x)
		case IsOpen(step[c]):
			dst[c] = placeOpen(special.Log(x), step[c], t[c])
			x, logWeight = special.Exp(min(dst[c], largestLog)), logWeight+dst[c]+logOpenSlope(step[c], t[c])
		default:
			d := s.side(x, step[c])
			if x, logWeight = d.at(t[c]), logWeight+t[c]; d.low { // x may underflow
				dst[c] = special.Log(d.hi) + t[c]
			} else {
				dst[c] = special.Log(x)
			}
		}
		size = s.grown(size, x)
	}
	logSize := special.Log(size)
	for c := range dst {
		dst[c] -= logSize
	}
	size, closed := s.closedSize(value[:len(dst)], step)
	return logWeight + float64(closed)*(special.Log(size)-logSize) - float64(len(dst)-closed)*logSize
}
