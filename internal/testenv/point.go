package testenv

import (
	"encoding/json"
	"strings"
)

// A Point is a row of the reference files in testdata, which write one of a single column as a bare number.
type Point []float64

// UnmarshalJSON reads a number or a list of numbers.
func (p *Point) UnmarshalJSON(text []byte) error {
	return json.Unmarshal([]byte("["+strings.Trim(string(text), "[]")+"]"), (*[]float64)(p))
}
