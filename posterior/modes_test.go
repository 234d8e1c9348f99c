package posterior_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/space"
)

func TestModesOfThePapersOverlappingExample(t *testing.T) {
	m := vonMises(space.Circular, 0, math.Pi/12, math.Pi/4, 9*math.Pi/24).weighted([]float64{0.15, 0.5, 0.35})
	m.space.Unit = space.Radians
	m.atoms[0].Kappa, m.atoms[1].Kappa, m.atoms[2].Kappa = 130, 25, 100
	p, _ := m.fit(100)
	peaks := p.Modes().Peaks
	if len(peaks) != 3 {
		t.Fatalf("modes %+v, want three", peaks)
	}
	for i, want := range []float64{0.267, 0.7865, 1.1671} {
		near(t, "a mode", peaks[i].At[0], want, 1e-3)
	}
}

func TestModeIntervalRunsAcrossTheWrap(t *testing.T) {
	var draws []draw.Draw
	obs, _ := vonMises(space.Circular, 10, 0).rows(50)
	for degrees := -4.0; degrees <= 6; degrees++ {
		_, d := vonMises(space.Circular, 10, degrees*math.Pi/180).rows(50)
		draws = append(draws, d)
	}
	peaks := posteriorOf(obs, kernel.VonMisesName, 2, 10, draws...).Modes().Peaks
	if len(peaks) != 1 {
		t.Fatalf("modes %+v, want one", peaks)
	}
	near(t, "the mode", peaks[0].At[0], 1, 0.05)
	near(t, "the lower end", peaks[0].Lower[0], 356, 0.05)
	near(t, "the upper end", peaks[0].Upper[0], 6, 0.05)
}

func TestModeThatOnlySomeDrawsHave(t *testing.T) {
	for _, means := range [][][]float64{{{-1}, {1}}, {{-1, 0, 0}, {1, 1, 0}}} {
		obs, both := normals(0.2, means...).rows(50)
		_, one := normals(0.2, means[0]).rows(50)
		modes := posteriorOf(obs, kernel.GaussianName, 2, 10, both, both, both, one).Modes()
		if len(modes.Peaks) != 2 || !slices.Equal(modes.Count, []float64{0, 0.25, 0.75}) {
			t.Fatalf("got %+v", modes)
		}
		near(t, "the steady mode's support", modes.Peaks[0].Support, 1, 0)
		near(t, "the other mode's support", modes.Peaks[1].Support, 0.75, 0)
		near(t, "the other mode", modes.Peaks[1].At[0], 110, 0.01)
	}
}

func TestFaintBumpCountsIfManyDrawsHaveIt(t *testing.T) {
	m := normals(0.2, []float64{-1}, []float64{1})
	obs, has := m.weighted([]float64{0.992, 0.008}).rows(500)
	_, lacks := normals(0.2, []float64{-1}).rows(50)
	for want, draws := range map[int][]draw.Draw{2: {has, lacks}, 1: {has, lacks, lacks, lacks}} {
		if peaks := posteriorOf(obs, m.kernel, 2, 10, draws...).Modes().Peaks; len(peaks) != want {
			t.Errorf("got %+v, want %d modes", peaks, want)
		}
	}
}

func TestTrivialBumpsAreNotModes(t *testing.T) {
	for name, m := range map[string]truth{
		"small":        normals(0.2, []float64{-1}, []float64{1}).weighted([]float64{0.997, 0.003}),
		"small, plane": normals(0.2, []float64{-1, 0}, []float64{1, 0}).weighted([]float64{0.997, 0.003}),
		"shallow":      normals(1, []float64{-1.07}, []float64{1.07}),
		"shallow, 3-D": normals(1, []float64{-1.07, 0, 0}, []float64{1.07, 0, 0}),
	} {
		p, _ := m.fit(100)
		if modes := p.Modes(); len(modes.Peaks) != 1 || modes.Count.Mode() != 1 {
			t.Errorf("%s: got %+v, want one mode", name, modes)
		}
	}
}

