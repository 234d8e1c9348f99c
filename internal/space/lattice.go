package space

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// doubleError and singleError bound the relative error of a number that has been
	// through a little arithmetic and 15 written digits, or through single precision.
	doubleError = 2e-14
	singleError = 2.5e-7
	// A column whose largest value is over maxCells times its last decimal is at full precision.
	maxCells = 1e11
	// significant is minus the log of a chance too small for coincidence: about 1e-6.
	significant = 14
	// A handful of distinct values, or fewer, could lie on a lattice by chance.
	handful = 5
	degree  = math.Pi / 180
)

// A sample is the distinct values of a column that say something about its rounding.
// Zero and the boundary do not, since they occur whatever the step is.
type sample struct {
	tally
	total   float64
	largest float64 // in size
	// counted says that the rows come with counts, as those of a table of classes do.
	counted bool
	// turn is one full turn of periodic data, or 0.
	turn float64
}

func (o *Observations) sample(all tally) sample {
	s := sample{counted: o.Count != nil, turn: o.turnOrDegrees()}
	for i, x := range all.values {
		if x != 0 && o.clearance(x) > 0 {
			s.values, s.rows = append(s.values, x), append(s.rows, all.rows[i])
			s.total, s.largest = s.total+all.rows[i], max(s.largest, math.Abs(x))
		}
	}
	return s
}

// detect returns the steps to which a column was rounded, coarsest first.
func (o *Observations) detect(column tally) []Step {
	s := o.sample(column)
	base, found := s.lattice(o.Unit)
	if found && !o.allowsStep(base.Size) {
		return nil
	}
	if base.Shifted {
		return []Step{base}
	}
	steps := s.preferred(base, slices.DeleteFunc(s.roundSteps(base, o.Unit), func(c Step) bool { return !o.allowsStep(c.Size) }))
	if found {
		steps = append(steps, base)
	}
	return steps
}

// lattice returns the coarsest lattice that holds every value, beyond coincidence.
func (s sample) lattice(unit Unit) (step Step, found bool) {
	if len(s.values) == 0 { // only 0 and 90 degrees, say
		if unit == Radians {
			return Step{Size: degree}, true
		}
		return Step{Size: 1}, true
	}
	digit, decimal := s.lastDigit()
	if sector, found := s.sectors(digit.Size / 2); decimal && found {
		return sector, true
	}
	if decimal {
		digit = s.coarsen(digit)
	}
	// Values converted from another unit miss the decimals, and lie on their own lattice
	// only to within the error of storage.
	for _, noise := range []float64{doubleError * s.largest, s.noise()} {
		if unit == Radians {
			if step, found = s.degrees(noise); found && step.Size > 1.5*digit.Size {
				return s.coarsen(step), true
			}
		}
		if step, found = s.commonMeasure(noise); found && step.Size > 1.5*digit.Size {
			return s.coarsen(step), true
		}
	}
	return digit, decimal
}

// sectors finds angles that were recorded as one of a few sectors of the circle, such as
// the points of a compass. Their middles may have been rounded in turn, by up to slop:
// NNE is often written 23. There are few such lattices, so few values can show one.
func (s sample) sectors(slop float64) (Step, bool) {
	const fewest = 2
	if s.turn == 0 || len(s.values) < fewest {
		return Step{}, false
	}
	for _, count := range []float64{4, 8, 12, 16, 18, 24, 32, 36} {
		step := Step{Size: s.turn / count, Tolerance: slop * (1 + slack)}
		// The evidence is minus the log of the chance that every value falls on the lattice.
		// Half as much will do if values repeat, which exact ones seldom do.
		evidence := float64(len(s.values)) * math.Log(step.Size/(2*step.Tolerance))
		needed := float64(significant)
		if s.total >= 2*float64(len(s.values)) {
			needed /= 2
		}
		if evidence >= needed && step.Size > 8*slop && s.holds(step) {
			if s.holds(Step{Size: step.Size, Tolerance: doubleError * s.largest}) {
				step.Tolerance = doubleError * s.largest // so that a new row between two points stays there
			}
			return s.coarsen(step), true
		}
	}
	return Step{}, false
}

// holds reports whether every value lies on a lattice.
func (s sample) holds(step Step) bool {
	return !slices.ContainsFunc(s.values, func(x float64) bool { return !step.holds(x) })
}

// lastDigit returns the step of the last decimal that any value uses.
func (s sample) lastDigit() (Step, bool) {
	for power := 0; power > -300 && s.largest <= maxCells*math.Pow10(power); power-- {
		if step := (Step{Size: math.Pow10(power), Tolerance: doubleError * s.largest}); s.holds(step) {
			return step, true
		}
	}
	return Step{}, false
}

