package posterior

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/margin"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/vec"
	"github.com/stickbreak/stickbreak/internal/words"
)

// A Question says what [Posterior.Estimate] is to work out. Its zero value asks for each column's mean,
// standard deviation, median and modes. Parts count as proportions, and directions have length 1.
type Question struct {
	// Groups lists those to describe. By default they are Pooled, and then every group that has weights of its own.
	Groups []int
	// Above asks for the share beyond a threshold: one for all the columns, or one for each.
	Above []float64
	// Between asks for the share from one value to another. On a circle the first may be the greater.
	Between []float64
	// Quantiles lists probabilities.
	Quantiles []float64
	// For one bounded angle, Zeniths lists the view angles at which to give the projection function G,
	// and LeafTypes asks for the probability that each of de Wit's types is the nearest.
	Zeniths   []float64
	LeafTypes bool
	// MomentsOnly keeps only the means and spreads, which is far quicker.
	MomentsOnly bool
}

// The names of the quantities that do not depend on the question. docs/estimates.md defines them all.
const (
	Mean            = "mean"
	SD              = "sd"
	Median          = "median"
	ResultantLength = "resultant_length"
	GeometricCentre = "geometric_centre"
	MeanDirection   = "mean_direction"
)

// ModeName returns the name of the quantity that places a mode, from the heaviest at rank 0.
func ModeName(rank int) string {
	if rank == 0 {
		return "mode"
	}
	return "mode_" + strconv.Itoa(rank+1)
}

// A form says how the draws of a quantity are summarised.
type form int

const (
	plain     form = iota
	direction      // it wraps round with the data's period
	skewed         // a few draws can be far above the rest, so the median stands for them
	event          // it is 0 or 1, so only its mean is of interest
)

// A functional is one quantity of a column's distribution.
type functional struct {
	column int
	name   string
	form   form
	of     func(table []float64, law *margin.Law) float64
}

func (p *Posterior) checkQuestion(q Question) error {
	columns, support := len(p.obs.Columns), p.support()
	switch {
	case len(q.Above) > 1 && len(q.Above) != columns:
		return input.Errorf("Question.Above has %s for %s: give one for all, or one for each", words.Count(len(q.Above), "threshold"), words.Count(columns, "column"))
	case q.Between != nil && (len(q.Between) != 2 || p.period() == 0 && q.Between[0] >= q.Between[1]):
		return input.Errorf("Question.Between takes two values, the lower first, but %v was given", q.Between)
	case (q.Zeniths != nil || q.LeafTypes) && (p.obs.Kind != space.Angles || columns > 1):
		return input.Errorf("Question.Zeniths and Question.LeafTypes describe leaves, so they need a fit of one angle from 0° to 90°, by Options.Kind = Angles")
	}
	for _, x := range slices.Concat(q.Above, q.Between, q.Zeniths) {
		switch {
		case !vec.Finite(x):
			return input.Errorf("%v is no value of the data: give a finite number", x)
		case x >= support.lo && x <= support.hi:
		case p.obs.Kind.ScaleFree():
			return input.Errorf("%v is outside 0 to 1: give a threshold for %s as a proportion of the whole, such as 0.25", x, p.obs.Kind)
		default:
			return input.Errorf("%v is outside the range of %s, which is 0 to %.6g %s: give a value in that range and unit", x, p.obs.Columns[0], support.hi, p.obs.UnitName())
		}
	}
	for _, probability := range q.Quantiles {
		if !(probability > 0 && probability < 1) {
			return input.Errorf("Question.Quantiles takes probabilities between 0 and 1, such as 0.25, but %v was given", probability)
		}
	}
	return p.checkFitted(q.Groups...)
}

// threshold returns that of Above for a column, as a list that may be empty.
func (q Question) threshold(column int) []float64 {
	if len(q.Above) > 1 {
		return q.Above[column : column+1]
	}
	return q.Above
}

// functionals lists what a question asks of a column, but for its modes.
func (t *margins) functionals(q Question, c int) []functional {
	list := t.ofMoments(c)
	if q.MomentsOnly {
		return list
	}
	position := list[0].form
	add := func(name string, form form, of func(*margin.Law) float64) {
		if !slices.ContainsFunc(list, func(f functional) bool { return f.name == name }) {
			list = append(list, functional{c, name, form, func(_ []float64, law *margin.Law) float64 { return of(law) }})
		}
	}
	named := func(prefix string, x float64) string { return prefix + strconv.FormatFloat(x, 'g', -1, 64) }
	add(Median, position, func(law *margin.Law) float64 { return law.Quantile(0.5) })
	for _, probability := range q.Quantiles {
		add(named("q_", probability), position, func(law *margin.Law) float64 { return law.Quantile(probability) })
	}
	for _, x := range q.threshold(c) {
		add("above", plain, func(law *margin.Law) float64 { return law.Above(x) })
	}
	if q.Between != nil {
		add("between", plain, func(law *margin.Law) float64 { return law.Between(q.Between[0], q.Between[1]) })
	}
	for _, zenith := range q.Zeniths {
		shadows := t.axes[c].Shadows(zenith)
		add(named("G_", zenith), plain, func(law *margin.Law) float64 { return vec.Dot(law.Masses, shadows) })
	}
	for i := 0; i < len(margin.LeafTypes) && q.LeafTypes; i++ {
		add("p_"+margin.LeafTypes[i].Name, event, func(law *margin.Law) float64 { return indicator(law.NearestType() == i) })
	}
	return list
}

// ofMoments lists the quantities that a column's moments give. The mean comes first.
func (t *margins) ofMoments(c int) (list []functional) {
	add := func(name string, form form, of func(first, second float64) float64) {
		list = append(list, functional{c, name, form, func(table []float64, _ *margin.Law) float64 {
			return of(t.momentsOf(table, c)[firstMoment], t.momentsOf(table, c)[secondMoment])
		}})
	}
	if period := t.period(); period > 0 {
		radian := period / (2 * math.Pi)
		add(Mean, direction, func(cos, sin float64) float64 { return space.Wrap(radian*math.Atan2(sin, cos), period) })
		add(ResultantLength, plain, math.Hypot)
		add(SD, skewed, func(cos, sin float64) float64 {
			return radian * math.Sqrt(max(0, -math.Log(cmp.Or(cos*cos+sin*sin, minWeight))))
		})
		return list
	}
	add(Mean, plain, func(first, _ float64) float64 { return t.origins[c] + first })
	add(SD, skewed, func(first, second float64) float64 { return math.Sqrt(max(0, second-first*first)) })
	switch t.obs.Kind {
	case space.Parts:
		list = append(list, functional{c, GeometricCentre, plain, func(table []float64, _ *margin.Law) float64 {
			total := 0.0
			for other := range t.axes {
				total += math.Exp(t.momentsOf(table, other)[logMoment] - t.momentsOf(table, c)[logMoment])
			}
			return 1 / total
		}})
	case space.Directions:
		list = append(list, functional{c, MeanDirection, plain, func(table []float64, _ *margin.Law) float64 {
			length := 0.0
			for other, origin := range t.origins {
				length = math.Hypot(length, origin+t.momentsOf(table, other)[firstMoment])
			}
			return (t.origins[c] + t.momentsOf(table, c)[firstMoment]) / length
		}})
	}
	return list
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
