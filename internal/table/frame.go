package table

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
)

// A frame is a data frame on its way to or from R or Python. CSV would not do: R neither
// writes nor reads every digit of a number, both are slow to write a million rows, and
// CSV cannot tell the text NA from a missing value.
//
// The file is frameMagic, a frameHeader as one line of JSON, and then each column in
// turn as little-endian float64. NaN is a missing value.
const frameMagic = "stickbreak frame\n"

type frameHeader struct {
	Rows    int           `json:"rows"`
	Columns []frameColumn `json:"columns"`
}

type frameColumn struct {
	Name string    `json:"name"`
	Type frameType `json:"type"`
	// Levels are the distinct texts of a column of text, whose values are places among them, from 0.
	Levels []string `json:"levels,omitempty"`

	values []float64
	places map[string]int
}

type frameType string

const (
	frameNumber  frameType = "number"
	frameInteger frameType = "integer"
	frameText    frameType = "text"
)

// readFrame reads the requested columns of a frame. Their names and labels are kept exactly.
func readFrame(r *io.SectionReader, req Request, opt Options) (t *Table, err error) {
	defer recoverDamage("frame", &err)
	decoder := json.NewDecoder(io.NewSectionReader(r, int64(len(frameMagic)), r.Size()))
	var header frameHeader
	if err := decoder.Decode(&header); err != nil {
		return nil, damaged("frame", err)
	}
	start, width := int64(len(frameMagic))+decoder.InputOffset()+1, 8*int64(header.Rows)
	switch {
	case header.Rows > MaxRows:
		return nil, errTooManyRows
	case header.Rows < 0 || start+width*int64(len(header.Columns)) != r.Size():
		return nil, damaged("frame", "its size does not match its header")
	}
	names := make([]string, len(header.Columns))
	for place, column := range header.Columns {
		names[place] = column.Name
	}
	m := memoryReader{selection: selectColumns(names, req), rows: header.Rows}
	if m.err != nil {
		return nil, m.err
	}
	m.names, m.kinds, m.cells = names, make([]cellKind, len(names)), make([]func(int) string, len(names))
	for _, place := range m.used() {
		column := &header.Columns[place]
		column.values = make([]float64, header.Rows)
		if err := binary.Read(io.NewSectionReader(r, start+width*int64(place), width), binary.LittleEndian, column.values); err != nil {
			return nil, damaged("frame", err)
		}
		if m.kinds[place], m.cells[place] = stored, column.cell; column.Type == frameText {
			m.kinds[place] = verbatim
		}
	}
	return m.read(opt)
}

func (c *frameColumn) cell(row int) string {
	switch x := c.values[row]; {
	case math.IsNaN(x):
		return ""
	case c.Type == frameText:
		return c.Levels[int(x)]
	default:
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
}

// A FrameWriter collects a table, and writes it as a frame on Flush. A column has the
// type of the cells that it is given; NaN suits any.
type FrameWriter struct {
	w    io.Writer
	head frameHeader
	next int // the column of the next cell
}

// NewFrameWriter returns a FrameWriter that writes to w.
func NewFrameWriter(w io.Writer) *FrameWriter { return &FrameWriter{w: w} }

// Header names the columns, and must come first.
func (f *FrameWriter) Header(names ...string) {
	for _, name := range names {
		f.head.Columns = append(f.head.Columns, frameColumn{Name: name, Type: frameNumber, places: map[string]int{}})
	}
}

// Text adds a cell of text.
func (f *FrameWriter) Text(s string) {
	column := &f.head.Columns[f.next]
	place, seen := column.places[s]
	if !seen {
		place = len(column.Levels)
		column.places[s], column.Levels = place, append(column.Levels, s)
	}
	column.Type = frameText
	f.Number(float64(place))
}

// Texts adds a cell of Text for each.
func (f *FrameWriter) Texts(texts []string) {
	for _, text := range texts {
		f.Text(text)
	}
}

// Int adds a whole number.
func (f *FrameWriter) Int(n int64) {
	f.head.Columns[f.next].Type = frameInteger
	f.Number(float64(n))
}

// Number adds a number.
func (f *FrameWriter) Number(x float64) {
	column := &f.head.Columns[f.next]
	column.values = append(column.values, x)
	f.next++
}

// EndRow ends the current row.
func (f *FrameWriter) EndRow() { f.head.Rows, f.next = f.head.Rows+1, 0 }

// Err returns nil, since nothing is written before Flush.
func (f *FrameWriter) Err() error { return nil }

// Flush writes the whole frame.
func (f *FrameWriter) Flush() error {
	header, err := json.Marshal(f.head)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f.w)
	fmt.Fprintf(w, "%s%s\n", frameMagic, header)
	for _, column := range f.head.Columns {
		if err := binary.Write(w, binary.LittleEndian, column.values); err != nil {
			return err
		}
	}
	return w.Flush()
}
