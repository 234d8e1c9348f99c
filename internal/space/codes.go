package space

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/stickbreak/stickbreak/internal/words"
)

// Files often mark a missing value with a number, such as -999. Fitted, it becomes a
// cluster and a mode of its own. A number is taken for such a code if it both looks like
// one and lies apart from the rest of its column. The more it looks like a code, the less
// far apart it need lie.

// A look says how much a number looks like a code.
type look int

const (
	plainLook look = iota
	roundLook      // -1, 500, -200, and the 77 and 88 of surveys
	codeLook       // 99, -999.9, 8888, 9998, or the limit of a type of integer
)

var (
	codeDigits  = regexp.MustCompile(`^(99+[5-8]?|[67]999|666+|777+|888+|111+)$`)
	fillValues  = []float64{-9, -88, -77, -128, 255, 32767, -32767, -32768, 65535, math.MaxInt32, math.MinInt32, -math.MaxInt32}
	hugeMinimum = 1e19 // netCDF and its kin fill with 1e20 and beyond
)

func lookOf(x float64) look {
	// Six digits undo single precision, in which -999.9 is -999.900024.
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', 5, 64), "e")
	digits := strings.TrimRight(strings.Replace(mantissa, ".", "", 1), "0")
	whole := strconv.FormatFloat(math.Floor(math.Abs(x)), 'f', 0, 64)
	switch {
	case slices.Contains(fillValues, x), math.Abs(x) >= hugeMinimum, codeDigits.MatchString(whole) && (x == math.Trunc(x) || strings.Trim(digits, "9") == ""):
		return codeLook
	case math.Abs(x) > 9 && len(digits) > 1 && strings.Trim(digits, "9") == "": // 9.99, 990
		return codeLook
	case math.Abs(x) >= 1 && len(digits) == 1, x == 77, x == 88:
		return roundLook
	}
	return plainLook
}

const (
	// maxCodes is the most codes at one end of a column, as in 997, 998 and 999.
	maxCodes = 3
	// neighbours is how many distinct values show the spacing and the ties near a place.
	neighbours = 10
	// fewestOthers is the least number of other values against which a code can show.
	fewestOthers = 3
	// A heap is a value with at least heapRows rows, and heapFactor times as many as the values near it.
	heapRows, heapFactor = 3, 3
)

// likelyCodes returns the values of a column that probably stand for no value. For
// periodic data, turn is the length of a full turn, and otherwise it is 0.
func (t tally) likelyCodes(turn float64) []float64 {
	// Codes at one end widen the range and hide those at the other, so a second pass leaves them out.
	from, to := 0, len(t.values)
	for range 2 {
		from, to = t.slice(0, to).codesAtEnd(false, turn), len(t.values)-t.slice(from, len(t.values)).codesAtEnd(true, turn)
		if to-from < fewestOthers {
			return nil
		}
	}
	return slices.Concat(t.values[:from], t.slice(from, to).codesWithin(), t.values[to:])
}

// codesAtEnd returns how many of the lowest or the highest values are codes.
func (t tally) codesAtEnd(high bool, turn float64) int {
	n := len(t.values)
	for k := min(maxCodes, n-fewestOthers); k > 0; k-- {
		suspects, rest := t.slice(0, k), t.slice(k, n)
		near := rest.slice(0, min(neighbours, (n-k+1)/2+1))
		if high {
			suspects, rest = t.slice(n-k, n), t.slice(0, n-k)
			near = rest.slice(n-k-len(near.values), n-k)
		}
		all := true
		for i, x := range suspects.values {
			all = all && isOutlyingCode(x, suspects.rows[i], rest, near, turn)
		}
		if all {
			return k
		}
	}
	return 0
}

// isOutlyingCode reports whether x, which lies beyond the rest of the values, is a code.
// near holds those of the rest that are nearest to it.
func isOutlyingCode(x, rows float64, rest, near tally, turn float64) bool {
	lo, hi := rest.values[0], rest.values[len(rest.values)-1]
	gap := max(lo-x, x-hi)
	const emptyPlaces = 3 // in the gap, at the spacing of the nearby values
	apart := gap > emptyPlaces*near.span()/float64(len(near.values)-1)
	heap := rows >= heapRows && rows >= heapFactor*near.usualRows()
	onlyNegative := x < 0 && lo >= 0
	look := lookOf(x)
	if turn > 0 {
		// Within one turn, a bearing far from the others is no sign of a code.
		usesWholeTurn := onlyNegative && hi > turn/2
		if beyond := math.Abs(x) > turn && hi <= turn && lo >= -turn; beyond || usesWholeTurn {
			return look == codeLook || gap > turn/2 && beyond || heap && apart || look == roundLook && (rows > 1 || apart)
		}
		return look == codeLook && (heap && apart || onlyNegative && gap > near.span())
	}
	varied := len(rest.values) >= neighbours // so that a design with doses 1, 10 and 100 passes
	switch {
	case x == 0: // zeros are common and real, unless the rest keeps far from them
		return varied && rows > 1 && gap > 3*rest.span()
	case look == codeLook && math.Abs(x) < hugeMinimum:
		return gap > near.span() || heap && apart || onlyNegative && x <= -99
	case look == codeLook:
		return gap > 1e3*rest.span()
	case look == roundLook && onlyNegative:
		return varied && gap > near.span() || rows > 1 && apart
	case x == 9 && !varied: // on a scale of a few points
		return rows >= heapRows && gap >= rest.span() && hi <= 5 && hi == math.Trunc(hi) && lo >= 0
	case look == roundLook && varied && !rest.isRound():
		return gap > 2*rest.span() && (x < 0 || rows > 1) || heap && gap > rest.span()
	}
	return varied && (heap && gap > 2*rest.span() || rows > 1 && gap > 30*rest.span())
}

