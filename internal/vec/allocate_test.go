package vec

import (
	"math"
	"testing"

	"github.com/stickbreak/stickbreak/internal/rng"
)

// BenchmarkAllocate times the sweep that gives every row a cluster, for a projected
// Gamma mixture. bench/c/allocate.c is the same work in C.
func BenchmarkAllocate(b *testing.B) {
	const rows, block, dim, clusters = 16384, 256, 2, 8
	r := rng.New(1)
	data := NewMatrix(rows, 2*dim)
	for i := range rows {
		y1, y0 := math.Sincos(r.Float64() * math.Pi / 2)
		data.SetRow(i, []float64{math.Log(y0), math.Log(y1), y0, y1})
	}
	var constant, total [clusters]float64
	var power, rate [clusters][dim]float64
	for k := range clusters {
		for d := range dim {
			shape := 1 + 20*r.Float64()
			power[k][d], rate[k][d] = shape-1, 0.5+r.Float64()
			total[k] += shape
			lgamma, _ := math.Lgamma(shape)
			constant[k] += shape*math.Log(rate[k][d]) - lgamma
		}
		lgamma, _ := math.Lgamma(total[k])
		constant[k] += lgamma
	}
	weights, labels := NewMatrix(block, clusters), make([]int32, rows)
	top, sums, u := make([]float64, block), make([]float64, block), make([]float64, block)

	for _, path := range []string{"vector", "portable"} {
		b.Run(path, func(b *testing.B) {
			UsePortable(path == "portable")
			defer UsePortable(false)
			if path == "vector" && !Accelerated() {
				b.Skip("only the portable routines are available")
			}
			for b.Loop() {
				for lo := 0; lo < rows; lo += block {
					for k := range clusters {
						LogLinear(weights.Col(k), constant[k], power[k][:], total[k], rate[k][:], data.Slice(lo, lo+block))
					}
					Softmax(weights, clusters, top)
					r.Fill(u)
					Choose(labels[lo:], sums, weights, clusters, u)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows*clusters), "ns/row/cluster")
		})
	}
}
