package sampler

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/diagnostics"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/simulate"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/state"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

// An ablated problem is data with the moves and special paths whose worth it shows.
type ablated struct {
	name    string
	data    func(testing.TB) *state.Data
	without []string
}

// realData reads a public data set for the named kernel, as the command would at its defaults.
func realData(file, name string, kind space.Kind, columns, group string) func(testing.TB) *state.Data {
	return func(t testing.TB) *state.Data {
		spec := model.Spec{Kernel: name, Mixing: mixing.DP, Sampler: model.Default, Prior: model.Default, Intervals: true}
		if group != "" {
			spec.Mixing = mixing.HDP
		}
		names := strings.Split(columns, ",")
		rows := space.Spec{Kind: kind, Columns: names, Group: group, Geometry: must(kernel.Geometry(spec.Kernel, kind, len(names))), WithoutStrays: true}
		return mustModel(t, readObservations(t, testenv.Shared(t, "data/"+file), rows), spec)
	}
}

// blanked is realData with a tenth of the cells missing, but no two in a row.
func blanked(file, name string, kind space.Kind, columns string) func(testing.TB) *state.Data {
	return func(t testing.TB) *state.Data {
		whole, numbers := realData(file, name, kind, columns, "")(t).Model, map[string][]float64{}
		spec := space.Spec{Kind: kind, Columns: whole.Obs.Columns, Geometry: whole.Obs.Geometry, WithoutStrays: true}
		for c, column := range spec.Columns {
			numbers[column] = slices.Clone(whole.Obs.Values[c])
			for i := c; i < whole.Obs.Len(); i += 10 {
				numbers[column][i] = math.NaN()
			}
		}
		return mustModel(t, must(space.Observe(must(table.FromColumns(numbers, nil, file, spec.Request(), table.Options{})), spec)), whole.Spec)
	}
}

// simulated draws values from one of the benchmarks' mixtures.
func simulated(file string, rows int) func(testing.TB) *state.Data {
	return func(t testing.TB) *state.Data {
		sample := must(simulate.Parse(must(os.ReadFile(filepath.Join(testenv.Root(), "bench", file))))).Draw(rows, 1)
		columns, spec := map[string][]float64{}, space.Spec{Kind: space.Values, WithoutStrays: true}
		for c, values := range sample.Values {
			spec.Columns = append(spec.Columns, fmt.Sprint("x", c))
			columns[spec.Columns[c]] = values
		}
		obs := must(space.Observe(must(table.FromColumns(columns, nil, file, spec.Request(), table.Options{})), spec))
		return mustModel(t, obs, model.Spec{Kernel: kernel.GaussianName, Mixing: mixing.DP, Sampler: model.Default, Prior: model.Default})
	}
}

// The special paths, which a kernel or a prior opens by what it implements.
const (
	guidePath  = "guided births"
	funnelPath = "two-stage proposals"
	// A guide places each neighbourhood, so closing this path closes the guided births too.
	neighbourhoodPath = "neighbourhoods"
)

