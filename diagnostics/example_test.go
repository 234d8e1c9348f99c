package diagnostics_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/stickbreak/stickbreak/diagnostics"
)

func ExampleSummarise() {
	r := rand.New(rand.NewPCG(1, 2))
	chains := make([][]float64, 4)
	for c := range chains {
		for range 1000 {
			chains[c] = append(chains[c], r.NormFloat64())
		}
	}
	s := diagnostics.Summarise(chains)
	fmt.Printf("R-hat %.2f, bulk ESS %.0f, tail ESS %.0f, MCSE %.3f\n", s.RHat, s.BulkESS, s.TailESS, s.MCSE)

	// One chain that has settled somewhere else is enough to raise R-hat.
	for i := range chains[0] {
		chains[0][i] += 2
	}
	fmt.Printf("R-hat %.2f\n", diagnostics.RHat(chains))
	// Output:
	// R-hat 1.00, bulk ESS 4063, tail ESS 3920, MCSE 0.016
	// R-hat 1.32
}

func ExampleLOO() {
	// The row y = 1 is one of ten from Normal(mu, 1), and their mean is 0. Under a
	// flat prior, mu is Normal(0, 1/10) given all ten.
	logNormal := func(x, variance float64) float64 { return -(x*x/variance + math.Log(2*math.Pi*variance)) / 2 }
	r := rand.New(rand.NewPCG(1, 2))
	logLik := make([]float64, 4000)
	for s := range logLik {
		mu := r.NormFloat64() / math.Sqrt(10)
		logLik[s] = logNormal(1-mu, 1)
	}
	elpd, paretoK := diagnostics.LOO(logLik)
	fmt.Printf("elpd %.2f, exactly %.2f, reliable: %v\n", elpd, logNormal(1+1.0/9, 1+1.0/9), paretoK < 0.7)
	// Output:
	// elpd -1.52, exactly -1.53, reliable: true
}
