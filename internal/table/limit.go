package table

import (
	"math"
	"regexp"
	"strings"

	"golang.org/x/text/width"
)

// A Bound says how the number in a cell relates to the true value.
type Bound uint8

// The bounds. A cell such as "<LOD" is Below, and its number is NaN.
const (
	Measured Bound = iota // it is the value
	Below                 // the value lies below it, as in "<0.5"
	Above
)

var (
	limitPattern = regexp.MustCompile(`^(?:([<≤⩽])|[>≥⩾])=?[\s\x{a0}]*(.+)$`)
	// undetected matches the ways to say that a value was below a limit that is not given. It leaves
	// out ND, which may as well mean "not determined".
	undetected = regexp.MustCompile(`^(?i)(?:< ?(?:l\.?o\.?[dqr]|[mi]?d\.?l|llo[dq]|rl)|b\.?d\.?l?|blo?q|lo[dq]|(?:below|not) detect.*)\.?$`)
)

// parseCell is parseNumber for a cell that may also hold a limit.
func parseCell(cell string) (number, bool) {
	if n, ok := parseNumber(cell); ok || len(cell) > longestNumber {
		return n, ok
	}
	cell = width.Fold.String(cell)
	if undetected.MatchString(cell) {
		return number{value: math.NaN(), mark: noMark, bound: Below}, true
	}
	m := limitPattern.FindStringSubmatch(cell)
	if m == nil {
		return number{}, false
	}
	n, ok := parseNumber(strings.TrimSpace(m[2]))
	if n.bound = Above; m[1] != "" {
		n.bound = Below
	}
	return n, ok && n.notation != compassPoint
}
