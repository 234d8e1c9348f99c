package table

import (
	"bufio"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A Sink takes a table, cell by cell.
type Sink interface {
	Header(names ...string)
	Text(s string)
	Texts(texts []string)
	Number(x float64)
	Int(n int64)
	EndRow()
	// Err returns the first error so far, so that a long table can be abandoned.
	Err() error
	// Flush ends the table.
	Flush() error
}

// A Writer writes CSV in which text cannot run as a spreadsheet formula. The first
// error is kept, and Flush returns it.
type Writer struct {
	w       *bufio.Writer
	started bool // the current row has a cell
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer) *Writer {
	return &Writer{w: bufio.NewWriterSize(w, 1<<16)}
}

// Header writes a whole row of names.
func (w *Writer) Header(names ...string) {
	w.Texts(names)
	w.EndRow()
}

// Texts writes a cell of Text for each.
func (w *Writer) Texts(texts []string) {
	for _, text := range texts {
		w.Text(text)
	}
}

// dataPrefix renames a user's column whose name clashes with one of an output's own.
const dataPrefix = "data_"

// Apart returns the names of the user's columns, changed where they would repeat one of
// an output's own. Those keep their names, on which scripts rely.
func Apart(names []string, own ...string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		for slices.Contains(own, name) || name != names[i] && slices.Contains(names, name) {
			name = dataPrefix + name
		}
		names[i] = name
	}
	return names
}

// Text writes a cell of text, behind an apostrophe if a spreadsheet would run it. The
// readers of this package take that apostrophe off again.
func (w *Writer) Text(s string) {
	if NeedsGuard(s) {
		s = "'" + s
	}
	// Semicolons and tabs are quoted too: some spreadsheets split cells at them.
	if strings.ContainsAny(s, ",;\"\t\r\n") || s == alsoAName || isComment(s) {
		s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	w.write(append(w.cell(), s...))
}

// leastNormal is the least positive float64 that has full precision.
const leastNormal = 0x1p-1022

// Number writes the shortest digits that read back as x. NaN is written NA, and
// a subnormal number 0, because spreadsheets would take it for text.
func (w *Writer) Number(x float64) {
	b := w.cell()
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		b = append(b, "NA"...)
	case math.IsInf(x, 1):
		b = append(b, "Inf"...)
	case size < leastNormal:
		b = append(b, '0')
	case size >= 1e-4 && size < 1e15:
		b = strconv.AppendFloat(b, x, 'f', -1, 64)
	default:
		b = strconv.AppendFloat(b, x, 'g', -1, 64)
	}
	w.write(b)
}

// Int writes a whole number.
func (w *Writer) Int(n int64) { w.write(strconv.AppendInt(w.cell(), n, 10)) }

// EndRow ends the current row.
func (w *Writer) EndRow() {
	w.write(append(w.w.AvailableBuffer(), '\n'))
	w.started = false
}

// Err returns the first error of any call so far.
func (w *Writer) Err() error {
	_, err := w.w.Write(nil)
	return err
}

// Flush writes what is buffered and returns the first error of any call.
func (w *Writer) Flush() error { return w.w.Flush() }

// cell returns a buffer that starts a new cell.
func (w *Writer) cell() []byte {
	b := w.w.AvailableBuffer()
	if w.started {
		b = append(b, ',')
	}
	w.started = true
	return b
}

func (w *Writer) write(b []byte) {
	_, _ = w.w.Write(b) // bufio keeps the error for Flush
}

var signedNumber = regexp.MustCompile(`^[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

// NeedsGuard reports whether text needs an apostrophe before it. A formula that has one
// already gets another, so that unguard restores any text exactly.
func NeedsGuard(s string) bool { return isFormula(strings.TrimLeft(s, "'")) }

// unguard removes the apostrophe that Writer.Text adds.
func unguard(s string) string {
	if s != "" && s[0] == '\'' && NeedsGuard(s) {
		return s[1:]
	}
	return s
}

// isFormula reports whether a spreadsheet might evaluate s. A label such as -1 is
// a number, and stays one.
func isFormula(s string) bool {
	if strings.HasPrefix(s, "\t") || strings.HasPrefix(s, "\r") {
		return true
	}
	for _, first := range strings.TrimLeftFunc(s, unicode.IsSpace) {
		return strings.ContainsRune("=+-@＝＋－＠", first) && !signedNumber.MatchString(s)
	}
	return false
}
