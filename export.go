package stickbreak

import (
	"io"

	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/store"
	"github.com/stickbreak/stickbreak/internal/table"
)

// MaxPointwise is the largest number of pointwise log likelihoods, draws times rows,
// that ExportZarr writes.
const MaxPointwise = 50_000_000

// ExportCSV writes the draws of the number of components, the log likelihood and the
// concentrations, for R's posterior package.
func (r *Result) ExportCSV(w io.Writer) error {
	if err := r.CheckDraws(); err != nil {
		return err
	}
	return store.WriteDraws(table.NewWriter(w), opaque.Get(r).Variables(false))
}

// ExportZarr writes those draws, and the density at the probe points, as a Zarr store
// for ArviZ. It reports whether the log likelihood of each row was included, as it is
// for up to MaxPointwise values.
func (r *Result) ExportZarr(path string, replace bool) (pointwise bool, err error) {
	if err := r.CheckDraws(); err != nil {
		return false, err
	}
	obs, info := r.fit.Model.Obs, r.Info()
	if obs.Total() > MaxPointwise/int64(info.Draws*len(info.Chains)) {
		return false, store.WriteZarr(path, replace, opaque.Get(r).Variables(true), nil)
	}
	// ArviZ has no weights, so a row with a count is repeated.
	var source []int
	var rows []int64
	for i, row := range obs.Row {
		for range obs.CountOf(i) {
			source, rows = append(source, i), append(rows, int64(row))
		}
	}
	values := make([]float64, len(rows))
	each := func(yield func([]float64) error) error {
		return r.Posterior().LogLikelihood(func(_, _ int, logLik []float64) error {
			for j, i := range source {
				values[j] = logLik[i]
			}
			return yield(values)
		})
	}
	return true, store.WriteZarr(path, replace, opaque.Get(r).Variables(true), &store.Pointwise{Rows: rows, Each: each})
}
