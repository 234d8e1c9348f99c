package space

import "math"

// storageError is the relative error of a number written with 15 digits.
const storageError = 1e-14

// detect returns the steps to which a column was rounded, coarsest first.
func (s *Space) detect(column []float64) []Step {
	for size := 1.0; size > 1e-9; size /= 10 {
		step, holds := Step{Size: 1 / math.Round(1/size)}, true
		for _, x := range column {
			if _, holds = s.snap(x, step); !holds {
				break
			}
		}
		if holds {
			return []Step{step}
		}
	}
	return nil
}
