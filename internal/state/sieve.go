package state

import (
	"math"
	"slices"
	"sync"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// A Sieve says how a thinning picks rows. It depends on the data alone, so chains share it.
type Sieve struct {
	// Limit is the weight above which a component is anchored.
	Limit float64
	// halvings has −log₂ ε for each point, and tiers lists the points that have each number of them.
	halvings []uint8
	tiers    [mostHalvings + 1][]int32
}

const (
	// Of n rows, a thinning picks about pickedPerRoot × √n, and anchors the components of more than anchoredPerRoot × √n.
	pickedPerRoot   = 8
	anchoredPerRoot = 4
	// evenShare of the picks go to any rows alike.
	evenShare    = 0.25
	mostHalvings = 12
)

// NewSieve returns the sieve that picks each point with the given chance, rounded to a power of two.
func NewSieve(limit float64, chances []float64) *Sieve {
	s := &Sieve{Limit: limit, halvings: make([]uint8, len(chances))}
	for i, chance := range chances {
		_, exponent := math.Frexp(chance * math.Sqrt2)
		h := min(max(1-exponent, 0), mostHalvings)
		s.halvings[i], s.tiers[h] = uint8(h), append(s.tiers[h], int32(i))
	}
	return s
}

// Sieve returns one that prefers the points of d that s explains badly, as small components
// mostly form there. Among those a thinning then hides nothing from them.
func (s *State) Sieve(d *Data) *Sieve {
	n, w := d.Points(), s.Lead()
	chances := make([]float64, n)
	for lo := 0; lo < n; lo += kernel.Block {
		features := d.centres.Slice(lo, min(lo+kernel.Block, n))
		logs, fresh := chances[lo:][:features.Rows], w.top[:features.Rows]
		if clear(fresh); s.guide() != nil {
			s.guide().LogRowFactor(fresh, features)
		}
		w.LogMixture(logs, s.Components, 0, features)
		vec.Axpy(logs, -1, fresh)
		vec.Scale(logs, -1, logs)
	}
	vec.Exp(chances, chances)
	share := min(pickedPerRoot/math.Sqrt(float64(n)), 1)
	scale := scaleToMean(chances, (1-evenShare)*share)
	for i, chance := range chances {
		if halt.Every(s.Stop, i); scale*chance < 1 {
			chances[i] = max(scale*chance, evenShare*share)
		} else { // not-a-number too
			chances[i] = 1
		}
	}
	return NewSieve(anchoredPerRoot/math.Sqrt(float64(n)), chances)
}

func (s *State) guide() kernel.Guide {
	guide, _ := s.Base.(kernel.Guide)
	return guide
}

// scaleToMean returns the factor that gives x about this mean, once each is held to at most 1.
func scaleToMean(x []float64, mean float64) float64 {
	const sampled = 50_000
	var sample []float64
	for i := 0; i < len(x); i += len(x)/sampled + 1 {
		sample = append(sample, x[i])
	}
	slices.Sort(sample)
	// The values up to each in turn stay below 1, until the next would not.
	wanted, sum, scale := mean*float64(len(sample)), 0.0, 0.0
	for i, v := range sample {
		sum += v
		if next := (wanted - float64(len(sample)-1-i)) / sum; next > 0 && next*v <= 1 {
			scale = next
		}
	}
	return scale
}

// A sieveCache builds the sieve once for all chains. A build that is abandoned leaves no trace.
type sieveCache struct {
	sync.Mutex
	sieve *Sieve
}

// SieveOr returns the data's sieve, which the first caller builds.
func (d *Data) SieveOr(build func() *Sieve) *Sieve {
	d.sieves.Lock()
	defer d.sieves.Unlock()
	if d.sieves.sieve == nil {
		d.sieves.sieve = build()
	}
	return d.sieves.sieve
}
