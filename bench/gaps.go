//go:build unix

package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/posterior"
)

// gaps blanks a tenth of the cells of labelled measurements, and holds those fits against the complete ones.
func (s *session) gaps() {
	if path, ok := s.real("labelled/wine.csv"); ok {
		s.blank("wine", path)
	}
	if path, ok := s.penguins(); ok {
		s.blank("penguins", path)
	}
}

// blank takes a file whose last column is the label.
func (s *session) blank(name, path string) {
	const blanked, repeats = 0.1, 10
	table := readCSV(path)
	names := table[0][:len(table[0])-1]
	var truth [][]float64
	for _, column := range names {
		truth = append(truth, numbers(table, column))
	}
	fit := func(path string, seed int) (*stickbreak.Result, float64, float64) {
		took := s.fit(path, "--values", strings.Join(names, ","), "--labels", "label", "--seed", strconv.Itoa(seed))
		r := must(stickbreak.Open(s.lastFit()))
		return r, must(r.Partition().AdjustedRand(r.Data().Labels())), took.cpu
	}

	var whole, holed, wholeCPU, holedCPU, covered, ours, means, neighbours []float64
	for seed := range repeats {
		r, text, seen := rand.New(rand.NewPCG(2, uint64(seed))), strings.Join(table[0], ",")+"\n", make([][]float64, len(names))
		for i, row := range table[1:] {
			row = slices.Clone(row)
			for c := range names {
				if seen[c] = append(seen[c], truth[c][i]); r.Float64() < blanked {
					row[c], seen[c][i] = "", math.NaN()
				}
			}
			text += strings.Join(row, ",") + "\n"
		}
		_, index, cpu := fit(path, seed)
		whole, wholeCPU = append(whole, index), append(wholeCPU, cpu)
		result, index, cpu := fit(s.write("blanked.csv", text), seed)
		holed, holedCPU = append(holed, index), append(holedCPU, cpu)

		hits := 0
		cells := must(result.Posterior().Impute(posterior.DefaultLevel))
		for _, cell := range cells {
			c, i := slices.Index(names, cell.Column), result.Data().Row(cell.Row).Number-1
			x, sd := truth[c][i], stat.StdDev(truth[c], nil)
			squared := func(guess float64) float64 { return (guess - x) * (guess - x) / (sd * sd) }
			hit := oneIf(cell.Lower <= x && x <= cell.Upper)
			hits, covered = hits+hit, append(covered, float64(hit))
			mean, _ := measured(seen[c])
			ours, means, neighbours = append(ours, squared(cell.Mean)), append(means, squared(mean)), append(neighbours, squared(nearestNeighbours(seen, c, i)))
		}
		fmt.Printf("%s, seed %d: %d of %d rows; index %.3f against %.3f; %d of %d cells covered; %.1f CPU s against %.1f; converged %v\n",
			name, seed, result.Data().Len(), len(table)-1, index, whole[seed], hits, len(cells), cpu, wholeCPU[seed], result.Diagnostics().Density)
	}
	mean := func(x []float64) float64 { return stat.Mean(x, nil) }
	fmt.Printf("%s: index %.3f against %.3f; coverage %.3f; error %.3f sd, the mean's %.3f, the neighbours' %.3f; a median of %.2f CPU s against %.2f, and at most %.1f against %.1f\n",
		name, mean(holed), mean(whole), mean(covered), math.Sqrt(mean(ours)), math.Sqrt(mean(means)), math.Sqrt(mean(neighbours)),
		median(holedCPU), median(wholeCPU), slices.Max(holedCPU), slices.Max(wholeCPU))
}

// measured returns the mean and standard deviation of the numbers in a column.
func measured(column []float64) (mean, sd float64) {
	return stat.MeanStdDev(slices.DeleteFunc(slices.Clone(column), math.IsNaN), nil)
}

// nearestNeighbours returns the mean of column c in the five rows nearest to row i, by the standardised cells that each shares with it.
func nearestNeighbours(seen [][]float64, c, i int) float64 {
	const k = 5
	squares, shared := make([]float64, len(seen[c])), make([]float64, len(seen[c]))
	for _, column := range seen {
		_, sd := measured(column)
		for other, x := range column {
			if gap := (x - column[i]) / sd; !math.IsNaN(gap) {
				squares[other], shared[other] = squares[other]+gap*gap, shared[other]+1
			}
		}
	}
	var donors []int
	for other, x := range seen[c] {
		if !math.IsNaN(x) && shared[other] > 0 {
			donors = append(donors, other)
		}
	}
	slices.SortFunc(donors, func(a, b int) int { return cmp.Compare(squares[a]/shared[a], squares[b]/shared[b]) })
	sum := 0.0
	for _, other := range donors[:k] {
		sum += seen[c][other]
	}
	return sum / k
}
