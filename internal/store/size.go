package store

import (
	"github.com/stickbreak/stickbreak/internal/draw"
)

// A Size estimates the bytes of a fit file by what they hold. It ignores compression.
type Size struct {
	// Rows is the data and the chains' states, which grow with the rows.
	Rows float64
	// Draws is the draws but for their GroupWeights.
	Draws, GroupWeights float64
}

// Total returns the size of the whole file.
func (s Size) Total() float64 { return s.Rows + s.Draws + s.GroupWeights }

// The bytes of the things that a file holds many of.
const (
	rowBytes         = 4
	packedBytes      = 8
	groupWeightBytes = 5 // with its entry in Present
	drawBytes        = 60
)

// EstimateSize returns the size of a fit's file once each chain has at least this many
// draws, each as large as a few of those so far. Its cost does not grow with the fit.
func EstimateSize(fit *Fit, draws int) Size {
	const sampledDraws = 8
	obs := fit.Model.Obs
	// The steps of rounded values are few, and compress to almost nothing.
	size := Size{Rows: float64(obs.Len() * (rowBytes + packedBytes*len(obs.Values)))}
	for _, c := range fit.Run.Chains {
		if c.State == nil {
			continue
		}
		size.Rows += float64(len(c.State.Labels) + len(c.State.CellCounts) + packedBytes*len(c.State.Latent))
		for i := range sampledDraws {
			d, n := &c.Draws[(2*i+1)*len(c.Draws)/(2*sampledDraws)], float64(max(draws, len(c.Draws)))/sampledDraws
			size.Draws += n * float64(drawBytes+packedBytes*packedNumbers(d))
			size.GroupWeights += n * float64(groupWeightBytes*len(d.GroupWeights))
		}
	}
	return size
}

func packedNumbers(d *draw.Draw) int {
	return len(d.Hyper) + len(d.Params) + len(d.Weights) + len(d.Probes) + len(d.Ways)
}
