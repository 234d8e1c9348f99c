package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// readParquet reads the requested columns of a Parquet file, and no others.
func readParquet(r *io.SectionReader, req Request, opt Options) (*Table, error) {
	p := parquetReader{req: req, opt: opt}
	if err := p.readFile(r, nil); err != nil {
		return nil, err
	}
	return p.out.table(nil, nil)
}

// A parquetReader adds the rows of one or more files to one table.
type parquetReader struct {
	req Request
	opt Options
	// out is made for the first file, whose columns the later ones must have too.
	out  *builder
	rec  record
	size int // bytes of the values so far, which dictionary encoding can make far more than the file's
}

// A partition is a column that has one value in all of a file, and is given by its path.
type partition struct{ column, value string }

func (p *parquetReader) readFile(r *io.SectionReader, partitions []partition) (err error) {
	defer recoverDamage("Parquet", &err)
	file, err := parquet.OpenFile(r, r.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damaged("Parquet", err)
	}
	used, err := p.findColumns(file, partitions)
	if err != nil {
		return err
	}
	if err := checkParquetSize(file.Metadata(), used, len(p.out.numbers)); err != nil {
		return err
	}
	for g, group := range file.RowGroups() {
		if err := p.readGroup(r, group, file.Metadata().RowGroups[g].Columns, used); err != nil {
			return err
		}
	}
	return nil
}

// A parquetColumn yields the values of one used column as text.
type parquetColumn struct {
	place, leaf int // in the table's header, and among the column chunks
	text        func(parquet.Value) string
	values      parquet.ColumnChunkValueReader
	buffer      [256]parquet.Value
	unread      []parquet.Value
}

// findColumns returns the used columns that a file stores, and sets the cells of the others.
func (p *parquetReader) findColumns(file *parquet.File, partitions []partition) ([]*parquetColumn, error) {
	fields := file.Root().Columns()
	if err := checkSize(len(fields), 0); err != nil {
		return nil, err
	}
	var header []string
	for _, field := range fields {
		header = append(header, exactName(field.Name()))
	}
	if p.opt.NoHeader {
		header = numberedColumns(len(fields))
	}
	partitions = slices.DeleteFunc(partitions, func(q partition) bool { return slices.Contains(header, q.column) })
	for _, q := range partitions {
		header = append(header, q.column)
	}
	if p.out == nil {
		columns := selectColumns(header, p.req)
		if columns.err != nil {
			return nil, columns.err
		}
		p.out = newBuilder(columns, p.opt, dialect{})
		p.rec = record{cells: make([]string, len(header)), kinds: make([]cellKind, len(header))}
	}
	var used []*parquetColumn
	for _, place := range p.out.columns.used() {
		name := p.out.columns.names[place]
		i := slices.Index(header, name)
		switch {
		case i < 0:
			return nil, fmt.Errorf("there is no column %s, which the files before it have; keep only the files of one table in the folder", quote(name))
		case i >= len(fields):
			p.rec.cells[place], p.rec.kinds[place] = partitions[i-len(fields)].value, quoted
			continue
		case !fields[i].Leaf() || fields[i].Repeated():
			return nil, fmt.Errorf("column %s holds lists or records; flatten it to one value a row", quote(name))
		}
		half := isHalf(file.Metadata(), fields[i].Index())
		text := textOf(fields[i].Type(), half)
		if text == nil {
			return nil, fmt.Errorf("column %s has the type %s, which is unsupported; store it as double or as text", quote(name), fields[i].Type())
		}
		p.rec.kinds[place] = kindOf(fields[i].Type(), half)
		used = append(used, &parquetColumn{place: place, leaf: fields[i].Index(), text: text})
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

func (p *parquetReader) readGroup(r io.ReaderAt, group parquet.RowGroup, meta []format.ColumnChunk, used []*parquetColumn) error {
	chunks := group.ColumnChunks()
	for _, c := range used {
		c.values, c.unread = parquet.NewColumnChunkValueReader(chunks[c.leaf]), nil
		defer func() { _ = c.values.Close() }() // only read
	}
	for range group.NumRows() {
		for _, c := range used {
			cell, err := c.next()
			if err != nil {
				return undecodable(r, &meta[c.leaf].MetaData, err)
			}
			if err := checkSize(c.place+1, len(cell)); err != nil {
				return fmt.Errorf("row %d: %w", p.out.rows+1, err)
			}
			if p.size += len(cell); p.size > maxUnpacked {
				return errUnpacked
			}
			p.rec.cells[c.place] = cell
		}
		if err := p.out.add(p.rec); err != nil {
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

// undecodable says why a column chunk could not be read: the file may be sound, and use
// something that parquet-go lacks.
func undecodable(r io.ReaderAt, chunk *format.ColumnMetaData, cause error) error {
	var feature string
	switch {
	case chunk.Codec == format.Lz4:
		feature = "the legacy LZ4 compression"
	case chunk.Codec == format.LZO:
		feature = "LZO compression"
	case hasEmptyPage(r, chunk):
		feature = "an empty data page"
	default:
		return damaged("Parquet", cause)
	}
	return fmt.Errorf("column %s has %s, which is valid Parquet but unsupported here; write the table again with pyarrow, R's arrow or DuckDB at their defaults, or export it as CSV",
		quote(chunk.PathInSchema[0]), feature)
}

// hasEmptyPage reports whether some data page of a chunk stores no values.
func hasEmptyPage(r io.ReaderAt, chunk *format.ColumnMetaData) bool {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 {
		start = min(start, chunk.DictionaryPageOffset)
	}
	pages := bufio.NewReader(io.NewSectionReader(r, start, chunk.TotalCompressedSize))
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	for {
		var page format.PageHeader
		if decoder.Decode(&page) != nil {
			return false
		}
		v1, v2 := page.DataPageHeader, page.DataPageHeaderV2
		if v1.Valid && v1.V.NumValues == 0 || v2.Valid && v2.V.NumValues == v2.V.NumNulls {
			return true
		}
		if _, err := pages.Discard(int(page.CompressedPageSize)); err != nil {
			return false
		}
	}
}
