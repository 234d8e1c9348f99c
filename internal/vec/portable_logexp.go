package vec

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/special"
)

// The portable twins that take exponentials and logs. Their tables are larger than those of package special,
// as a whole block of rows repays bringing one into the cache, and their polynomials are shorter in return.
// Each function is in parts so small that the compiler inlines them, since a call would spill the loop's registers.

const (
	expFloor   = -708 // below it the result is 0, because subnormals are slow
	expCeiling = 709  // above it the result is +Inf
	expDiffCap = 700

	expTableBits = 10
	expStep      = math.Ln2 / (1 << expTableBits)
	// expStepHead is the step's first 32 bits, whose multiples are exact.
	expStepHead = 0x1.62e42feep-1 / (1 << expTableBits)
	// Adding expRounder rounds to a whole number, and leaves that in the low bits.
	expRounder = 0x1.8p52
	// expSquare is 1/2, raised so that it also stands in for the series' fourth power.
	expSquare = 0.5 + (math.Sqrt2-1)*expStep*expStep/48
	// Below expFar the remainder of a step is no longer small.
	expFar = -1e12
)

// expTable holds the bits of exp(i × expStep), less those that i itself will add.
var expTable = func() (table [1 << expTableBits]uint64) {
	for i := range table {
		table[i] = math.Float64bits(math.Exp2(float64(i)/float64(len(table)))) - uint64(i)<<(52-expTableBits)
	}
	return table
}()

// expSplit divides x into a number of the table's steps, which is in the low bits of steps, and a remainder.
func expSplit(x float64) (steps uint64, r float64) {
	rounded := x*(1/expStep) + expRounder
	n := rounded - expRounder
	return math.Float64bits(rounded), (x - n*expStepHead) - n*(expStep-expStepHead)
}

// expJoin returns exp(x) from those parts, for x between expFar and expCeiling.
func expJoin(x float64, steps uint64, r float64) float64 {
	scale := expTable[steps%(1<<expTableBits)] + steps<<(52-expTableBits)
	if x < expFloor {
		scale = 0
	}
	return math.Float64frombits(scale) * (1 + (r + r*r*(expSquare+r*(1.0/6))))
}

func expPortable(dst, x []float64) {
	for i, v := range x[:len(dst)] {
		switch {
		case v > expCeiling:
			dst[i] = math.Inf(1)
		case v < expFar:
			dst[i] = 0
		default:
			steps, r := expSplit(v)
			dst[i] = expJoin(v, steps, r)
		}
	}
}

func expDiffPortable(dst, x, shift []float64) {
	x, shift = x[:len(dst)], shift[:len(dst)]
	for i := range dst {
		switch v := x[i] - shift[i]; {
		case v > expDiffCap:
			dst[i] = expOfCap
		case v < expFar:
			dst[i] = 0
		default:
			steps, r := expSplit(v)
			dst[i] = expJoin(v, steps, r)
		}
	}
}

var expOfCap = math.Exp(expDiffCap)

// The table of logs divides the numbers from about √½ to √2 evenly by their bits. One of its stretches is centred on 1.
const (
	logTableBits  = 9
	logTableStart = 0x3fe6_a400_0000_0000
	// The series' terms in r² and r⁴ are raised so that they also stand in for that in r⁶.
	logReach  = 1.0 / (2 << logTableBits)
	logSquare = -1.0/2 + 5.0/96*logReach*logReach*logReach*logReach
	logFourth = -1.0/4 - 5.0/24*logReach*logReach
)

type logStretch struct{ centre, inverse, log, _ float64 }

var logTable = func() (table [1 << logTableBits]logStretch) {
	for i := range table {
		c := math.Float64frombits(logTableStart + uint64(2*i+1)<<(51-logTableBits))
		table[i] = logStretch{centre: c, inverse: 1 / c, log: math.Log(c)}
	}
	return table
}()

// isNormal reports whether bits are those of a positive number that is neither subnormal nor infinite.
func isNormal(bits uint64) bool { return bits>>52-1 < 0x7fe }

