package cluster

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
	"github.com/stickbreak/stickbreak/internal/vec"
)

func TestLevellingKeepsTheSumAndLeavesOnePeak(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		curve := rapid.SliceOfN(rapid.Float64Range(0.01, 10), 1, 30).Draw(t, "curve")
		level, top := levelled(curve), floats.MaxIdx(curve)
		for i := 1; i < len(level); i++ {
			if rise := level[i] - level[i-1]; i <= top && rise < -1e-9 || i > top && rise > 1e-9 {
				t.Fatalf("%v has a second peak at %d", level, i)
			}
		}
		if math.Abs(vec.Sum(level)-vec.Sum(curve)) > 1e-9 {
			t.Fatalf("%v has another sum than %v", level, curve)
		}
	})
}

// rowsOf returns n rows at the quantiles of a law, with the density that a perfect mixture would give them.
func rowsOf(n int, quantile, logDensity func(float64) float64) *Rows {
	r := &Rows{Points: vec.NewMatrix(n, 1), Dim: 1, Weight: 1}
	for i := range n {
		r.Points.Data[i] = quantile((float64(i) + 0.5) / float64(n))
		r.LogDensity = append(r.LogDensity, logDensity(r.Points.Data[i]))
	}
	return r
}

// A cloud can at best tie with the true density, and it nearly does so for these laws.
func TestCloudFitsSkewedFlatAndLongTailedLaws(t *testing.T) {
	const n = 1000
	for name, law := range map[string]interface {
		Quantile(float64) float64
		LogProb(float64) float64
	}{
		"normal": distuv.UnitNormal, "exponential": distuv.Exponential{Rate: 3}, "lognormal": distuv.LogNormal{Sigma: 1},
		"uniform": distuv.UnitUniform, "Student": distuv.StudentsT{Sigma: 1, Nu: 3}, "Gamma": distuv.Gamma{Alpha: 2, Beta: 1},
	} {
		if nats, _ := rowsOf(n, law.Quantile, law.LogProb).Advantage(slices.Repeat([]float64{1}, n), 1); nats > 0 || nats < -0.012*n {
			t.Errorf("%s: the cloud gains %.1f nats on the truth", name, nats)
		}
	}
}

// twoBells returns rows from two unit normals that are a gap apart, and each one's members.
func twoBells(n int, gap float64) (*Rows, [2][]member) {
	r := rand.New(rand.NewPCG(1, 1))
	rows := rowsOf(n, func(q float64) float64 { return r.NormFloat64() + gap*math.Round(q) }, func(x float64) float64 {
		return math.Log(distuv.UnitNormal.Prob(x)/2 + distuv.UnitNormal.Prob(x-gap)/2)
	})
	return rows, membersOf(rows, gap)
}

func membersOf(rows *Rows, gap float64) (members [2][]member) {
	for i, x := range rows.Points.Data {
		second := float32(1 / (1 + math.Exp(-gap*(x-gap/2))))
		members[0], members[1] = append(members[0], member{int32(i), 1 - second}), append(members[1], member{int32(i), second})
	}
	return members
}

func TestCloudLosesToTwoClasses(t *testing.T) {
	rows, _ := twoBells(600, 4)
	if nats, _ := rows.Advantage(slices.Repeat([]float64{1}, 600), 2); nats > -20 {
		t.Errorf("the cloud gains %.1f nats", nats)
	}
}

func TestRippleTellsAFlatBarFromARealValley(t *testing.T) {
	const n, gap = 600, 3.5
	rows, members := twoBells(n, gap)
	valley := rows.ripple(members[0], members[1], []float64{1})
	flat := distuv.Uniform{Min: -gap / 2, Max: 1.5 * gap}
	rows = rowsOf(n, flat.Quantile, flat.LogProb)
	members = membersOf(rows, gap)
	if ripple := rows.ripple(members[0], members[1], []float64{1}); valley > -mostRipple || ripple < mostRipple {
		t.Errorf("the evidence for a ripple is %.1f in a real valley, and %.1f on a flat bar", valley, ripple)
	}
	// The same bar, laid across the wrap of a circle.
	want := rows.ripple(members[0], members[1], []float64{1})
	for i, x := range rows.Points.Data {
		rows.Points.Data[i] = math.Mod(x+23, 24)
	}
	if rows.Period = 24; math.Abs(rows.ripple(members[0], members[1], []float64{1})-want) > 1e-6 {
		t.Error("the evidence changes on a circle")
	}
}
