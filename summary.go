package stickbreak

import (
	"encoding/json"
	"math"

	"github.com/stickbreak/stickbreak/posterior"
)

// A Number is a figure that may not be available. JSON shows NaN and infinities as null.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (x Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(x))
}

// A Summary holds the main findings of a fit, in the form of `summary --json`.
// Intervals are equal-tailed, with probability 0.95.
type Summary struct {
	Rows struct {
		Used    int `json:"used"`
		Skipped int `json:"skipped"`
		// Observations is Used with counts included.
		Observations int64 `json:"observations"`
		Boundary     int   `json:"boundary"`
	} `json:"rows"`
	Data struct {
		Source  string   `json:"source"`
		Kind    Kind     `json:"kind"`
		Columns []string `json:"columns"`
		Unit    string   `json:"unit,omitempty"`
		// Period is that of circular or axial data, in their unit.
		Period float64 `json:"period,omitempty"`
		// Units holds, by column, the unit that the cells of a measurement gave.
		Units  map[string]string `json:"units,omitempty"`
		Groups []string          `json:"groups,omitempty"`
		// Steps lists, by column, the steps to which it was found or said to be rounded.
		Steps map[string][]float64 `json:"steps,omitempty"`
		Notes []string             `json:"notes"`
	} `json:"data"`
	Fit Info `json:"fit"`
	// Clusters counts the occupied clusters.
	Clusters      countSummary        `json:"clusters"`
	Partition     []clusterSummary    `json:"partition"`
	Concentration map[string]interval `json:"concentration"`
	Modes         []modeSummary       `json:"modes"`
	ModeCount     countSummary        `json:"mode_count"`
	// AdjustedRand compares the partition with the Labels column, if there was one.
	AdjustedRand *Number `json:"adjusted_rand,omitempty"`
	LPML         Number  `json:"lpml"`
	Converged    struct {
		Density  bool `json:"density"`
		Clusters bool `json:"clusters"`
	} `json:"converged"`
	Diagnostics []quantitySummary `json:"diagnostics"`
}

type interval struct {
	Mean  Number `json:"mean"`
	Lower Number `json:"lower"`
	Upper Number `json:"upper"`
}

type countSummary struct {
	Posterior map[int]float64 `json:"posterior"`
	// Mode is the most probable count, or nil if there is no posterior.
	Mode *int `json:"mode"`
}

type clusterSummary struct {
	Cluster   int      `json:"cluster"`
	Rows      int64    `json:"rows"`
	Weight    interval `json:"weight"`
	Centre    []Number `json:"centre"`
	Spread    []Number `json:"spread"`
	Support   Number   `json:"support"`
	Transient bool     `json:"transient"`
}

type modeSummary struct {
	At       []Number `json:"at"`
	Density  Number   `json:"density"`
	Lower    []Number `json:"lower"`
	Upper    []Number `json:"upper"`
	Mass     Number   `json:"mass"`
	Support  Number   `json:"support"`
	Boundary bool     `json:"boundary"`
}

type quantitySummary struct {
	Name      string `json:"name"`
	Verdict   string `json:"verdict,omitempty"`
	Mean      Number `json:"mean"`
	MCSE      Number `json:"mcse"`
	RHat      Number `json:"rhat"`
	BulkESS   Number `json:"ess_bulk"`
	TailESS   Number `json:"ess_tail"`
	Converged bool   `json:"converged"`
}

// Summary computes the main findings.
func (r *Result) Summary() (*Summary, error) {
	p := r.Posterior()
	s := &Summary{
		Fit: r.Info(), Clusters: summariseCount(p.ComponentCount()), LPML: Number(p.LPML()),
		Concentration: map[string]interval{}, Modes: []modeSummary{},
	}
	s.setData(r.Data(), r.Notes())
	for _, c := range p.Concentrations() {
		s.Concentration[c.Name] = intervalOf(c.Estimate)
	}
	modes := p.Modes()
	s.ModeCount = summariseCount(modes.Count)
	for _, m := range modes.Peaks {
		s.Modes = append(s.Modes, modeSummary{
			numbers(m.At), Number(m.Density), numbers(m.Lower), numbers(m.Upper), Number(m.Mass), Number(m.Support), m.Boundary,
		})
	}
	d := r.Diagnostics()
	s.Converged.Density, s.Converged.Clusters = d.Density, d.Clusters
	for _, q := range d.Quantities {
		s.Diagnostics = append(s.Diagnostics, quantitySummary{
			q.Name, q.Verdict, Number(q.Mean), Number(q.MCSE), Number(q.RHat), Number(q.BulkESS), Number(q.TailESS), q.Converged,
		})
	}
	partition, err := p.Partition(posterior.VI)
	if err != nil {
		return nil, err
	}
	for i, c := range partition.Clusters {
		s.Partition = append(s.Partition, clusterSummary{
			i + 1, c.Size, intervalOf(c.Share), numbers(c.Centre), numbers(c.Spread), Number(c.Support), c.Transient,
		})
	}
	if labels := r.Data().Labels; labels != nil {
		index, err := partition.AdjustedRand(labels)
		if err != nil {
			index = math.NaN()
		}
		s.AdjustedRand = new(Number(index))
	}
	return s, nil
}

func (s *Summary) setData(o *Observations, notes []string) {
	s.Rows.Used, s.Rows.Skipped, s.Rows.Observations, s.Rows.Boundary = o.Len(), o.Skipped, o.Total(), o.Boundary
	s.Data.Source, s.Data.Kind, s.Data.Columns, s.Data.Unit = o.Source, o.Kind, o.Columns, string(o.Unit)
	s.Data.Groups, s.Data.Notes, s.Data.Steps = o.Groups, append([]string{}, notes...), map[string][]float64{}
	if o.Kind.Periodic() {
		s.Data.Period = o.Period()
	}
	s.Data.Units = map[string]string{}
	for c, unit := range o.ColumnUnits {
		if unit != "" {
			s.Data.Units[o.Columns[c]] = unit
		}
	}
	for _, rounding := range o.Rounding {
		for _, step := range rounding.Steps {
			s.Data.Steps[rounding.Column] = append(s.Data.Steps[rounding.Column], step.Size)
		}
	}
}

func intervalOf(e posterior.Estimate) interval {
	return interval{Number(e.Mean), Number(e.Lower), Number(e.Upper)}
}

func summariseCount(d posterior.Distribution) countSummary {
	s := countSummary{Posterior: map[int]float64{}}
	for count, p := range d {
		if p > 0 {
			s.Posterior[count] = p
		}
	}
	if len(s.Posterior) > 0 {
		s.Mode = new(d.Mode())
	}
	return s
}

func numbers(values []float64) []Number {
	converted := make([]Number, len(values))
	for i, x := range values {
		converted[i] = Number(x)
	}
	return converted
}