func TestBoundaryModes(t *testing.T) {
	for _, m := range []truth{
		gammas(space.Angles, 1, []float64{6, 0.6}, []float64{30, 90}),
		gammas(space.Parts, 3, []float64{0.02, 90, 90}, []float64{90, 30, 30}).rounded(0.01),
	} {
		p, _ := m.fit(200)
		peaks := p.Modes().Peaks
		if len(peaks) != 2 || !peaks[0].Boundary || peaks[1].Boundary || peaks[0].At[0] > 2e-3 || math.IsInf(peaks[0].Density, 0) {
			t.Errorf("got %+v, want a mode on the boundary and one inside", peaks)
		}
	}
}

func TestModesOfFourteenParts(t *testing.T) {
	shapes := [][]float64{slices.Repeat([]float64{8, 30}, 7), slices.Repeat([]float64{25, 5}, 7)}
	p, _ := gammas(space.Parts, 14, shapes...).fit(200)
	peaks := p.Modes().Peaks
	if len(peaks) != 2 {
		t.Fatalf("modes %+v, want two", peaks)
	}
	for k, alpha := range shapes {
		for c := range alpha {
			near(t, "the mode of a Dirichlet's log ratios", peaks[k].At[c], alpha[c]/(7*(alpha[0]+alpha[1])), 2e-4)
		}
	}
}

func TestHeapInsideAnEndIntervalIsOneBoundaryMode(t *testing.T) {
	for kind, columns := range map[space.Kind]int{space.Angles: 1, space.Parts: 2, space.Directions: 2} {
		// Two narrow clusters lie within the interval that rounds to 0.
		step := map[space.Kind]float64{space.Angles: 1, space.Parts: 0.01, space.Directions: 0.01}[kind]
		p, _ := gammas(kind, columns, []float64{1e6, 400}, []float64{1e6, 3000}, []float64{40, 40}).rounded(step).fit(200)
		peaks := p.Modes().Peaks
		if len(peaks) != 2 || peaks[0].Boundary == peaks[1].Boundary {
			t.Fatalf("%s: got %+v, want a mode on the boundary and one inside", kind, peaks)
		}
		near(t, "the heap's mass", max(peaks[0].Mass, peaks[1].Mass), 2.0/3, 0.1)
	}
}

func TestModesOfAColumnThatHoldsOnlyItsEnds(t *testing.T) {
	p, _ := gammas(space.Angles, 2, []float64{400, 400, 0.02}, []float64{400, 0.02, 400}).rounded(1).fit(60)
	peaks := p.Modes().Peaks
	if len(peaks) != 2 {
		t.Fatalf("modes %+v, want two", peaks)
	}
	for _, peak := range peaks {
		near(t, "the distance from the boundary", min(peak.At[1], 90-peak.At[1]), 0, 0.5)
	}
}

func TestModeLiesInsideItsInterval(t *testing.T) {
	// The average of two draws peaks off the line that joins their own peaks.
	a, b := normals(1, []float64{-1, 0}), normals(1, []float64{1, 0})
	a.atoms[0].Cov, b.atoms[0].Cov = [][]float64{{2, 1.8}, {1.8, 2}}, [][]float64{{2, -1.8}, {-1.8, 2}}
	obs, first := a.rows(50)
	_, second := b.rows(50)
	peaks := posteriorOf(obs, a.kernel, 2, 10, first, second).Modes().Peaks
	if len(peaks) != 1 || peaks[0].At[1] < 101 || peaks[0].Upper[1] < peaks[0].At[1] {
		t.Errorf("got %+v, want one mode above 101 and inside its interval", peaks)
	}
}

func TestPartitionIsCoarseOnlyIfItHidesStructure(t *testing.T) {
	for want, centres := range map[bool][][]float64{true: {{0}}, false: {{-3}, {0}, {3}}} {
		p, _ := normals(0.2, slices.Repeat(centres, 8)...).fit(300)
		if partition := must(p.Partition("")); partition.Coarse() != want {
			t.Errorf("%d peaks and %d clusters: coarse is not %v", len(centres), len(partition.Clusters), want)
		}
	}
}
