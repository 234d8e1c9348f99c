package table

import (
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// readParquet reads the requested columns of a Parquet file, and no others.
func readParquet(r *io.SectionReader, req Request, opt Options) (t *Table, err error) {
	defer guard("Parquet", &err)
	file, err := parquet.OpenFile(r, r.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged("Parquet", err)
	}
	fields := file.Root().Columns()
	if err := checkSize(len(fields), 0); err != nil {
		return nil, err
	}
	header := make([]string, len(fields))
	for i, field := range fields {
		header[i] = field.Name()
	}
	columns := selectColumns(header, req)
	if columns.err != nil {
		return nil, columns.err
	}
	used, err := parquetColumns(fields, columns)
	if err != nil {
		return nil, err
	}
	if err := checkParquetSize(file.Metadata(), used, len(req.Numbers)); err != nil {
		return nil, err
	}
	p := parquetReader{out: newBuilder(columns, opt, dialect{typed: true}), used: used, cells: make([]string, len(fields))}
	for _, group := range file.RowGroups() {
		if err := p.readGroup(group); err != nil {
			return nil, err
		}
	}
	return p.out.table(nil)
}

// A parquetColumn yields the values of one used column as text.
type parquetColumn struct {
	place, leaf int // among the top-level fields, and among the column chunks
	text        func(parquet.Value) string
	values      parquet.ColumnChunkValueReader
	buffer      [256]parquet.Value
	unread      []parquet.Value
}

func parquetColumns(fields []*parquet.Column, s selection) ([]*parquetColumn, error) {
	places := slices.Concat(s.numbers, s.texts, s.tags)
	slices.Sort(places)
	var used []*parquetColumn
	for _, place := range slices.Compact(places) {
		if place < 0 {
			continue
		}
		field := fields[place]
		if !field.Leaf() || field.Repeated() {
			return nil, fmt.Errorf("column %s holds lists or records; flatten it to one value a row", quote(field.Name()))
		}
		text := textOf(field.Type())
		if text == nil {
			return nil, fmt.Errorf("column %s has the type %s, which cannot be read; store it as double or as text", quote(field.Name()), field.Type())
		}
		used = append(used, &parquetColumn{place: place, leaf: field.Index(), text: text})
	}
	return used, nil
}

// checkParquetSize enforces the limits from the footer, before anything is unpacked.
func checkParquetSize(meta *format.FileMetaData, used []*parquetColumn, numeric int) error {
	var rows, size int64
	for _, group := range meta.RowGroups {
		if rows += min(max(group.NumRows, 0), MaxRows+1); rows > MaxRows {
			return errTooManyRows
		}
		var held int64
		for _, c := range used {
			held += min(max(group.Columns[c.leaf].MetaData.TotalUncompressedSize, 0), maxUnpacked+1)
		}
		if size += held; size > maxUnpacked {
			return errUnpacked
		}
		if held > 2*maxHeld {
			return fmt.Errorf("a row group unpacks to more than the limit of %d MiB; write the file with smaller row groups", 2*maxHeld>>20)
		}
	}
	if rows*int64(numeric) > maxNumbers {
		return errTooMany
	}
	return nil
}

type parquetReader struct {
	out   *builder
	used  []*parquetColumn
	cells []string
	size  int // of the values so far, which a dictionary can make far more than the file's
}

func (p *parquetReader) readGroup(group parquet.RowGroup) error {
	chunks := group.ColumnChunks()
	for _, c := range p.used {
		c.values, c.unread = parquet.NewColumnChunkValueReader(chunks[c.leaf]), nil
		defer func() { _ = c.values.Close() }() // only read
	}
	for range group.NumRows() {
		for _, c := range p.used {
			cell, err := c.next()
			if err != nil {
				return damaged("Parquet", err)
			}
			if err := checkSize(c.place+1, len(cell)); err != nil {
				return fmt.Errorf("row %d: %w", p.out.rows+1, err)
			}
			if p.size += len(cell); p.size > maxUnpacked {
				return errUnpacked
			}
			p.cells[c.place] = cell
		}
		if err := p.out.add(p.cells, 0); err != nil {
			return err
		}
	}
	return nil
}

func (c *parquetColumn) next() (string, error) {
	if len(c.unread) == 0 {
		n, err := c.values.ReadValues(c.buffer[:])
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		if n == 0 {
			return "", io.ErrUnexpectedEOF
		}
		c.unread = c.buffer[:n]
	}
	v := c.unread[0]
	c.unread = c.unread[1:]
	if v.IsNull() {
		return "", nil
	}
	return c.text(v), nil
}

// textOf returns the function that writes values of a type as a CSV export would, or
// nil for a type that has no such form.
func textOf(t parquet.Type) func(parquet.Value) string {
	if logical := t.LogicalType(); logical != nil {
		switch l := logical.Value.(type) {
		case *format.DecimalType:
			return func(v parquet.Value) string { return decimalText(v, l.Scale) }
		case *format.DateType:
			return func(v parquet.Value) string { return time.Unix(86400*int64(v.Int32()), 0).UTC().Format(time.DateOnly) }
		case *format.TimestampType:
			return timestampText(l.Unit.Value.Duration())
		case *format.UUIDType:
			return func(v parquet.Value) string {
				b := v.ByteArray()
				return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
			}
		case *format.IntType:
			if !l.IsSigned && l.BitWidth == 64 {
				return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }
			}
			if !l.IsSigned {
				return func(v parquet.Value) string { return strconv.FormatUint(uint64(v.Uint32()), 10) }
			}
		case *format.Float16Type:
			return nil
		}
	}
	switch t.Kind() {
	case parquet.Float: // the shortest digits give back the 45.3 that was meant
		return func(v parquet.Value) string { return strconv.FormatFloat(float64(v.Float()), 'g', -1, 32) }
	case parquet.Double:
		return func(v parquet.Value) string { return strconv.FormatFloat(v.Double(), 'g', -1, 64) }
	case parquet.Int96:
		return nil
	}
	return parquet.Value.String
}

func timestampText(unit time.Duration) func(parquet.Value) string {
	perSecond := int64(time.Second / unit)
	return func(v parquet.Value) string {
		return time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*int64(unit)).UTC().Format(time.RFC3339Nano)
	}
}

// decimalText writes an integer, or big-endian two's complement bytes, over 10^scale.
func decimalText(v parquet.Value, scale int32) string {
	n := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		n.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		n.SetInt64(v.Int64())
	default:
		b := v.ByteArray()
		if n.SetBytes(b); len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	if scale == 0 {
		return n.String()
	}
	return fmt.Sprintf("%ve%d", n, -scale)
}
