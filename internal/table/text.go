package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Separators that are not themselves the byte between two cells.
const (
	blanks    byte = ' ' // any run of spaces and tabs
	oneColumn byte = '\n'
)

// separators are the ways to split a line, in order of preference.
var separators = []byte{oneColumn, '\t', ';', ',', '|', blanks}

// readText reads a delimited or whitespace table.
func readText(r io.Reader, req Request, opt Options) (*Table, error) {
	charset := encoding.Nop
	if opt.Encoding != "" {
		var err error
		if charset, err = htmlindex.Get(opt.Encoding); err != nil {
			return nil, fmt.Errorf("Format.Encoding %q is not known; give a name such as utf-8, windows-1252, latin1, utf-16le, shift_jis or gbk", opt.Encoding)
		}
	}
	lines := newLineReader(transform.NewReader(r, unicode.BOMOverride(charset.NewDecoder())))
	top, err := readTop(lines.next, func(line string) int { return len(line) })
	if err != nil {
		return nil, err
	}
	views := make([]view, len(separators))
	for k, separator := range separators {
		views[k] = view{separator, func(start int) records {
			return &splitter{separator: separator, lines: &lineReader{ahead: top[start:], number: start}}
		}}
	}
	l, err := findLayout(views, len(top), req, opt)
	if err != nil {
		return nil, err
	}
	lines.ahead, lines.number = top[l.start:], l.start
	return readRows(&splitter{separator: l.separator, lines: lines}, l, opt)
}

// A lineReader yields the lines that it holds, and then any that its scanner finds.
type lineReader struct {
	ahead   []string
	scanner *bufio.Scanner
	number  int // of the last line returned
}

func newLineReader(r io.Reader) *lineReader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 1<<16), maxLine)
	scanner.Split(scanLine)
	return &lineReader{scanner: scanner}
}

