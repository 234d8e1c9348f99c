package sampler

import (
	"fmt"
	"math"

	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/space"
)

// addCovariates gives the observations some that are already standard.
func addCovariates(obs *space.Observations, columns [][]float64) {
	if len(columns) == 0 {
		return
	}
	obs.Given = &space.Covariates{Space: space.Space{Kind: space.Values, Geometry: space.Euclidean}, Values: columns}
	for c := range columns {
		g := obs.Given
		g.Columns, g.Centre, g.Scale = append(g.Columns, fmt.Sprint("z", c)), append(g.Centre, 0), append(g.Scale, 1)
	}
}

// openGaps blanks cells with one chance, and with another holds them against a limit that is drawn afresh for each.
// Neither choice looks at the value. The last column of parts stays, since it fixes their scale.
func openGaps(obs *space.Observations, exact [][]float64, missing, limited float64, r *rng.Rand) {
	for c, column := range exact {
		if len(obs.Steps) == c {
			obs.Steps = append(obs.Steps, make([]float64, len(column)))
		}
		for i, x := range column {
			limit := r.Normal()
			switch obs.Kind {
			case space.Parts:
				limit = math.Exp(limit)
			case space.Angles:
				limit = 0.1 + 1.3*r.Float64()
			}
			switch u := r.Float64(); {
			case obs.Kind == space.Parts && c == len(exact)-1:
			case u < missing:
				obs.Values[c][i], obs.Steps[c][i] = limit, space.Missing
			case u < missing+limited/2 && x < limit:
				obs.Values[c][i], obs.Steps[c][i] = limit, space.Below
			case u > 1-limited/2 && x > limit:
				obs.Values[c][i], obs.Steps[c][i] = limit, space.Above
			}
		}
	}
}

// placeInGap returns that of a true value on the side of a gap.
func placeInGap(obs *space.Observations, exact, value, step float64) float64 {
	switch {
	case obs.Kind == space.Parts:
		exact, value = math.Log(exact), math.Log(value)
	case obs.Kind == space.Values:
	case step == space.Missing:
		return math.Log(exact / obs.RightAngle())
	case step == space.Below:
		return math.Log(exact / value)
	default:
		return math.Log((obs.RightAngle() - exact) / (obs.RightAngle() - value))
	}
	if step == space.Missing {
		return -math.Ln2 * math.Exp(math.Asinh(exact-value))
	}
	return -math.Abs(exact - value)
}
