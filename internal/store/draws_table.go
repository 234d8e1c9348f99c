package store

import (
	"github.com/stickbreak/stickbreak/internal/table"
)

// A Variable is one exported number a draw.
type Variable struct {
	Name string
	// Chains holds its values by chain. All chains have the same length.
	Chains [][]float64
}

// WriteDraws writes draws in the layout of R's posterior package. Chains are numbered
// from 1 in order, as that package requires.
func WriteDraws(out table.Sink, variables []Variable) error {
	names := []string{".chain", ".iteration", ".draw"}
	for _, v := range variables {
		names = append(names, v.Name)
	}
	out.Header(names...)
	var count int64
	for c, chain := range variables[0].Chains {
		for i := range chain {
			count++
			out.Int(int64(c + 1))
			out.Int(int64(i + 1))
			out.Int(count)
			for _, v := range variables {
				out.Number(v.Chains[c][i])
			}
			out.EndRow()
		}
	}
	return out.Flush()
}
