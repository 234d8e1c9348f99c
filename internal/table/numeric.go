package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A dialect is what a whole file shows about how its numbers are written.
type dialect struct {
	semicolons bool    // they separate the cells, which suggests decimal commas
	shows      [2]bool // by decimal mark: some cell certainly has it
}

// An example is the first cell of a column to show some feature, such as a decimal comma.
// It is kept so that a message can point to it.
type example struct {
	position
	cell string
}

func (w example) found() bool { return w.row > 0 }

func (w *example) see(cell string, at position) {
	if !w.found() {
		*w = example{at, strings.Clone(cell)}
	}
}

// A numericColumn collects numbers. Whether 1,234 is about one or about a thousand
// is settled at the end, from every cell of the column.
type numericColumn struct {
	name   string
	given  mark // by the user
	values blocks[float64]
	// limits says that its cells may hold them. bounds ends with the last that does.
	limits, covariate bool
	bounds            []Bound
	// By mark: the first cell that certainly has it, and the first that may.
	certain, doubtful [2]example
	// By mark: a set of bits for the kept rows that are ambiguous.
	ambiguous        [2][]uint64
	grouped, integer bool
	// The first cell with a unit, the first that is not 0 and has none, and the first
	// point of the compass.
	withUnit, bare, compass example
	notation                Notation
	// unlettered says that some cell is not a point of the compass.
	unlettered bool
}

// read interprets a cell, and reports whether it holds a value.
func (c *numericColumn) read(cell string, kind cellKind, at position, missing missingCodes) (number, bool, error) {
	switch {
	case kind == uncomputed:
		return number{}, false, errUncomputed(at, c.name)
	case kind == merged, missing.inNumbers(cell):
		return number{}, false, nil // a merged cell is one measurement, which its first row has
	}
	n, ok := parseCell(cell)
	switch {
	case !ok:
		return n, false, c.errUnreadable(cell, at)
	case n.bound != Measured && !c.limits:
		return n, false, cellError(at, c.name, "%s is a limit, but this column needs numbers; only the columns that are fitted or predicted may hold limits", quote(cell))
	case math.IsNaN(n.value):
		return n, true, nil
	case n.notation == decimal && n.bound == Measured && slices.Contains(missing.values, n.value):
		return n, false, nil
	}
	if err := c.checkUnit(n, cell, at); err != nil {
		return n, false, err
	}
	c.grouped = c.grouped || n.grouped
	switch {
	case kind == stored || n.notation != decimal:
		n.ambiguous = false
	case n.mark == noMark:
		c.integer = true
	case n.ambiguous:
		c.doubtful[n.mark].see(cell, at)
	case c.given == n.mark.other():
		return n, false, cellError(at, c.name, "%s does not have the decimal mark of Format.Decimal %q; correct one of them", quote(cell), c.given)
	default:
		c.certain[n.mark].see(cell, at)
	}
	return n, true, nil
}

// checkUnit keeps a column to one unit. A 0 needs none, and the degree sign is optional.
func (c *numericColumn) checkUnit(n number, cell string, at position) error {
	var other example
	switch bare := n.unit == ""; {
	case bare && n.value == 0:
		return nil
	case bare && c.notation.Unit == Degrees:
		other = c.compass
	case bare || c.withUnit.found() && !SameUnit(n.unit, c.notation.Unit):
		other = c.withUnit
	case n.unit != Degrees || n.notation == compassPoint:
		other = c.bare
	}
	if other.found() {
		return c.errMixed(example{at, cell}, other, "write every value of the column in one unit and one way, and name any code for a missing value with Format.NA")
	}
	switch {
	case n.unit == "":
		c.bare.see(cell, at)
	case !c.withUnit.found():
		c.withUnit.see(cell, at)
		c.notation.Unit = strings.Clone(n.unit)
	}
	c.notation.Clock = c.notation.Clock || n.notation == clockTime
	if n.notation != compassPoint {
		c.unlettered = true
		return nil
	}
	c.compass.see(cell, at)
	if step := compassStep(n.value); c.notation.Step == 0 || step < c.notation.Step {
		c.notation.Step = step
	}
	return nil
}

