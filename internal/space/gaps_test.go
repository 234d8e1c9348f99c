package space

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

// lines writes n rows of a table, for observe.
func lines(header string, n int, row func(i int) string) string {
	rows := []string{header}
	for i := range n {
		rows = append(rows, row(i))
	}
	return strings.Join(rows, " ")
}

func TestGapsThatMakeNoSenseAreRefused(t *testing.T) {
	xyz := []string{"x", "y", "z"}
	mustRefuse(t, "x,y 1, 2, 4,", Spec{Kind: Values, Columns: xy}, `"y" is missing in every row|--values`)
	mustRefuse(t, "x,y 1,<1 2,<2 4,", Spec{Kind: Values, Columns: xy}, `"y" holds limits but no measured value`)
	mustRefuse(t, "x 100 <20 300", Spec{Kind: Circular, Columns: x}, "row 2|on a circle|--angles or --values")
	mustRefuse(t, "x 10 >90 30", Spec{Kind: Angles, Columns: x}, "row 2|on the very boundary")
	mustRefuse(t, "x,y 1,2 <-1,3 2,5", Spec{Kind: Parts, Columns: xy}, "row 2|negative")
	mustRefuse(t, "x,y,z 1,, ,2, ,,3", Spec{Kind: Parts, Columns: xyz}, "no row can be used")
	mustRefuse(t, "x,y 1,5 2,5 4,5", Spec{Kind: Values, Columns: x, Given: []string{"y"}}, `"y" is constant|--given`)
	mustRefuse(t, "x,y 1,2 2,4 4,8 7,14", Spec{Kind: Values, Columns: x, Given: []string{"y"}}, `"x" is a linear function of y`)
	mustRefuse(t, "x,y 1,2 2,3", Spec{Kind: Values, Columns: xy, Given: x}, `"x" is named twice`)
	mustRefuse(t, lines("x,y", 30, func(i int) string { return fmt.Sprintf("%d,%d", i*i%17, []int{i, -999}[i%10/9]) }), Spec{Kind: Values, Columns: x, Given: []string{"y"}}, `"y"|--na=-999`)
}

func TestRowsWithoutARatioAreSkipped(t *testing.T) {
	o := must(observe("x,y,z,g 1,2,3,a 4,,,b <1,<1,<2,b 0,,0,b 2,<1,,c 5,1,,c", Spec{Kind: Parts, Columns: []string{"x", "y", "z"}, Group: "g"}))
	if !slices.Equal(o.Row, []int32{1, 5, 6}) || o.Skipped != 3 || !slices.Equal(o.Groups, []string{"a", "c"}) || o.Validate() != nil {
		t.Errorf("kept the rows %v in the groups %q, and skipped %d: %v", o.Row, o.Groups, o.Skipped, o.Validate())
	}
}

func TestAnUnstatedLimitIsTheLeastMeasuredValue(t *testing.T) {
	o := must(observe("x,y 0.7,2 <LOD,3 1.9,1 0.4,5", Spec{Kind: Parts, Columns: xy}))
	// The least value, 0.4, stands for 0.35 to 0.45.
	if math.Abs(o.Values[0][1]-0.35) > 1e-12 || o.Steps[0][1] != Below || len(o.Notes) != 1 {
		t.Errorf("got %v with the step %v, and the notes %q", o.Values[0][1], o.Steps[0][1], o.Notes)
	}
}

func TestOneMissingPartOfAWholeIsWhatIsLeft(t *testing.T) {
	spec := Spec{Kind: Parts, Columns: []string{"x", "y", "z", "w"}}
	table := func(slip int) string {
		return lines("x,y,z,w", 20, func(i int) string { return fmt.Sprintf("%d,%d,%d,%d", 10+i, 30-i%7, 20+i%7, 40-i+slip*(i%2)) }) + " 50,,12,8 50,,,8"
	}
	o := must(observe(table(0), spec))
	if d := o.side(o.Values[1][20], o.Steps[1][20]); o.Steps[1][20] != Remainder || d.lo != 29.5 || d.hi != 30.5 || o.Steps[1][21] != Missing {
		t.Errorf("the part lies in %+v, and the steps are %v", d, o.Steps[1][20:])
	}
	if o = must(observe(table(9), spec)); o.Whole != 0 || o.Steps[1][20] != Missing {
		t.Errorf("rows of different totals have the whole %v", o.Whole)
	}
}

