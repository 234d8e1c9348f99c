package state

import (
	"sync"

	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// RecordedLogLik returns the log likelihood that a draw records, in the user's units.
// At the latent values of rounded points it would mostly reflect their noise, so it uses
// the middle of each box. On the boundary the density may vary without limit across a
// box, so there it integrates.
func (s *State) RecordedLogLik() float64 {
	if len(s.Rounded) == 0 {
		return s.LogLik + s.logJacobian
	}
	sum := s.LogLikAt(s.centres)
	s.edges.once.Do(func() { s.edges.boxes = s.edgeBoxes() })
	var logs []float64
	for _, b := range s.edges.boxes {
		logs = vec.Resize(logs, b.nodes.Rows)
		s.Lead().LogMixture(logs, s.Components, b.group, 1, b.nodes)
		vec.Axpy(logs, 1, b.logWeights)
		sum += special.LogSumExp(logs[1:]) - logs[0]
	}
	return sum + s.logJacobian
}

// An edgeBox is a quadrature rule for a point on the boundary, after one node at its middle.
type edgeBox struct {
	group      int
	nodes      vec.Matrix
	logWeights []float64
}

type edgeCache struct {
	once  sync.Once
	boxes []edgeBox
}

// maxEdgeNodes bounds the cost of a draw. Boxes beyond it keep their middles.
const maxEdgeNodes = 10_000

func (d *Data) edgeBoxes() []edgeBox {
	var boxes []edgeBox
	b, nodes := model.NewBox(d.Obs, d.Kernel.Features()), 0
	for i, point := range d.Rounded {
		if !d.OnBoundary[i] || nodes > maxEdgeNodes {
			continue
		}
		b.Load(d.Obs, int(d.Source[point]))
		for side := range b.Step {
			if !b.Touches(d.Obs, side) {
				b.Step[side] = 0 // its middle will do
			}
		}
		points, logWeights := d.Obs.Rule(b.Value, b.Step)
		e := edgeBox{d.GroupOfPoint(int(point)), vec.NewMatrix(1+len(points), len(b.Features)), append([]float64{b.Centre(d.Obs)}, logWeights...)}
		for row, x := range append([][]float64{b.X}, points...) {
			d.Kernel.Encode(b.Features, x)
			e.nodes.SetRow(row, b.Features)
		}
		boxes, nodes = append(boxes, e), nodes+len(points)
	}
	return boxes
}
