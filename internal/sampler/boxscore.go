package sampler

import (
	"sync"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// boxLogLik returns the log likelihood that a draw records when points have latent
// values, in the kernel's measure. At those values it would mostly reflect their noise,
// so it uses the middle of each box. On the boundary the density may vary without
// limit across a box, so there it integrates.
func (c *Chain) boxLogLik() float64 {
	c.heavy = len(c.clusters)
	sum := c.likelihood(c.data.features).all
	c.data.edges.once.Do(func() { c.data.edges.boxes = c.data.edgeBoxes(c.model) })
	var scratch mixScratch
	var logs []float64
	for _, b := range c.data.edges.boxes {
		halt.Check(c.stop)
		logs = resize(logs, b.nodes.Rows)
		scratch.logMixture(logs, c.kernel, c.clusters, b.group, 1, b.nodes)
		vec.Axpy(logs, 1, b.logWeights)
		sum += special.LogSumExp(logs[1:]) - logs[0]
	}
	return sum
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

func (d *data) edgeBoxes(m *Target) []edgeBox {
	var boxes []edgeBox
	b, nodes := model.NewBox(m.Obs, m.Kernel.Features()), 0
	for i, point := range d.rounded {
		if !d.onBoundary[i] || nodes > maxEdgeNodes {
			continue
		}
		b.Load(m.Obs, int(d.source[point]))
		for side := range b.Step {
			if !b.Touches(m.Obs, side) {
				b.Step[side] = 0 // its middle will do
			}
		}
		points, logWeights := m.Obs.Rule(b.Value, b.Step)
		e := edgeBox{d.groupOf(int(point)), vec.NewMatrix(1+len(points), len(b.Features)), append([]float64{b.Centre(m.Obs)}, logWeights...)}
		for row, x := range append([][]float64{b.X}, points...) {
			m.Kernel.Encode(b.Features, x)
			e.nodes.SetRow(row, b.Features)
		}
		boxes, nodes = append(boxes, e), nodes+len(points)
	}
	return boxes
}
