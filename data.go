package stickbreak

import (
	"cmp"
	"context"
	"io"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
)

type (
	// An InputError is a fault in what the caller supplied. Its message says what to change.
	InputError = input.Error
	// A Format says how a table is read: its Sheet, Encoding and Decimal mark, whether it
	// has NoHeader, further NA codes, what to Keep though it looks like a code or a
	// summary, and whether a minority of CompleteRows will do. The zero value suits most.
	Format = table.Options
	// Observations are the rows of an analysis, with a record of how they were read.
	Observations = space.Observations
)

// Data is a table of named columns, which is read when it is used.
type Data struct {
	// Name is what messages and fits call the data. The default is their path.
	Name   string
	Format Format
	// source reads the table, and fails as soon as it can once ctx is done.
	source func(ctx context.Context, req table.Request, d Data) (*table.Table, error)
}

// File returns the data in a text table, an Excel workbook, a Parquet file or a folder
// of Parquet files.
func File(path string) Data {
	return Data{source: func(ctx context.Context, req table.Request, d Data) (*table.Table, error) {
		return table.ReadFile(ctx, path, d.Name, req, d.Format)
	}}
}

// Reader is like File for data that can be used once. The name is for messages.
func Reader(r io.Reader, name string) Data {
	return Data{Name: name, source: func(ctx context.Context, req table.Request, d Data) (*table.Table, error) {
		return table.Read(halt.Reader(ctx, r), d.Name, req, d.Format)
	}}
}

// Columns returns data held in memory, by column name. Groups, row names and labels
// are texts. NaN and the empty text are missing values. The slices are not modified.
// Of a Format, NA, Keep and CompleteRows apply.
func Columns(numbers map[string][]float64, texts map[string][]string) Data {
	return Data{source: func(_ context.Context, req table.Request, d Data) (*table.Table, error) {
		return table.FromColumns(numbers, texts, cmp.Or(d.Name, "data"), req, d.Format)
	}}
}

func (d Data) read(ctx context.Context, req table.Request) (*table.Table, error) {
	if d.source == nil {
		return nil, input.Errorf("there are no data: make them with File, Reader or Columns")
	}
	return d.source(ctx, req, d)
}