var (
	datePattern  = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|\d{1,4}[/.]\d\d?[/.]\d{2,4})([ T]|$)`)
	vaguePattern = regexp.MustCompile(`^([<>≤≥].*|trace|tr\.?)$`)
	doubtPattern = regexp.MustCompile(`^n\.? ?d\.?$`)
)

// errUnreadable says what a cell holds instead of a number. Only a cell that may mean
// "not measured" is offered to Format.NA: leaving out cells for their size would bias the fit.
func (c *numericColumn) errUnreadable(cell string, at position) error {
	var problem string
	switch lower := strings.ToLower(strings.TrimLeft(cell, "+-")); {
	case !utf8.ValidString(cell):
		problem = "is not UTF-8; " + encodingRemedy
	case nameWords(cell) == nameWords(c.name):
		problem = "is not a number: the header is repeated; remove this row"
	case lower == "inf" || lower == "infinity" || lower == "∞":
		problem = "is not a finite number; correct the calculation that gave it, such as a logarithm of 0"
	case lower == "true" || lower == "false":
		problem = "is a logical value, not a number; correct the cell, or name another column"
	case isErrorValue(cell):
		problem = errorValueProblem
	case isDitto(cell):
		problem = dittoProblem
	case datePattern.MatchString(cell):
		problem = "is a date, not a number; if a spreadsheet made it from a number, type that again in a cell formatted as a number. " +
			"To fit the time of day or the day of the year, put that in a column of its own"
	case c.covariate:
		problem = "is not a number, and Options.Given takes only numbers; for a column of categories use Options.Group, and name any code for a missing value with Format.NA"
	case vaguePattern.MatchString(lower):
		problem = "does not say what its limit is; write that as in <0.5 or >100. Taking such cells as missing would bias the result"
	case doubtPattern.MatchString(lower):
		problem = "could mean two things; if it is not detected, write <LOD or the limit itself, as in <0.5, and if it is not determined, name it with Format.NA"
	case strings.ContainsAny(cell, "0123456789"):
		problem = "is not a number; write one number to a cell, with at most a unit after it"
	default:
		problem = "is not a number; correct it, or if it means that nothing was measured, name it with Format.NA"
	}
	return cellError(at, c.name, "%s %s", quote(cell), problem)
}

func (c *numericColumn) add(n number) {
	if i := c.values.len; n.ambiguous {
		bits := &c.ambiguous[n.mark]
		*bits = extend(*bits, i/64+1)
		(*bits)[i/64] |= 1 << (i % 64)
	}
	if n.bound != Measured {
		c.bounds = append(extend(c.bounds, c.values.len), n.bound)
	}
	c.values.add(n.value)
}

// finish returns the column's values, with notes on how it was read.
func (c *numericColumn) finish(file dialect) (values []float64, notes []string, err error) {
	if c.unlettered {
		c.notation.Step = 0
	}
	own, err := c.decimalMark(file)
	if err != nil {
		return nil, nil, err
	}
	values = c.values.join()
	if w := c.doubtful[own.other()]; w.found() {
		bits := c.ambiguous[own.other()]
		for i := range min(len(values), 64*len(bits)) {
			if bits[i/64]>>(i%64)&1 == 1 {
				values[i] = thousands(values[i])
			}
		}
		notes = append(notes, c.noteReading(w, thousands))
	}
	if w := c.doubtful[own]; w.found() && c.given == noMark && file.semicolons && !file.shows[own] {
		notes = append(notes, c.noteReading(w, func(x float64) float64 { return x }))
	}
	return values, notes, nil
}

func (c *numericColumn) noteReading(w example, reading func(float64) float64) string {
	n, _ := parseCell(w.cell)
	return fmt.Sprintf("read %s in column %s as %v; --decimal sets the decimal mark", quote(w.cell), quote(c.name), reading(n.value))
}

// decimalMark returns the column's decimal mark, or an error if that would be a guess.
func (c *numericColumn) decimalMark(file dialect) (mark, error) {
	if c.given != noMark {
		return c.given, nil
	}
	if c.certain[point].found() && c.certain[comma].found() {
		return 0, c.errMixed(c.certain[comma], c.certain[point], "use one decimal mark throughout")
	}
	for _, m := range []mark{point, comma} {
		if !c.certain[m].found() {
			continue
		}
		// Among 12.5 and 13.1, a lone 1,234 is as likely a slip as a thousand.
		if w := c.doubtful[m.other()]; w.found() && !c.grouped {
			return 0, c.errAmbiguous(w)
		}
		return m, nil
	}
	// No cell of the column is certain, so the rest of the file must decide. An empty case is a refusal.
	m := point
	if c.doubtful[comma].found() {
		m = comma
	}
	own, other := file.shows[m], file.shows[m.other()]
	switch {
	case !c.doubtful[m].found():
		return m, nil
	case c.doubtful[m.other()].found() || own && other && m == comma:
	case own:
		return m, nil
	case other && (m == comma || file.semicolons):
		return m.other(), nil
	case other:
	case m == point && (!file.semicolons || !c.integer), m == comma && file.semicolons && !c.integer:
		return m, nil
	}
	return 0, c.errAmbiguous(c.doubtful[m])
}

func (c *numericColumn) errAmbiguous(w example) error {
	n, _ := parseCell(w.cell)
	return cellError(w.position, c.name, "%s could be %v or %.0f; give Format.Decimal %q for the first reading, or Format.Decimal %q for the second",
		quote(w.cell), n.value, thousands(n.value), n.mark, n.mark.other())
}

func (c *numericColumn) errMixed(a, b example, remedy string) error {
	if a.row < b.row {
		a, b = b, a
	}
	return cellError(a.position, c.name, "%s is written differently from %s in row %d; %s", quote(a.cell), quote(b.cell), b.row, remedy)
}