// noise returns how far the written digits, or single precision, may have moved a value.
func (s sample) noise() float64 {
	digits := 0
	for i := 0; i < len(s.values); i += 1 + len(s.values)/1000 {
		mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(s.values[i]), 'e', -1, 64), "e")
		digits = max(digits, len(mantissa)-1, 1)
	}
	return 0.5*math.Pow10(int(math.Floor(math.Log10(s.largest)))+1-digits) + singleError*s.largest
}

// coarsen widens a lattice to the greatest common divisor of its occupied cells, or to
// classes of which the values are the midpoints, unless that could be coincidence.
func (s sample) coarsen(step Step) Step {
	cells := make([]int64, len(s.values))
	var divisor, spacing int64
	for i, x := range s.values {
		cells[i] = int64(math.Round(x / step.Size))
		divisor, spacing = gcd(divisor, cells[i]), gcd(spacing, cells[i]-cells[0])
	}
	n := len(slices.Compact(slices.Clone(cells)))
	// shows reports whether a step factor times as wide is beyond coincidence, where each
	// value would fit it by chance once in odds. Few values will do if they nearly fill
	// their range, with many rows on each.
	shows := func(factor int64, odds float64) bool {
		span := (cells[len(cells)-1]-cells[0])/factor + 1
		filled := n >= 4 && int64(4*n) >= 3*span && (s.total >= float64(10*n) || s.counted && s.total >= float64(2*n))
		return filled || n > handful && float64(n-1)*math.Log(odds) >= significant
	}
	switch {
	case divisor > 0 && spacing == 2*divisor && shows(spacing, 2):
		step.Size, step.Shifted = tidy(step.Size*float64(spacing)), true
	case divisor > 1 && shows(divisor, float64(divisor)):
		step.Size = tidy(step.Size * float64(divisor))
	}
	return step
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// tidy removes the error of a product from a short decimal, such as 3 times 0.1.
func tidy(x float64) float64 { return shortest(x*(1-1e-15), x*(1+1e-15), x) }

// shortest returns a decimal of few digits in [lo, hi] if there is one, and else x.
func shortest(lo, hi, x float64) float64 {
	for digits := range 5 {
		if short, err := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits, 64), 64); err == nil && short >= lo && short <= hi {
			return short
		}
	}
	return x
}

// degrees finds decimal degrees that were converted to radians.
func (s sample) degrees(noise float64) (Step, bool) {
	for power := 0; power >= -6; power-- {
		step := Step{Size: math.Pow10(power) * degree, Tolerance: noise}
		if float64(len(s.values))*math.Log(step.Size/(2*noise)) >= significant && s.holds(step) {
			return step, true
		}
	}
	return Step{}, false
}

// commonMeasure finds a lattice of any step, given that each value is within noise of
// its point. The step divides the smallest gap, so the divisors are tried in turn.
func (s sample) commonMeasure(noise float64) (Step, bool) {
	const maxDivisor, maxGaps = 1000, 2000
	// Lengths that are multiples of the step, each within twice the noise.
	var lengths []float64
	for i := 1; i < len(s.values) && len(lengths) < maxGaps; i++ {
		if gap := s.values[i] - s.values[i-1]; gap > 2*noise {
			lengths = append(lengths, gap)
		}
	}
	if len(lengths) < handful {
		return Step{}, false
	}
	gaps := len(lengths)
	// Longer spans fix the step more closely, until it is clear how many steps each value is.
	for i := 2; i < len(s.values); i *= 2 {
		lengths = append(lengths, s.values[i]-s.values[0])
	}
	lengths = append(lengths, s.values[len(s.values)-1]-s.values[0], math.Abs(s.values[0]), s.largest)
	slices.Sort(lengths)
	smallest := lengths[slices.IndexFunc(lengths, func(length float64) bool { return length > 2*noise })]
	for divisor := 1.0; divisor <= maxDivisor && smallest/divisor > 8*noise; divisor++ {
		r := stepRange{(smallest - 2*noise) / divisor, (smallest + 2*noise) / divisor}
		if !r.narrow(lengths, 2*noise) || !r.narrow(s.values, noise) {
			continue
		}
		// The first gap sets the step, so it is no evidence. Each divisor tried raises the bar.
		if float64(gaps-1)*math.Log(r.lo/(4*noise)) < significant+2*math.Log(divisor) {
			break
		}
		size := shortest(r.lo, r.hi, (r.lo+r.hi)/2)
		return Step{Size: size, Tolerance: noise + doubleError*s.largest}, true
	}
	return Step{}, false
}

// A stepRange is the steps that are still possible.
type stepRange struct{ lo, hi float64 }

// narrow keeps the steps of which every length is a multiple, within slop, and reports
// whether any are left.
func (r *stepRange) narrow(lengths []float64, slop float64) bool {
	for _, length := range lengths {
		length = math.Abs(length)
		if length <= slop {
			continue
		}
		k := max(1, math.Round(2*length/(r.lo+r.hi)))
		if r.lo, r.hi = max(r.lo, (length-slop)/k), min(r.hi, (length+slop)/k); r.lo > r.hi {
			return false
		}
	}
	return true
}