func TestACeilingShowsAmongFewRoundedScores(t *testing.T) {
	for _, step := range []float64{1, 0.1} {
		scores := drawn(300, 1, normal(88, 12, step))
		for i, v := range scores {
			scores[i] = min(v, 100)
		}
		beside := must(Observe(tableOf(scores, drawn(300, 2, normal(0, 1, 0.001))), Spec{Kind: Values, Columns: xy}))
		alone := must(Observe(tableOf(scores), Spec{Kind: Values, Columns: xy[:1]}))
		if beside.Rounding[0].Ceiling != 100 || len(alone.Rounding[0].Heaps) != 1 {
			t.Errorf("in steps of %v: %+v, and alone %+v", step, beside.Rounding[0], alone.Rounding[0])
		}
	}
}

func TestOnlyAHeapThatTheValuesRunUpToIsACeiling(t *testing.T) {
	for name, c := range map[string]struct {
		top  func(float64) float64
		want bool
	}{
		"clipped": {func(v float64) float64 { return min(v, 111.5) }, true},
		"whole":   {func(v float64) float64 { return v }, false},
		"on a grid": {func(v float64) float64 {
			if v > 111.5 || math.Mod(v, 1) < 0.6 {
				return 111.5 - 2.3*math.Floor(math.Mod(v*1e2, 10))
			}
			return v
		}, false},
		"apart": {func(v float64) float64 { return map[bool]float64{false: v, true: 131.5}[v > 111.5] }, false},
	} {
		column := drawn(600, 1, normal(100, 10, 0.01))
		for i, v := range column {
			column[i] = c.top(v)
		}
		o := must(Observe(tableOf(column, drawn(600, 2, normal(0, 1, 0.001))), Spec{Kind: Values, Columns: xy}))
		if r := o.Rounding[0]; (r.Saturated > 0) != c.want || o.HasGaps() != c.want || c.want && r.Ceiling != 111.5 {
			t.Errorf("%s: %d rows at a ceiling of %v", name, r.Saturated, r.Ceiling)
		}
	}
}

func TestALimitDoesNotOverlapTheLastRoundedValue(t *testing.T) {
	for atLimit, want := range map[int][2]float64{20: {19.5, 19.5}, 10: {20, 20}} {
		text := lines("x", 400, func(i int) string { return fmt.Sprint(21 + i%20) }) + strings.Repeat(" 20", atLimit) + " <20"
		o := must(observe(text, Spec{Kind: Angles, Columns: x}))
		limit, last := o.side(o.Values[0][o.Len()-1], Below), o.side(o.Values[0][400], o.Steps[0][400])
		if got := [2]float64{limit.hi, last.lo}; got != want || last.hi != 20.5 {
			t.Errorf("with %d rows at 20, the limit ends and they begin at %v, want %v", atLimit, got, want)
		}
	}
}

func TestEveryPlaceOfAGapIsFoundAgain(t *testing.T) {
	testenv.Property(t, func(rt *rapid.T) {
		s := Space{Kind: rapid.SampledFrom([]Kind{Values, Parts}).Draw(rt, "kind"), Centre: []float64{3}, Scale: []float64{7}, Whole: 100, Slack: 0.5}
		step, value := rapid.SampledFrom([]float64{Missing, Below, Above}).Draw(rt, "step"), rapid.Float64Range(0.01, 1000).Draw(rt, "value")
		place := -math.Exp(rapid.Float64Range(-8, 8).Draw(rt, "place"))
		lo, hi, point := s.Side(0, value, step, place, 0.1)
		if again := s.PlaceOf(0, value, step, point, lo, hi); point < lo || point > hi || math.Abs(again/place-1) > 1e-9 {
			rt.Fatalf("the place %v is at %v, between %v and %v, and comes back as %v", place, point, lo, hi, again)
		}
		const h = 1e-6
		_, _, next := s.Side(0, value, step, place*(1+h), 0.1)
		if slope := math.Abs((next - point) / (place * h)); math.Abs(math.Log(slope)-logOpenSlope(step, place)) > 1e-4 {
			rt.Fatalf("the slope is %v, not exp(%v)", slope, logOpenSlope(step, place))
		}
	})
}
