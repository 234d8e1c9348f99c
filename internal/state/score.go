package state

import (
	"math"
	"slices"
	"sync"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/special"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// RecordedLogLik returns the log likelihood that a draw records, in the user's units.
// At the latent values of rounded points it would mostly reflect their noise, so it uses
// the middle of each box. On the boundary the density may vary without limit across a
// box, and a gap has no middle to speak of, so over those it integrates.
func (s *State) RecordedLogLik() float64 {
	if len(s.Tangles) > 0 {
		return s.LogLik + s.logJacobian + s.gainOfTangles()
	}
	if len(s.Rounded) == 0 {
		return s.LogLik + s.logJacobian
	}
	e := &s.edges
	e.once.Do(func() { e.find(s.Data) })
	sum := s.evaluate(query{components: s.Components, active: len(s.Components), features: s.centres, live: e.atMiddle}).active

	var logs []float64
	masses := vec.NewMatrix(len(e.boxes.Sides), len(s.Components))
	for k := 0; k < len(s.Components) && masses.Rows > 0; k++ {
		s.Boxed().LogMasses(masses.Col(k), &s.normal, s.Components[k].Atom, &e.boxes)
	}
	top := make([]float64, masses.Rows)
	vec.Softmax(masses, len(s.Components), top)
	for i, edge := range e.list {
		if s.Boxed() == nil {
			logs = vec.Resize(logs, edge.nodes.Rows)
			s.Lead().LogMixture(logs, s.Components, edge.group, edge.nodes)
			vec.Axpy(logs, 1, edge.logWeights)
			sum += edge.rows * special.LogSumExp(logs)
			continue
		}
		mixture := 0.0
		for k, c := range s.Components {
			mixture += c.Local[edge.group] * masses.Col(k)[i]
		}
		sum += edge.rows * (top[i] + math.Log(mixture))
	}
	return sum + s.logJacobian + e.logJacobian
}

// An edge is a point whose box is integrated over, and stands for so many rows. Unless the kernel is Boxed, it has a quadrature rule.
type edge struct {
	group      int
	rows       float64
	nodes      vec.Matrix
	logWeights []float64
}

type edgeCache struct {
	once  sync.Once
	list  []edge
	boxes kernel.Boxes
	// atMiddle is 1 for each point that counts at the middle of its box, and 0 for the others.
	atMiddle []float64
	// logJacobian is what the edges add to that of the Data.
	logJacobian float64
}

// These bound the cost of a draw. Boxes on the boundary beyond them keep their middles, and points with gaps are sampled evenly.
const maxEdgeNodes, maxEdgeBoxes, nodesOfGap = 10_000, 2000, 200

func (e *edgeCache) find(d *Data) {
	e.atMiddle = slices.Repeat([]float64{1}, d.Points())
	b, nodes := model.NewBox(d.Obs, d.Kernel.Features()), 0
	var sides []kernel.Sides
	add := func(point int32, rows float64) {
		b.Load(d.Obs, int(d.Source[point]))
		added := edge{group: d.GroupOfPoint(int(point)), rows: rows}
		if d.Boxed() == nil {
			added.nodes, added.logWeights = d.edgeRule(&b)
			nodes += added.nodes.Rows
		} else {
			b.Open(&d.Obs.Space, nil)
			sides, e.logJacobian = append(sides, b.Sides.Clone()), e.logJacobian+rows*d.Obs.LogMeasure(b.Value, b.Step, b.Sides.Wide)
		}
		e.list, e.atMiddle[point] = append(e.list, added), 0
	}

	var gaps []int32
	for i, point := range d.Rounded {
		switch source := int(d.Source[point]); {
		case d.Obs.Incomplete(source):
			gaps, e.atMiddle[point] = append(gaps, point), 0
		case d.OnBoundary[i] && nodes <= maxEdgeNodes && len(e.list) < maxEdgeBoxes:
			b.Load(d.Obs, source)
			e.logJacobian -= b.Centre(d.Obs)
			add(point, 1)
		}
	}
	n := min(len(gaps), maxEdgeBoxes)
	if d.Boxed() == nil {
		n = min(n, maxEdgeNodes/nodesOfGap)
	}
	for i := range n {
		add(gaps[i*len(gaps)/n], float64(len(gaps))/float64(n))
	}
	if d.Boxed() != nil {
		e.boxes = kernel.NewBoxes(d.Boxed(), sides)
	}
}

// edgeRule returns the features and log weights of a rule for those sides of b that reach the boundary. The middle will do for the others.
func (d *Data) edgeRule(b *model.Box) (vec.Matrix, []float64) {
	for side := range b.Step {
		if !b.Touches(d.Obs, side) {
			b.Step[side] = 0
		}
	}
	points, logWeights := d.Obs.Rule(b.Value, b.Step)
	nodes := vec.NewMatrix(len(points), len(b.Features))
	for row, x := range points {
		copy(b.X, x)
		d.Kernel.Encode(b.Features, b.X)
		nodes.SetRow(row, b.Features)
	}
	return nodes, logWeights
}
