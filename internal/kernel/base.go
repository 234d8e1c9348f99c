package kernel

import (
	"errors"
	"fmt"
	"math"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Base holds every number of a base measure, the prior of one component's parameters.
// This package has no defaults for them. Exactly one of Scaled, Gammas and NIW is set.
type Base struct {
	Scaled *Scaled
	Gammas *Gammas
	NIW    *NIW
	// Ties says how Measure finds the floor.
	Ties TieRule
	// Measured is what Measure took from the data.
	Measured Measures
}

// Measures are the numbers of a base measure that follow from the data.
type Measures struct {
	// Mean and Variance place the components' locations in a Scaled base. For the logistic normal,
	// they are the mean of each log ratio and the variance of each coordinate's log.
	Mean, Variance []float64
	// HyperMean is the prior mean of a Scaled base's hyperparameters.
	HyperMean []float64
	// Floor keeps components from narrowing onto tied values. A Scaled base has one
	// number, and an NIW has one for each column.
	Floor []float64
	// Grain, if not nil, is the least typical variance in each column of an NIW.
	Grain []float64
}

// A GammaLaw is a Gamma distribution with mean Shape / Rate.
type GammaLaw struct{ Shape, Rate float64 }

// A NormalLaw is a normal distribution.
type NormalLaw struct{ Mean, SD float64 }

// A describedPrior can state itself in words.
type describedPrior interface {
	Prior
	fmt.Stringer
}

// Measure returns b, centred and scaled on the sample.
func (b Base) Measure(k Kernel, s Sample) Base {
	if b.Gammas == nil {
		b.Measured = k.(family).measure(s, b)
	}
	return b
}

// Check reports whether b suits the kernel and has numbers that can be computed with.
// It leaves Measured to Prior.
func (b Base) Check(k Kernel) error {
	_, isGamma := k.(projectedGamma)
	normal, isGaussian := k.(normalFamily)
	switch {
	case !b.Ties.valid():
		return errBase
	case b.Scaled != nil && b.Gammas == nil && b.NIW == nil && !isGaussian && b.Scaled.valid():
	case b.Gammas != nil && b.Scaled == nil && b.NIW == nil && isGamma && b.Gammas.valid():
	case b.NIW != nil && b.Scaled == nil && b.Gammas == nil && isGaussian && b.NIW.valid(normal.normal()):
	default:
		return errBase
	}
	return nil
}

type normalFamily interface{ normal() gaussian }

var errBase = errors.New("the base measure does not suit the kernel, or has a number out of range")

// Prior returns the base measure with the numbers of b, which has passed Check and been
// measured. It prints as a description of itself.
func (b Base) Prior(k Kernel) (Prior, error) {
	switch m := b.Measured; {
	case b.Gammas != nil:
		return newGammaBase(k.(projectedGamma), b.Gammas.Shape, b.Gammas.Rate), nil
	case b.NIW != nil && m.suitsNIW(k.(normalFamily).normal()):
		return b.NIW.prior(k.(normalFamily).normal(), m), nil
	case b.Scaled != nil && m.suitsScaled(k.(Smooth)):
		return b.Scaled.prior(k.(Smooth), m), nil
	}
	return nil, errBase
}

// The positive numbers of a Base lie in this range, so that their products are finite.
const (
	MinSetting = 1e-100
	MaxSetting = 1e100
)

func positive(xs ...float64) bool { return between(MinSetting, MaxSetting, xs...) }

func between(lo, hi float64, xs ...float64) bool { return vec.Within(xs, lo, hi) }

// isLog reports whether every x could be the log of a positive number of a Base.
func isLog(xs ...float64) bool { return between(math.Log(MinSetting), math.Log(MaxSetting), xs...) }
