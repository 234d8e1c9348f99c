package stickbreak

import (
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/stickbreak/stickbreak/document"
	"github.com/stickbreak/stickbreak/internal/findings"
	"github.com/stickbreak/stickbreak/internal/space"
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

// A Summary holds the findings of a fit as numbers. Its JSON is what the summary command
// writes, as docs/commands.md describes.
type Summary struct {
	Rows struct {
		Used    int `json:"used"`
		Skipped int `json:"skipped"`
		// Observations is Used with counts included.
		Observations int64 `json:"observations"`
		Boundary     int   `json:"boundary"`
		// Incomplete counts those of the Used that have a missing or censored cell.
		Incomplete int `json:"incomplete"`
	} `json:"rows"`
	Cells struct {
		Missing  int `json:"missing"`
		Censored int `json:"censored"`
	} `json:"cells"`
	Data struct {
		Source  string   `json:"source"`
		Kind    Kind     `json:"kind"`
		Columns []string `json:"columns"`
		Given   []string `json:"given,omitempty"`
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
	Fit      Info      `json:"fit"`
	Findings []Finding `json:"findings"`
	// Components counts the occupied components, and Partition lists the clusters. ClusterCount counts
	// those, unless they are single components.
	Components    Count               `json:"clusters"`
	Partition     []Cluster           `json:"partition"`
	ClusterCount  *Count              `json:"cluster_count,omitempty"`
	Concentration map[string]Interval `json:"concentration"`
	Modes         []Mode              `json:"modes"`
	ModeCount     Count               `json:"mode_count"`
	// Heaps lists the point masses, and Preferences the steps to which only some rows were rounded.
	Heaps       []Heap       `json:"heaps,omitempty"`
	Preferences []Preference `json:"digit_preference,omitempty"`
	// Ceilings lists the heaps at columns' highest values that are taken as censored.
	Ceilings []Ceiling `json:"ceilings,omitempty"`
	// AdjustedRand compares the partition with the Labels column, if there was one.
	AdjustedRand *Number `json:"adjusted_rand,omitempty"`
	// CrossTable holds, for each of those labels, its observations in each cluster.
	CrossTable map[string][]int64 `json:"cross_table,omitempty"`
	LPML       Number             `json:"lpml"`
	Converged  struct {
		Density  bool `json:"density"`
		Clusters bool `json:"clusters"`
	} `json:"converged"`
	Diagnostics []Quantity `json:"diagnostics"`
	Moves       []Move     `json:"moves,omitempty"`
}

// A Finding holds the sentences with which a section of [Result.Findings] leads.
type Finding struct {
	Topic   document.Topic `json:"topic"`
	Claim   string         `json:"claim"`
	Details []string       `json:"details,omitempty"`
}

// An Interval is a posterior mean with its equal-tailed 95% interval.
type Interval struct {
	Mean  Number `json:"mean"`
	Lower Number `json:"lower"`
	Upper Number `json:"upper"`
}

// A Count gives the probability of each number of components, clusters or modes.
type Count struct {
	Posterior map[int]float64 `json:"posterior"`
	// Prior is known only for components.
	Prior map[int]float64 `json:"prior,omitempty"`
	// Mode is the most probable number, or nil if there is no posterior.
	Mode *int `json:"mode"`
}

// A Cluster is a [posterior.Cluster] with its number, in the form of a [Summary].
type Cluster struct {
	Cluster   int      `json:"cluster"`
	Rows      int64    `json:"rows"`
	Weight    Interval `json:"weight"`
	Centre    []Number `json:"centre"`
	Spread    []Number `json:"spread"`
	Support   Number   `json:"support"`
	Transient bool     `json:"transient"`
	// These are those of the covariates.
	GivenCentre []Number `json:"given_centre,omitempty"`
	GivenSpread []Number `json:"given_spread,omitempty"`
}

// A Mode is a [posterior.Mode] in the form of a [Summary].
type Mode struct {
	At       []Number `json:"at"`
	Density  Number   `json:"density"`
	Lower    []Number `json:"lower"`
	Upper    []Number `json:"upper"`
	Mass     Number   `json:"mass"`
	Support  Number   `json:"support"`
	Boundary bool     `json:"boundary"`
}

// A Heap is a [posterior.Heap] in the form of a [Summary].
type Heap struct {
	At    Number   `json:"at"`
	Rows  int64    `json:"rows"`
	Share Interval `json:"share"`
}

// A Ceiling is the value At which so many Rows of a column are taken to have saturated an instrument.
type Ceiling struct {
	Column string `json:"column"`
	At     Number `json:"at"`
	Rows   int    `json:"rows"`
}

// A Preference is a [posterior.Preference] in the form of a [Summary].
type Preference struct {
	Column string   `json:"column"`
	Step   Number   `json:"step"`
	Share  Interval `json:"share"`
}

// Summary returns the findings as numbers.
func (r *Result) Summary() (*Summary, error) {
	sections, err := r.Findings()
	if err != nil {
		return nil, err
	}
	p, d := r.Posterior(), r.Diagnostics()
	s := &Summary{
		Fit: r.Info(), Components: countOf(p.ComponentCount(), p.PriorComponentCount()), ModeCount: countOf(p.Modes().Count, nil),
		Concentration: map[string]Interval{}, Modes: []Mode{}, LPML: Number(p.LPML()), Diagnostics: d.Quantities, Moves: d.Moves,
	}
	s.Converged.Density, s.Converged.Clusters = d.Density, d.Clusters
	s.setData(r.fit.Model.Obs, r.Notes())
	for _, section := range sections {
		if section.Claim != "" {
			s.Findings = append(s.Findings, Finding{section.Topic, section.Claim, section.Details})
		}
	}
	for _, c := range p.Concentrations() {
		s.Concentration[c.Name] = intervalOf(c.Estimate)
	}
	for _, m := range p.Modes().Peaks {
		s.Modes = append(s.Modes, Mode{numbers(m.At), Number(m.Density), numbers(m.Lower), numbers(m.Upper), Number(m.Mass), Number(m.Support), m.Boundary})
	}
	for _, h := range p.Heaps() {
		s.Heaps = append(s.Heaps, Heap{Number(h.Value), h.Rows, intervalOf(h.Share)})
	}
	for _, step := range p.Preferences() {
		s.Preferences = append(s.Preferences, Preference{step.Column, Number(step.Step), intervalOf(step.Share)})
	}
	partition := r.Partition()
	if partition.Joined() {
		s.ClusterCount = new(countOf(partition.Count, nil))
	}
	for i, c := range partition.Clusters {
		s.Partition = append(s.Partition, Cluster{i + 1, c.Size, intervalOf(c.Share), numbers(c.Centre), numbers(c.Spread), Number(c.Support), c.Transient, numbers(c.GivenCentre), numbers(c.GivenSpread)})
	}
	if labels := r.fit.Model.Obs.Labels; labels != nil {
		index, _ := partition.AdjustedRand(labels) // the fit's own labels cannot be too few
		table, _ := partition.CrossTable(labels)
		s.AdjustedRand, s.CrossTable = new(Number(index)), map[string][]int64{}
		for _, row := range table {
			for label, rows := range row {
				name := r.fit.Model.Obs.LabelNames[label]
				s.CrossTable[name] = append(s.CrossTable[name], rows)
			}
		}
	}
	return s, nil
}

func (s *Summary) setData(o *space.Observations, notes []string) {
	s.Rows.Used, s.Rows.Skipped, s.Rows.Observations, s.Rows.Boundary = o.Len(), o.Skipped, o.Total(), o.Boundary
	gaps := findings.CountGaps(o)
	s.Rows.Incomplete, s.Cells.Missing, s.Cells.Censored, s.Data.Given = gaps.Rows, gaps.Missing, gaps.Censored, o.Covariates()
	s.Data.Source, s.Data.Kind, s.Data.Columns, s.Data.Unit = o.Source, Kind(o.Kind), o.Columns, string(o.Unit)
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
		if rounding.Saturated > 0 {
			s.Ceilings = append(s.Ceilings, Ceiling{rounding.Column, Number(rounding.Ceiling), rounding.Saturated})
		}
		for _, step := range rounding.Steps {
			s.Data.Steps[rounding.Column] = append(s.Data.Steps[rounding.Column], step.Size)
		}
	}
}

func intervalOf(e posterior.Estimate) Interval {
	return Interval{Number(e.Mean), Number(e.Lower), Number(e.Upper)}
}

func countOf(after, before posterior.Distribution) Count {
	c := Count{Posterior: probabilities(after), Prior: probabilities(before)}
	if len(c.Posterior) > 0 {
		c.Mode = new(after.Mode())
	}
	return c
}

// probabilities returns those that are not 0.
func probabilities(d posterior.Distribution) map[int]float64 {
	all := maps.Collect(slices.All(d))
	maps.DeleteFunc(all, func(_ int, p float64) bool { return p == 0 })
	return all
}

func numbers(values []float64) []Number {
	converted := make([]Number, len(values))
	for i, x := range values {
		converted[i] = Number(x)
	}
	return converted
}
