package mixing

import "github.com/stickbreak/stickbreak/internal/rng"

// single is one component with weight 1: the limit of a DP as its concentration falls to 0.
type single struct{}

func (single) Kind() Kind                       { return Single }
func (single) Describe(kernel string) string    { return "a single " + kernel + " distribution" }
func (single) Mixes() bool                      { return false }
func (single) GroupsDiffer() bool               { return false }
func (single) Parameters() []Parameter          { return nil }
func (m single) Pooled() Prior                  { return m }
func (single) DrawCount([]int64, *rng.Rand) int { return 1 }
func (single) Start(sizes []float64) Process    { return &singleProcess{dpProcess{rows: sizes[0]}} }

type singleProcess struct{ dpProcess }

func (*singleProcess) Update(shares []*Share, _ *rng.Rand) { shares[0].Weight = 1 }
