// Package store reads and writes fit files, and exports draws for other programs.
// docs/fit-format.md describes the format.
package store

import (
	"maps"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/sampler"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
)

// A Fit is everything that a fit file holds.
type Fit struct {
	// Program is the version of the program that last sampled or merged it.
	Program string
	// Commands holds the arguments of each command that made it, oldest first.
	Commands [][]string
	// Model holds the data, the kernel, the mixing and the priors.
	Model *model.Model
	Run   *run.Run
	// Edition is the file that it was opened from or last saved to. It is not stored.
	Edition Edition
}

// The functions below are the schema. Each pairs the keys on disk with the fields that
// they are written from and read into, so a field's name is no part of the format. Readers
// ignore unknown keys and leave absent ones zero, so a key may be added. To rename or
// retype one, or to add one that an older reader must not ignore, takes a new Version.

// headKeys is the first item, which says how many chains follow.
func headKeys(f *Fit, chains *int) object {
	m, r, p := f.Model, f.Run, &f.Run.Plan
	return object{
		"Program": &f.Program, "Commands": &f.Commands,
		"Data": optional(&m.Obs, dataKeys), "Model": specKeys(&m.Spec), "Resolved": resolvedKeys(&m.Resolved),
		"Plan":    object{"Seed": &p.Seed, "Warmup": &p.Warmup, "Thin": &p.Thin, "Draws": &p.Draws, "FirstCheck": &p.FirstCheck},
		"Outcome": &r.Outcome, "BudgetFrom": &r.BudgetFrom, "DensityWork": &r.DensityWork, "Chains": chains,
	}
}

func dataKeys(o *space.Observations) object {
	return withSpace(&o.Space, object{
		"Given": optional(&o.Given, func(c *space.Covariates) object {
			return withSpace(&c.Space, object{"Values": list(&c.Values, floats)})
		}),
		"Values": list(&o.Values, floats), "Steps": list(&o.Steps, floats), "Row": integers(&o.Row),
		"Count": integers(&o.Count), "CountColumn": &o.CountColumn,
		"Group": integers(&o.Group), "Groups": &o.Groups, "GroupColumn": &o.GroupColumn,
		"IDs": &o.IDs, "IDColumn": &o.IDColumn,
		"Labels": integers(&o.Labels), "LabelNames": &o.LabelNames, "LabelColumn": &o.LabelColumn,
		"Resolution": resolutionKeys(&o.Resolution), "Rounding": list(&o.Rounding, roundingKeys),
		"Source": &o.Source, "Skipped": &o.Skipped, "Missing": list(&o.Missing, missingKeys), "ZeroCounts": &o.ZeroCounts,
		"Wrapped": &o.Wrapped, "UnitInferred": &o.UnitInferred, "Boundary": &o.Boundary, "Warnings": &o.Warnings, "Notes": &o.Notes,
	})
}

// withSpace adds the keys of a space to others.
func withSpace(s *space.Space, keys object) object {
	maps.Copy(keys, object{
		"Kind": &s.Kind, "Columns": &s.Columns, "Unit": &s.Unit, "Turn": &s.Turn, "ColumnUnits": &s.ColumnUnits,
		"Geometry": &s.Geometry, "Centre": &s.Centre, "Scale": &s.Scale, "Whole": &s.Whole, "Slack": &s.Slack,
	})
	return keys
}

func resolutionKeys(r *space.Resolution) object {
	column := func(c *space.ColumnResolution) object { return object{"Fixed": &c.Fixed, "Step": &c.Step} }
	return object{"Fixed": &r.Fixed, "Step": &r.Step, "Columns": list(&r.Columns, column)}
}

func missingKeys(m *table.Missing) object {
	return object{"Column": &m.Column, "Rows": &m.Rows, "Label": &m.Label}
}

func roundingKeys(r *space.Rounding) object {
	step := func(s *space.Step) object {
		return object{"Size": &s.Size, "Tolerance": &s.Tolerance, "Shifted": &s.Shifted, "Share": &s.Share, "Rows": &s.Rows, "Negligible": &s.Negligible}
	}
	heap := func(h *space.Heap) object { return object{"Value": &h.Value, "Share": &h.Share} }
	return object{
		"Column": &r.Column, "Steps": list(&r.Steps, step), "Levels": &r.Levels, "Heaps": list(&r.Heaps, heap), "Floor": &r.Floor, "Boundary": &r.Boundary,
		"Ceiling": &r.Ceiling, "Saturated": &r.Saturated,
	}
}

func specKeys(s *model.Spec) object {
	return object{
		"Kernel": &s.Kernel, "Mixing": &s.Mixing, "Sampler": &s.Sampler, "Pooled": &s.Pooled, "Intervals": &s.Intervals,
		"Prior": &s.Prior, "PriorJSON": &s.PriorJSON, "ExpectComponents": &s.ExpectComponents,
	}
}