// logSplit writes a normal number as c × (1 + r), for a power of two times the nearest c of the table.
func logSplit(bits uint64, ln2 float64) (logC, r float64) {
	offset := bits - logTableStart
	k, c := int64(offset)>>52, &logTable[offset>>(52-logTableBits)%(1<<logTableBits)]
	return float64(k)*ln2 + c.log, (math.Float64frombits(bits-uint64(k)<<52) - c.centre) * c.inverse
}

// A series holds the terms of log(1 + r) from r² on. The compiler reloads a constant at each
// use, but keeps a variable in a register, so the loops take copies of these.
type series struct{ a, b, c, d float64 }

var logSeries, ln2 = series{logSquare, 1.0 / 3, logFourth, 1.0 / 5}, math.Ln2

// log returns the log from those parts.
func (c series) log(logC, r float64) float64 {
	square := r * r
	return logC + (r + square*((c.a+r*c.b)+square*(c.c+r*c.d)))
}

// logNormals takes logs until it meets a number that is not normal, and returns how many it took.
func logNormals(dst, x []float64) int {
	series, ln2 := logSeries, ln2
	for i, v := range x[:len(dst)] {
		bits := math.Float64bits(v)
		if !isNormal(bits) {
			return i
		}
		dst[i] = series.log(logSplit(bits, ln2))
	}
	return len(dst)
}

func logPortable(dst, x []float64) {
	for i := logNormals(dst, x); i < len(dst); i += 1 + logNormals(dst[i+1:], x[i+1:]) {
		dst[i] = special.Log(x[i])
	}
}

// dotLogNormals adds to sum in the same way, and passes over the terms of no weight.
func dotLogNormals(sum float64, w, x []float64) (float64, int) {
	series, ln2 := logSeries, ln2
	for i, v := range x[:len(w)] {
		if bits := math.Float64bits(v); isNormal(bits) {
			sum += w[i] * series.log(logSplit(bits, ln2))
		} else if w[i] != 0 {
			return sum, i
		}
	}
	return sum, len(w)
}

// A run is so many terms, which share one log if each has weight 1 and their product can neither overflow nor underflow.
const runTerms = 8

// logOfRuns returns the log of the product of the leading runs that can share a log, and the number of their terms.
func logOfRuns(w, x []float64) (sum float64, terms int) {
	const one = 0x3ff << 52
	for bits := math.Float64bits; len(w) >= runTerms && len(x) >= runTerms; w, x = w[runTerms:], x[runTerms:] {
		odd := (bits(w[0]) ^ one) | (bits(w[1]) ^ one) | (bits(w[2]) ^ one) | (bits(w[3]) ^ one) |
			(bits(w[4]) ^ one) | (bits(w[5]) ^ one) | (bits(w[6]) ^ one) | (bits(w[7]) ^ one)
		beyond := (bits(x[0]) - tame) | (bits(x[1]) - tame) | (bits(x[2]) - tame) | (bits(x[3]) - tame) |
			(bits(x[4]) - tame) | (bits(x[5]) - tame) | (bits(x[6]) - tame) | (bits(x[7]) - tame)
		if odd|beyond>>tameBits != 0 {
			break
		}
		product := ((x[0] * x[1]) * (x[2] * x[3])) * ((x[4] * x[5]) * (x[6] * x[7]))
		sum, terms = sum+logSeries.log(logSplit(bits(product), ln2)), terms+runTerms
	}
	return sum, terms
}

// A factor is tame if its bits are less than 2^tameBits above these, which puts it between 2⁻⁶⁴ and 2⁶⁴.
const tame, tameBits = (0x3ff - 64) << 52, 52 + 7

func dotLogPortable(w, x []float64) (sum float64) {
	// After a run that cannot share its log, so many terms take their own. Weights other than 1 seldom come alone.
	for alone := runTerms; len(w) > 0; alone *= 2 {
		shared, n := logOfRuns(w, x)
		if sum, w, x = sum+shared, w[n:], x[n:]; n > 0 {
			alone = runTerms
		}
		if sum, n = dotLogNormals(sum, w[:min(alone, len(w))], x); n < min(alone, len(w)) {
			sum, n, alone = sum+w[n]*special.Log(x[n]), n+1, runTerms
		}
		w, x = w[n:], x[n:]
	}
	return sum
}