// isRound reports whether round numbers are common in a column, as in estimates.
func (t tally) isRound() bool {
	round := 0
	for _, x := range t.values[max(len(t.values)-neighbours, 0):] {
		if math.Abs(x) >= 100 && lookOf(x) == roundLook {
			round++
		}
	}
	return 3*round >= neighbours
}

// codesWithin returns the codes that lie among the other values, where only a tall heap shows them.
func (t tally) codesWithin() (codes []float64) {
	const rows, factor = 5, 8
	for i, x := range t.values {
		if t.rows[i] < rows || math.Abs(x) < 99 || x == 255 || lookOf(x) != codeLook || len(t.values) <= neighbours {
			continue
		}
		// At an end, it is the ceiling of a scale or an instrument.
		near := slices.Concat(t.rows[max(i-neighbours/2, 0):i], t.rows[i+1:min(i+1+neighbours/2, len(t.rows))])
		if i > 0 && i < len(t.values)-1 && t.rows[i] >= factor*floats.Sum(near)/float64(len(near)) && t.rows[i] >= 2*slices.Max(near) {
			codes = append(codes, x)
		}
	}
	return codes
}

// checkCodes refuses a column that holds likely codes, other than those that the user keeps.
func (o *Observations) checkCodes(kept []float64) error {
	if o.Kind != Values {
		kept = append(slices.Clip(kept), 0) // the boundary, or north
	}
	for c := range o.Values {
		if err := o.refuseCodes(c, o.tally(c).likelyCodes(o.turnOrDegrees()), kept); err != nil {
			return err
		}
	}
	return nil
}

// countCode returns the first row whose count is a usual code, far above all others, or -1.
// Counts vary so widely that weaker evidence would refuse real ones.
func countCode(counts, kept []float64) int {
	const least, factor = 999, 20
	code, next := 0.0, 1.0 // the two largest counts
	for _, n := range counts {
		if n != code {
			code, next = max(code, n), max(next, min(code, n))
		}
	}
	if code < least || code < factor*next || lookOf(code) != codeLook || slices.Contains(kept, code) {
		return -1
	}
	return slices.Index(counts, code)
}

// checkNewCodes is checkCodes for new rows, which may well be atypical. It refuses only
// the usual codes, where they lie far from the fit's own values.
func (o *Observations) checkNewCodes(fit *Observations, kept []float64) error {
	for c := range o.Values {
		lo, hi := slices.Min(fit.Values[c]), slices.Max(fit.Values[c])
		reach := hi - lo
		if o.Kind.Periodic() {
			lo, hi, reach = -o.turnOrDegrees(), o.turnOrDegrees(), 0
		}
		codes := slices.DeleteFunc(o.tally(c).values, func(x float64) bool {
			return (x >= lo-reach && x <= hi+reach && (x > -99 || lo < 0)) || math.Abs(x) < 99 || lookOf(x) != codeLook
		})
		if err := o.refuseCodes(c, codes, kept); err != nil {
			return err
		}
	}
	return nil
}

// turnOrDegrees returns a full turn of periodic data, in degrees while their unit is unknown, and else 0.
func (o *Observations) turnOrDegrees() float64 {
	switch {
	case !o.Kind.Periodic():
		return 0
	case o.Unit == "" && o.Turn == 0:
		return degreesInTurn
	}
	return 4 * o.RightAngle()
}

func (o *Observations) refuseCodes(c int, codes, kept []float64) error {
	codes = slices.DeleteFunc(codes, func(x float64) bool { return slices.Contains(kept, x) })
	if len(codes) == 0 {
		return nil
	}
	column := o.Values[c]
	rows, lo, hi := 0, math.Inf(1), math.Inf(-1)
	for _, x := range o.measured(c) {
		if slices.Contains(codes, x) {
			rows++
		} else {
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	var texts []string
	for _, x := range codes {
		texts = append(texts, writeNumber(x))
	}
	message := "looks like a code for a missing value: " + words.Count(rows, "row") + " with " + words.List(texts, len(texts))
	if lo <= hi {
		message += ", where the others run from " + writeNumber(lo) + " to " + writeNumber(hi)
	}
	if other := o.holdsAsData(c, codes); other != "" {
		message += fmt.Sprintf(". To take them as missing, write NA in those cells: Format.NA would also drop the cells in which %q really has that value", other)
	} else {
		message += fmt.Sprintf(". To take them as missing, set Format.NA = %#v", texts)
	}
	// A value outside the support cannot be kept.
	if !slices.ContainsFunc(codes, func(x float64) bool { return o.Kind.bounded() && x < 0 || o.Kind == Angles && x > degreesInTurn/4 }) {
		message += fmt.Sprintf("; if the value is real, set Format.Keep = %#v", texts)
	}
	return o.cellError(c, slices.IndexFunc(column, func(x float64) bool { return slices.Contains(codes, x) }), "%s", message)
}

// holdsAsData returns a column other than c in which one of the codes is an ordinary
// value, or "". It matters because Format.NA applies to every column.
func (o *Observations) holdsAsData(c int, codes []float64) string {
	for _, code := range codes {
		for other, column := range o.Values {
			if other != c && slices.Contains(column, code) && !slices.Contains(o.tally(other).likelyCodes(o.turnOrDegrees()), code) {
				return o.Columns[other]
			}
		}
		switch {
		case code >= 0 && slices.Contains(o.Groups, writeNumber(code)):
			return o.GroupColumn
		case slices.ContainsFunc(o.Count, func(n int64) bool { return float64(n) == code }):
			return o.CountColumn
		}
	}
	return ""
}
