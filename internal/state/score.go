package state

import (
	"math"
	"sync"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// RecordedLogLik returns the log likelihood that a draw records, in the user's units.
// At the latent values of rounded points it would mostly reflect their noise, so it uses
// the middle of each box. On the boundary the density may vary without limit across a
// box, so there it integrates.
func (s *State) RecordedLogLik() float64 {
	if len(s.Tangles) > 0 {
		return s.LogLik + s.logJacobian + s.gainOfTangles()
	}
	if len(s.Rounded) == 0 {
		return s.LogLik + s.logJacobian
	}
	sum := s.LogLikAt(s.centres)
	if s.Boxed() != nil {
		return sum + s.gainOfBoxes() + s.logJacobian
	}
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

// gainOfBoxes returns what integrating a Boxed kernel over the boxes on the boundary adds to the log likelihood.
func (s *State) gainOfBoxes() (gain float64) {
	const negligible = 15
	normals, w, boxes := make([]kernel.Normal, len(s.Components)), s.Lead(), 0
	for k, c := range s.Components {
		s.Boxed().Open(&normals[k], c.Atom)
	}
	for _, i := range s.Wide {
		if !s.OnBoundary[i] {
			continue
		}
		if boxes++; boxes > maxEdgeBoxes {
			break
		}
		b, point := &w.Box, int(s.Rounded[i])
		group, own := s.GroupOfPoint(point), int(s.Labels[point])
		b.Load(s.Obs, int(s.Source[point]))
		b.Open(&s.Obs.Space, nil)
		sum := math.Inf(-1)
		for n := range normals {
			k := (own + n) % len(normals) // the row's own component first, beside which most others are negligible
			sum = special.LogAddExp(sum, special.Log(s.Components[k].Local[group])+normals[k].LogMass(&b.Sides, sum-negligible))
		}
		var middle [1]float64
		w.LogMixture(middle[:], s.Components, group, 1, s.centres.Slice(point, point+1))
		gain += sum + s.Obs.LogMeasure(b.Value, b.Step, b.Sides.Wide) - middle[0] - b.Centre(s.Obs)
	}
	return gain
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

// These bound the cost of a draw. Boxes beyond them keep their middles.
const maxEdgeNodes, maxEdgeBoxes = 10_000, 2000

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
