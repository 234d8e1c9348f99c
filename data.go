package stickbreak

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
	"github.com/stickbreak/stickbreak/posterior"
)

// An InputError is a fault in what the caller supplied, as opposed to a failure of the
// program. It has no fields. Its method Error says what to change, and names a setting by
// its field, such as Options.Group. Unwrap returns the cause, if there is one.
type InputError = input.Error

// Observations are a read-only view of rows that a fit has read.
type Observations = posterior.Observations

func viewOf(rows *space.Observations) *Observations {
	view := &Observations{Source: rows.Source, Columns: slices.Clone(rows.Columns), Given: slices.Clone(rows.Covariates()), Groups: slices.Clone(rows.Groups), Skipped: rows.Skipped}
	opaque.Set(view, rows)
	return view
}

// A Format says how a table is read. The zero value suits most.
type Format struct {
	// Sheet is the worksheet of a workbook. The default is the first that has the columns.
	Sheet string
	// Encoding is that of text without a byte-order mark. The default is UTF-8.
	Encoding string
	// Decimal is the decimal mark, "." or ",". By default each column must show its own.
	Decimal string
	// NoHeader says that the first row is data. The columns are then named 1, 2 and so on.
	NoHeader bool
	// NA lists codes for a missing value, beyond the empty cell, NA, NaN and n/a.
	NA []string
	// Keep lists what is real though it looks like a code or a summary, such as -999 or Total.
	Keep []string
	// CompleteRows skips every row that has a missing value, even if that is most of them.
	CompleteRows bool
}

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
		return table.ReadFile(ctx, path, d.Name, req, table.Options(d.Format))
	}}
}

// Reader is like File for data that can be used once. The name is for messages.
func Reader(r io.Reader, name string) Data {
	return Data{Name: name, source: func(ctx context.Context, req table.Request, d Data) (*table.Table, error) {
		return table.Read(halt.Reader(ctx, r), d.Name, req, table.Options(d.Format))
	}}
}

// Columns returns data held in memory, by column name. Groups, row names and labels
// are texts. NaN and the empty text are missing values. The slices are not modified.
// Of a Format, NA, Keep and CompleteRows apply.
func Columns(numbers map[string][]float64, texts map[string][]string) Data {
	return Data{source: func(_ context.Context, req table.Request, d Data) (*table.Table, error) {
		return table.FromColumns(numbers, texts, cmp.Or(d.Name, "data"), req, table.Options(d.Format))
	}}
}

func (d Data) read(ctx context.Context, req table.Request) (*table.Table, error) {
	if d.source == nil {
		return nil, input.Errorf("there are no data: make them with File, Reader or Columns")
	}
	return d.source(ctx, req, d)
}
