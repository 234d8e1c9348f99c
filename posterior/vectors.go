package posterior

import (
	"math"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A logSum adds up several series of numbers, each too large or small to hold. It
// keeps their sums as multiples of exp(top).
type logSum struct {
	top, sum []float64
	// The last add multiplied the old sums by shrink, and the new terms by factor.
	shrink, factor []float64
	spare          []float64
}

func newLogSum(n int) logSum {
	t := vec.NewTable[float64](5, n)
	vec.Fill(t[0], -math.MaxFloat64)
	return logSum{t[0], t[1], t[2], t[3], t[4]}
}

// add adds multiple*exp(top) to each series. A nil multiple is 1.
func (s *logSum) add(top, multiple []float64) {
	copy(s.spare, s.top)
	vec.Max(s.top, top)
	vec.ExpDiff(s.shrink, s.spare, s.top)
	vec.Mul(s.sum, s.sum, s.shrink)
	vec.ExpDiff(s.factor, top, s.top)
	terms := s.factor
	if multiple != nil {
		terms = s.spare
		vec.Mul(terms, s.factor, multiple)
	}
	vec.Axpy(s.sum, 1, terms)
}

// logMean writes the logs of the sums divided by n.
func (s *logSum) logMean(dst []float64, n int) {
	logN := math.Log(float64(n))
	for i := range dst {
		dst[i] = s.top[i] + math.Log(s.sum[i]) - logN
	}
}
