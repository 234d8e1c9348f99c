package diagnostics

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/stickbreak/stickbreak/internal/vec"
)

// directLags is how many autocovariances are worth computing one by one. Most
// chains need far fewer; beyond it a Fourier transform gives all the rest.
const directLags = 512

// A split is a set of half chains, each less its own mean.
type split struct {
	centred  [][]float64
	within   float64   // the mean of the chains' variances
	pooled   float64   // the estimate of the posterior variance; NaN for constant draws
	spectral []float64 // laggedProducts(centred), once it is needed
}

// newSplit cuts x into equal chains, and centres them in place.
func newSplit(x []float64, chains int) split {
	varies := slices.ContainsFunc(x, func(v float64) bool { return v != x[0] })
	s := split{centred: slices.Collect(slices.Chunk(x, len(x)/chains))}
	means := make([]float64, chains)
	for c, chain := range s.centred {
		centre := mean(chain)
		for i := range chain {
			chain[i] -= centre
		}
		means[c] = centre
	}
	n, spread := float64(len(x)/chains), s.autocovariance(0)
	s.within, s.pooled = spread*n/(n-1), spread+variance(means)
	if !varies {
		s.pooled = math.NaN()
	}
	return s
}

func (s split) rHat() float64 { return math.Sqrt(s.pooled / s.within) }

// ess sums autocorrelations in pairs while the pairs stay positive, and forces them
// to decrease: Geyer's initial monotone sequence.
func (s split) ess() float64 {
	n := len(s.centred[0])
	if n < 3 || math.IsNaN(s.pooled) {
		return math.NaN()
	}
	rho := func(lag int) float64 { return 1 - (s.within-s.autocovariance(lag))/s.pooled }
	lag, even := 0, 1.0
	pair := even + rho(1)
	sum, least := 0.0, pair
	for lag < n-5 && pair > 0 {
		least = min(least, pair)
		sum += least
		lag += 2
		even = rho(lag)
		pair = even + rho(lag+1)
	}
	if lag == 0 {
		sum = 1 // with no pair to go on, posterior counts half the draws
	}
	tau := 2*sum - 1
	// Half a pair more steadies the estimate for chains that alternate.
	if even > 0 || pair >= 0 {
		tau += even
	}
	draws := float64(n * len(s.centred))
	return draws / max(tau, 1/math.Log10(draws))
}

// autocovariance returns the mean over the chains at one lag.
func (s *split) autocovariance(lag int) float64 {
	sum := 0.0
	if lag < directLags {
		for _, chain := range s.centred {
			sum += vec.Dot(chain[lag:], chain)
		}
	} else {
		if s.spectral == nil {
			s.spectral = laggedProducts(s.centred)
		}
		sum = s.spectral[lag]
	}
	return sum / float64(len(s.centred)*len(s.centred[0]))
}

// laggedProducts returns, for every lag, the sum over chains and i of x[i]*x[i+lag].
func laggedProducts(chains [][]float64) []float64 {
	n := len(chains[0])
	size := 1 << bits.Len(uint(2*n-1)) // padded so that no lag wraps round
	fft := fourier.NewFFT(size)
	padded := make([]float64, size)
	terms, power := make([]complex128, size/2+1), make([]complex128, size/2+1)
	for _, chain := range chains {
		copy(padded, chain)
		for i, c := range fft.Coefficients(terms, padded) {
			power[i] += complex((real(c)*real(c)+imag(c)*imag(c))/float64(size), 0)
		}
	}
	return fft.Sequence(padded, power)[:n]
}