func ablatedProblems() []ablated {
	const (
		splits, births, pairs, paths = "split and merge", "birth and death", "matched pairs", "trajectories"
		birds                        = "bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g"
		soil, glass                  = "sand,silt,clay", "Na,Mg,Al,Si,K,Ca,Ba,Fe"
		ions                         = "H,Na,K,Mg,Ca,Sr,Ba,NH4,Cl,NO3,PO4,SO4,HCO3,TOC"
		wine                         = "x0,x1,x2,x3,x4,x5,x6,x7,x8,x9,x10,x11,x12"
		normal, ratios               = kernel.GaussianName, kernel.LogisticNormalName
	)
	return []ablated{
		{"Example 4.1", func(t testing.TB) *state.Data {
			return mustModel(t, example41(t), model.Spec{Kernel: pg, Mixing: mixing.DP, Sampler: model.Default, Prior: model.Paper})
		}, []string{splits, births, pairs, paths}},
		{"penguins", realData("penguins.csv", normal, space.Values, birds, ""), []string{splits, births, guidePath}},
		{"penguins by island", realData("penguins.csv", normal, space.Values, birds, "island"), []string{splits, births, guidePath}},
		{"lake", realData("arctic_lake.csv", pg, space.Parts, soil, ""), []string{splits, births, guidePath, funnelPath, paths}},
		{"leaves", realData("leaf_falster.csv", pg, space.Angles, "angle_deg", ""), []string{splits, births, pairs, paths}},
		{"leaves by species", realData("leaf_falster.csv", pg, space.Angles, "angle_deg", "species"), []string{"group shifts"}},
		{"nine angles", scene{kernel: pg, rows: 60, columns: 9}.model, []string{splits, births, guidePath, funnelPath, paths}},
		{"200,000 rows", simulated("gaussians.json", 200_000), []string{splits, thinMove}},
		{"wine", realData("labelled/wine.csv", normal, space.Values, wine, ""), []string{"likeness of components"}},
		{"soils by country", realData("gemas_texture.csv", ratios, space.Parts, soil, "COUNTRY"), []string{"top-level weights", paths}},
		{"rivers", realData("hydrochem.csv", ratios, space.Parts, ions, ""), []string{"reseating"}},
		{"glass", realData("glass.csv", ratios, space.Parts, glass, ""), []string{"leaps", "slides"}},
		{"dips", realData("geonet_dips.csv", pg, space.Angles, "dip1,dip2", ""), []string{neighbourhoodPath}},
		{"blanked penguins", blanked("penguins.csv", normal, space.Values, birds), []string{leapMove}},
		{"blanked dips", blanked("geonet_dips.csv", pg, space.Angles, "dip1,dip2"), []string{roamMove}},
	}
}

// These hide the interfaces that open the special paths.
type (
	plainKernel    struct{ kernel.Smooth }
	plainConjugate struct{ kernel.Conjugate }
	plainSmooth    struct{ kernel.SmoothPrior }
)

func (p plainConjugate) Clone() kernel.Prior {
	return plainConjugate{p.Conjugate.Clone().(kernel.Conjugate)}
}

func (p plainSmooth) Clone() kernel.Prior {
	return plainSmooth{p.SmoothPrior.Clone().(kernel.SmoothPrior)}
}

func closePath(m *model.Model, path string) {
	switch conjugate, isConjugate := m.Prior.(kernel.Conjugate); {
	case path == funnelPath:
		m.Kernel = plainKernel{m.Kernel.(kernel.Smooth)}
	case path == guidePath && isConjugate:
		m.Prior = plainConjugate{conjugate}
	case path == guidePath || path == neighbourhoodPath:
		m.Prior = plainSmooth{m.Prior.(kernel.SmoothPrior)}
	}
}

// BenchmarkAblation reports effective draws a second after warm-up, with every move and
// then without one at a time. It also reports how the counted work compares with the clock.
func BenchmarkAblation(b *testing.B) {
	for _, p := range ablatedProblems() {
		for _, name := range append([]string{"nothing"}, p.without...) {
			b.Run(fmt.Sprintf("%s/without %s", p.name, name), func(b *testing.B) {
				data := p.data(b)
				closePath(data.Model, name)
				measureChains(b, data, defaultTable.without(name))
			})
		}
	}
}

func measureChains(b *testing.B, data *state.Data, t moveTable) {
	chains, warmup, work := make([]*Chain, 4), Warmup(data.Model), 0.0
	for i := range chains {
		chains[i] = NewChain(data, 1, i, warmup)
		chains[i].run(t, warmup)
		work -= chains[i].Work()
	}
	// traces holds the number of components, the log likelihood and each probe, by chain.
	traces := make([][][]float64, 2+len(data.ProbeNames()))
	for q := range traces {
		traces[q] = make([][]float64, len(chains))
	}
	for b.Loop() {
		for i, c := range chains {
			d := sweep(c, 1).Draw()
			for q, value := range slices.Concat([]float64{float64(d.Components()), d.LogLik}, d.Probes) {
				traces[q][i] = append(traces[q][i], value)
			}
		}
	}
	density := math.Inf(1)
	for _, trace := range traces[1:] {
		density = min(density, diagnostics.Summarise(trace).BulkESS)
	}
	for _, c := range chains {
		work += c.Work()
	}
	b.ReportMetric(density/b.Elapsed().Seconds(), "density-ESS/s")
	b.ReportMetric(diagnostics.Summarise(traces[0]).BulkESS/b.Elapsed().Seconds(), "count-ESS/s")
	b.ReportMetric(work/float64(b.Elapsed()), "work/time")
}