func resolvedKeys(r *model.Resolved) object {
	concentration := func(c *mixing.Concentration) object {
		return object{"Fixed": &c.Fixed, "Shape": &c.Shape, "Rate": &c.Rate}
	}
	probe := func(p *model.Probe) object {
		return object{"Name": &p.Name, "Point": &p.Point, "LogJacobian": &p.LogJacobian, "Group": &p.Group}
	}
	return object{
		"Base": baseKeys(&r.Base), "Gamma": concentration(&r.Gamma), "Alpha": concentration(&r.Alpha),
		"ProbeRule": object{"Pooled": &r.ProbeRule.Pooled, "Groups": &r.ProbeRule.Groups, "Candidates": &r.ProbeRule.Candidates},
		"Probes":    list(&r.Probes, probe),
	}
}

func baseKeys(b *kernel.Base) object {
	gamma := func(g *kernel.GammaLaw) object { return object{"Shape": &g.Shape, "Rate": &g.Rate} }
	normal := func(n *kernel.NormalLaw) object { return object{"Mean": &n.Mean, "SD": &n.SD} }
	t, m := &b.Ties, &b.Measured
	return object{
		"Scaled": optional(&b.Scaled, func(s *kernel.Scaled) object {
			return object{
				"LocationFreedom": &s.LocationFreedom, "PrecisionShape": &s.PrecisionShape, "PrecisionShapeSD": &s.PrecisionShapeSD, "LogScale": normal(&s.LogScale),
				"ShapeSD": &s.ShapeSD, "ShapeMeanSD": &s.ShapeMeanSD, "MaxCircleSpread": &s.MaxCircleSpread, "MaxCircleVariance": &s.MaxCircleVariance,
			}
		}),
		"Gammas": optional(&b.Gammas, func(g *kernel.Gammas) object { return object{"Shape": gamma(&g.Shape), "Rate": gamma(&g.Rate)} }),
		"NIW": optional(&b.NIW, func(n *kernel.NIW) object {
			return object{
				"Mean": &n.Mean, "Kappa": &n.Kappa, "Nu": &n.Nu, "Psi": &n.Psi, "KappaLaw": gamma(&n.KappaLaw), "NuExcess": &n.NuExcess,
				"NuSD": &n.NuSD, "PsiFreedom": &n.PsiFreedom, "ColumnSD": &n.ColumnSD, "LogScale": normal(&n.LogScale),
			}
		}),
		"Ties":     object{"GapShare": &t.GapShare, "MinLattice": &t.MinLattice, "MinHeap": &t.MinHeap, "HeapShare": &t.HeapShare, "HeapsPerSD": &t.HeapsPerSD, "StepShare": &t.StepShare, "StepRows": &t.StepRows},
		"Measured": object{"Mean": &m.Mean, "Variance": &m.Variance, "HyperMean": &m.HyperMean, "Floor": &m.Floor, "Grain": &m.Grain},
	}
}

// chainKeys is the head of a chain, which says how many drawItems follow.
func chainKeys(c *run.Record, draws *int) object {
	return object{
		"Index": &c.Index, "Sweeps": &c.Sweeps, "Work": &c.Work, "Provisional": &c.Provisional,
		"State": optional(&c.State, stateKeys), "Draws": draws,
	}
}

func stateKeys(s *sampler.Snapshot) object {
	move := func(m *sampler.MoveStats) object {
		return object{"Name": &m.Name, "Proposed": &m.Proposed, "Accepted": &m.Accepted, "Steps": &m.Steps, "Work": &m.Work, "Rate": &m.Rate}
	}
	return object{
		"Index": &s.Index, "Warmup": &s.Warmup, "Sweeps": &s.Sweeps, "Rand": &s.Rand, "Work": &s.Work,
		"LogStep": &s.LogStep, "Apart": &s.Apart, "Misses": &s.Misses, "MeanClusters": &s.MeanComponents, "Level": &s.Level,
		"Gamma": &s.Gamma, "Alpha": &s.Alpha, "Rest": &s.Rest, "Hyper": &s.Hyper, "Params": &s.Params, "Weights": &s.Weights, "Sticks": &s.Sticks,
		"Labels": integers(&s.Labels), "Seats": integers(&s.CellCounts), "Latent": floats(&s.Latent), "Ways": integers(&s.Ways), "Moves": list(&s.Moves, move),
	}
}

// A drawItem is a draw on disk. Draws are most of a file, and a struct is quicker to read
// than an object, so here the names of the fields are the keys.
type drawItem struct {
	Sweep                int
	LogLik, Gamma, Alpha float64
	Hyper, Params        packed[float64]
	Sizes                []int64
	Sole                 []int32
	Weights              packed[float64]
	GroupWeights         packed[float32]
	Present              packed[bool]
	Probes               packed[float64]
	Ways                 packed[float64] `cbor:",omitempty"`
}

func packDraw(d *draw.Draw) drawItem {
	return drawItem{d.Sweep, d.LogLik, d.Gamma, d.Alpha, d.Hyper, d.Params, d.Sizes, d.Sole, d.Weights, d.GroupWeights, d.Present, d.Probes, d.Ways}
}

func (d *drawItem) unpack() draw.Draw {
	return draw.Draw{
		Sweep: d.Sweep, LogLik: d.LogLik, Gamma: d.Gamma, Alpha: d.Alpha, Hyper: d.Hyper, Params: d.Params,
		Sizes: d.Sizes, Sole: d.Sole, Weights: d.Weights, GroupWeights: d.GroupWeights, Present: d.Present, Probes: d.Probes, Ways: d.Ways,
	}
}
