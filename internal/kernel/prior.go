package kernel

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A describedPrior can state itself in words.
type describedPrior interface {
	Prior
	fmt.Stringer
}

// A published kernel has a base measure from the literature, whose settings a user may replace.
type published interface {
	paperPrior(base json.RawMessage, s *space.Space) (describedPrior, error)
}

// DefaultPrior returns the kernel's default base measure, centred and scaled on the
// sample. Like every prior here, it prints as a description of itself.
func DefaultPrior(k Kernel, s Sample) Prior { return k.(family).defaultPrior(s) }

// PaperPrior returns the kernel's published base measure, with any settings in the
// JSON object base, which is in the units of sp. A kernel without one gets its default.
func PaperPrior(k Kernel, base json.RawMessage, sp *space.Space, s Sample) (Prior, error) {
	if p, ok := k.(published); ok {
		return p.paperPrior(base, sp)
	}
	if base != nil {
		return nil, errors.New("only the projected-gamma and gaussian kernels take one: remove it")
	}
	return DefaultPrior(k, s), nil
}

// DecodeStrict reads JSON over the defaults in v. A mistyped name is an error, as
// it would otherwise leave a default in force unnoticed.
func DecodeStrict(text []byte, v any) error {
	if text == nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more text after the closing brace")
	}
	return nil
}

func (k projectedGamma) paperPrior(base json.RawMessage, _ *space.Space) (describedPrior, error) {
	settings := struct{ Alpha, Beta gammaLaw }{gammaLaw{1, 0.05}, gammaLaw{1, 0.05}}
	if err := DecodeStrict(base, &settings); err != nil {
		return nil, fmt.Errorf(`%w (a projected Gamma base has "alpha" and "beta", each with a "shape" and a "rate")`, err)
	}
	if min(settings.Alpha.Shape, settings.Alpha.Rate, settings.Beta.Shape, settings.Beta.Rate) <= 0 {
		return nil, errors.New("every shape and rate must be above 0")
	}
	return newGammaBase(k, settings.Alpha, settings.Beta), nil
}

// A Sample is what default priors see of the data.
type Sample struct {
	// Points holds each observation in the kernel's coordinates.
	Points vec.Matrix
	// Counts says how often each occurred.
	Counts []float64
	// Exact marks those that are not rounded, whose ties the likelihood takes literally.
	Exact []bool
}

// spread returns the mean and variance of one number for each observation.
func (s Sample) spread(x []float64) (mean, variance float64) {
	n := vec.Sum(s.Counts)
	mean = vec.Dot(s.Counts, x) / n
	for i, v := range x {
		variance += s.Counts[i] * (v - mean) * (v - mean)
	}
	return mean, max(variance/n, 1e-20)
}

// tieScatter returns the prior sum of squares that keeps a cluster of tied values
// at least half as wide as the gap to the next value. A narrower cluster would
// explain the ties better than any smooth density, and appear as a spike.
func (s Sample) tieScatter(x []float64) float64 {
	counts := map[float64]float64{}
	sorted := make([]float64, 0, len(x))
	for i, v := range x {
		if !s.Exact[i] {
			continue
		}
		sorted = append(sorted, v)
		if s.Counts[i] > 1 {
			counts[v] += s.Counts[i] - 1
		}
	}
	slices.Sort(sorted)
	var ties, gaps []float64
	for i, v := range sorted {
		// Proportional rows, such as 1:2 and 3:6, are ties whose logs differ by rounding error.
		if i == 0 {
			ties = append(ties, 0)
		} else if gap := v - sorted[i-1]; gap > 1e-13 {
			ties, gaps = append(ties, 0), append(gaps, gap)
		}
		ties[len(ties)-1] += 1 + counts[v]
		delete(counts, v)
	}
	if len(gaps) == 0 || slices.Max(ties) == 1 {
		return 0
	}
	usual := slices.Sorted(slices.Values(gaps))[len(gaps)/2]
	worst := slices.Max(ties) * usual * usual
	// Where three neighbours are all heavily tied, the lattice is locally coarser than usual.
	for i := 1; i < len(gaps); i++ {
		if gap := min(gaps[i-1], gaps[i]); min(ties[i-1], ties[i], ties[i+1]) >= 5 {
			worst = max(worst, ties[i]*gap*gap)
		}
	}
	return worst / 4
}

// accept makes a Metropolis decision. A ratio that is not a number rejects.
func accept(logRatio float64, r *rng.Rand) bool { return logRatio >= 0 || -r.Exp() < logRatio }

const logTwoPi = 1.8378770664093453

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// wrap reduces an angle to [−π, π].
func wrap(angle float64) float64 { return math.Remainder(angle, 2*math.Pi) }
