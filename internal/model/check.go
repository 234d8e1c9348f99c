package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/vec"
)

// maxProbes is far above real use. It bounds the work that a damaged file can ask for.
const maxProbes = 1000

// checkResolved reports whether numbers from a file could have been resolved for this model.
func (m *Model) checkResolved() error {
	r := &m.Resolved
	for _, p := range m.Mixing.Parameters() {
		if !validConcentration(p.Concentration) {
			return fmt.Errorf("the prior of the concentration %s is out of range", p.Name)
		}
	}
	damaged := func(p Probe) bool {
		return len(p.Point) != m.Kernel.Dim() || !vec.Finite(p.Point...) || !vec.Finite(p.LogJacobian) || p.Group < allGroups || p.Group >= len(m.Sizes)
	}
	if rule := r.ProbeRule; min(rule.Pooled, rule.Groups+1, rule.Candidates) < 1 || max(rule.Pooled, rule.Groups) > maxProbes || slices.ContainsFunc(r.Probes, damaged) {
		return errors.New("a probe is out of range")
	}
	return r.Base.Check(m.Kernel)
}

// CheckDraw reports whether a draw from a file could have come from the model.
func (m *Model) CheckDraw(d *draw.Draw) error {
	k, grouped := d.Components(), 0
	if m.Mixing.GroupsDiffer() {
		grouped = k * len(m.Sizes)
	}
	if k == 0 || len(d.Params) != k*m.Kernel.Params() || len(d.Sole) != k || len(d.Weights) != k ||
		len(d.GroupWeights) != grouped || len(d.Present) != grouped ||
		len(d.Hyper) != len(m.Prior.Hyper()) || len(d.Probes) != len(m.Resolved.Probes) || len(d.Ways) != len(m.Ways) {
		return errors.New("a draw has the wrong shape for the model")
	}
	if !vec.Finite(d.Params...) || !vec.Finite(d.Hyper...) || !vec.Within(d.Weights, 0, 1+1e-9) || !vec.Within(d.GroupWeights, 0, 1+1e-6) ||
		!vec.Within(d.Sizes, 1, int64(vec.Sum(m.Sizes))) || !vec.Within(d.Sole, -1, int32(m.Obs.Len()-1)) ||
		!vec.Within(d.Ways, 0, 1+1e-9) || !vec.Within([]float64{d.Gamma, d.Alpha}, 0, math.MaxFloat64) {
		return errors.New("a draw has a value out of range")
	}
	return nil
}
