package store

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func TestLogLikelihoodIsSplitIntoChunksInOrder(t *testing.T) {
	// Two draws fit in a chunk, so each chain has a full chunk and a half-used one.
	const chains, draws, rows = 2, 3, chunkValues/2 - 1
	each := func(yield func([]float64) error) error {
		logLik := make([]float64, rows)
		for draw := range chains * draws {
			logLik[rows-1] = float64(draw + 1)
			check(t, yield(logLik))
		}
		return nil
	}
	path := filepath.Join(t.TempDir(), "draws.zarr")
	variables := []Variable{{Name: "x", Chains: [][]float64{make([]float64, draws), make([]float64, draws)}}}
	check(t, WriteZarr(path, false, variables, &Pointwise{Rows: countTo(rows), Each: each}))
	for draw := range chains * draws {
		chain, i := draw/draws, draw%draws
		chunk, err := os.ReadFile(filepath.Join(path, fmt.Sprintf("log_likelihood/y/c/%d/%d/0", chain, i/2)))
		check(t, err)
		if len(chunk) != 2*rows*8 {
			t.Fatalf("a chunk has %d bytes", len(chunk))
		}
		if got := math.Float64frombits(binary.LittleEndian.Uint64(chunk[(i%2*rows+rows-1)*8:])); got != float64(draw+1) {
			t.Errorf("chain %d, draw %d holds draw %v", chain, i, got-1)
		}
	}
}