// scanLine splits at LF, CRLF and the lone CR of old Macs.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	// Looking in short stretches keeps the search for the absent byte from running on.
	const stretch = 256
	for from := 0; from < len(data); from += stretch {
		part := data[from:min(from+stretch, len(data))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		cr := bytes.IndexByte(part, '\r')
		switch end := from + cr; {
		case cr < 0 && lf < 0:
		case cr < 0:
			return from + lf + 1, data[:from+lf], nil
		case end+1 < len(data) && data[end+1] == '\n':
			return end + 2, data[:end], nil
		case end+1 < len(data) || atEOF:
			return end + 1, data[:end], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (r *lineReader) next() (string, error) {
	r.number++
	if len(r.ahead) > 0 {
		line := r.ahead[0]
		r.ahead = r.ahead[1:]
		return line, nil
	}
	if r.scanner == nil {
		return "", io.EOF
	}
	// After a failed read the scanner still yields its buffer, whose last line is cut.
	more := r.scanner.Scan()
	switch err := r.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", r.errTooLong()
	case err != nil:
		return "", err
	case !more:
		return "", io.EOF
	}
	return r.scanner.Text(), nil
}

func (r *lineReader) errTooLong() error {
	return fmt.Errorf("line %d is longer than the limit of %d MiB for a row; check that this is a table, with one row to a line", r.number, maxLine>>20)
}

// A splitter cuts lines into cells. Package encoding/csv cannot serve: it has no
// runs of blanks, no padding after a quote and no bound on a cell.
type splitter struct {
	separator byte
	lines     *lineReader
	// oneLine says that a quote which does not close on its line is plain text.
	oneLine bool
	rec     record // whose slices are used again for the next
	size    int    // bytes in the current record
}

func (s *splitter) next() (record, error) {
	line, err := s.lines.next()
	if err != nil {
		return record{}, err
	}
	rec := &s.rec
	*rec = record{line: s.lines.number, cells: rec.cells[:0], kinds: rec.kinds[:0], lines: append(rec.lines[:0], line)}
	if start := s.skipPadding(line); isComment(start) {
		line = strings.TrimLeft(start, "#")
		rec.comment, rec.mark = true, start[:len(start)-len(line)]
		rec.spaced = len(s.skipPadding(line)) < len(line)
	}
	s.size = len(line)
	oneLine := s.oneLine || rec.comment // a comment is prose, in which a quote need not close
	for more := true; more; {
		cell, kind := "", typed
		if line = s.skipPadding(line); line != "" && line[0] == '"' && (!oneLine || strings.Contains(line[1:], `"`)) {
			kind = quoted
			if cell, line, more, err = s.quotedCell(line[1:], oneLine); err != nil {
				return record{}, err
			}
		} else {
			cell, line, more = s.plainCell(line)
		}
		rec.cells, rec.kinds = append(rec.cells, cell), append(rec.kinds, kind)
		if err := checkSize(len(rec.cells), len(cell)); err != nil {
			return record{}, fmt.Errorf("line %d: %w", rec.line, err)
		}
	}
	return *rec, nil
}

func (s *splitter) skipPadding(line string) string {
	for line != "" && (line[0] == ' ' || line[0] == '\t' && s.separator != '\t') {
		line = line[1:]
	}
	return line
}

// plainCell cuts line at the first separator.
func (s *splitter) plainCell(line string) (cell, rest string, more bool) {
	if s.separator == blanks {
		if end := strings.IndexAny(line, " \t"); end >= 0 {
			rest = s.skipPadding(line[end:])
			return line[:end], rest, rest != ""
		}
	} else if end := strings.IndexByte(line, s.separator); end >= 0 {
		return line[:end], line[end+1:], true
	}
	return line, "", false
}

// quotedCell reads the cell that line holds after an opening quote, with further
// lines if it has breaks, unless it must stay on one line.
func (s *splitter) quotedCell(line string, oneLine bool) (cell, rest string, more bool, err error) {
	first := s.lines.number
	var text strings.Builder
	for text.Len() <= maxCell {
		before, after, closed := strings.Cut(line, `"`)
		switch {
		case !closed && oneLine:
			return text.String() + line, "", false, nil
		case !closed:
			text.WriteString(before + "\n")
			if line, err = s.lines.next(); errors.Is(err, io.EOF) {
				return "", "", false, errOpenQuote(first)
			} else if err != nil {
				return "", "", false, err
			}
			s.rec.lines = append(s.rec.lines, line)
			if s.size += len(line); s.size > maxLine {
				return "", "", false, s.lines.errTooLong()
			}
		case s.separator == blanks && strings.HasSuffix(before, `\`) && after != "": // as R's write.table escapes
			text.WriteString(before[:len(before)-1] + `"`)
			line = after
		case strings.HasPrefix(after, `"`):
			text.WriteString(line[:len(before)+1])
			line = after[1:]
		default:
			tail, rest, more := s.plainCell(after)
			if strings.TrimSpace(tail) == "" {
				return text.String() + before, rest, more, nil
			}
			if s.lines.number > first {
				return "", "", false, errOpenQuote(first)
			}
			// The quotes were part of the text, as in: "Old" quarry.
			return `"` + text.String() + before + `"` + tail, rest, more, nil
		}
	}
	return "", "", false, fmt.Errorf("line %d: a quoted cell runs past the limit of %d MiB; close its quote, or shorten it", first, maxCell>>20)
}

const quoteRemedy = `if it is a ditto mark, write out the value that it stands for; otherwise close the quote on its own line, or remove it`

func errOpenQuote(line int) error {
	return fmt.Errorf(`line %d: a cell opens with a quote (") that is not closed; %s`, line, quoteRemedy)
}

// checkQuotes refuses a record in which stray quotes have paired up, as ditto marks do.
// That is valid CSV, but its "cell" has swallowed rows of data, or a separator.
func (l *layout) checkQuotes(rec record, missing missingCodes) error {
	width := l.header.width()
	if l.separator != 0 && len(rec.cells) < width {
		for place, cell := range rec.cells {
			if rec.kind(place) == quoted && cell != "" && cell[0] == l.separator && cell[len(cell)-1] == l.separator {
				return fmt.Errorf(`line %d: two lone quotes (") make one cell of several; %s`, rec.line, quoteRemedy)
			}
		}
	}
	if len(rec.lines) < 2 {
		return nil
	}
	alone := splitter{separator: l.separator, lines: &lineReader{ahead: rec.lines}, oneLine: true}
	rows, dittoed := 0, false // lines that would be rows by themselves; whether the first quote stands alone
	for i := range rec.lines {
		row, err := alone.next()
		if err != nil {
			return err
		}
		ditto := slices.ContainsFunc(row.cells, isDitto)
		if dittoed = dittoed || i == 0 && ditto; i == 0 && !ditto && len(row.cells) < width {
			break
		}
		numbers, _ := l.columns.census(row.cells, missing)
		if (i == 0 || l.isRow(row, missing)) && (numbers > 0 || ditto) || dittoed && numbers > 0 {
			rows++
		}
		if rows > 1 {
			return fmt.Errorf(`line %d: a quote (") opens here and closes in line %d, which joins %d lines of data into one row; %s`,
				rec.line, rec.line+len(rec.lines)-1, len(rec.lines), quoteRemedy)
		}
	}
	return nil
}

// checkSize refuses a cell that is too far to the right or too long.
func checkSize(column, size int) error {
	switch {
	case column > maxColumns:
		return fmt.Errorf("there are more columns than the limit of %d; keep only those that you need, with one observation to a row", maxColumns)
	case size > maxCell:
		return fmt.Errorf("the cell in column %d is longer than the limit of %d MiB; shorten or remove it", column, maxCell>>20)
	}
	return nil
}
