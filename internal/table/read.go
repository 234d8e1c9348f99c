package table

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/input"
)

// The first bytes of the binary formats.
const (
	gzipMagic    = "\x1f\x8b"
	zipMagic     = "PK\x03\x04"
	parquetMagic = "PAR1\x15"
	oleMagic     = "\xd0\xcf\x11\xe0"
)

// ReadFile reads the requested columns of a file, of a folder of Parquet files, or of
// standard input if path is "-". The format follows from the content, not the name.
// Messages call the table name, or path if that is empty. The reading of a file fails
// once ctx is done. Every error is an *input.Error.
func ReadFile(ctx context.Context, path, name string, req Request, opt Options) (*Table, error) {
	if path == "-" && name == "" {
		return Read(os.Stdin, "standard input", req, opt)
	}
	name = cmp.Or(name, path)
	if err := opt.check(); err != nil {
		return nil, err
	}
	f, err := os.Open(path)
	if err != nil {
		return named(nil, name, err)
	}
	defer func() { _ = f.Close() }() // only read
	if info, err := f.Stat(); err == nil && info.IsDir() {
		t, err := readParquetFolder(path, req, opt)
		return named(t, name, err)
	}
	defer context.AfterFunc(ctx, func() { _ = f.Close() })() // so that its next Read fails
	return Read(halt.Reader(ctx, f), name, req, opt)
}

// Read is ReadFile for a stream, which messages call name.
func Read(r io.Reader, name string, req Request, opt Options) (*Table, error) {
	if err := opt.check(); err != nil {
		return nil, err
	}
	t, err := readFormat(r, req, opt)
	return named(t, name, err)
}

func (o Options) check() error {
	if o.Decimal != "" && o.Decimal != "." && o.Decimal != "," {
		return input.Errorf(`Format.Decimal %q: give "." or ","`, o.Decimal)
	}
	for _, text := range o.Keep {
		if slices.Contains(o.NA, text) {
			return input.Errorf("%s is given to both Format.NA and Format.Keep; it is either missing or real", quote(text))
		}
	}
	return nil
}

// named gives a table its name. If the reading failed, it puts the name before the error instead,
// and drops a file error's own copy of it.
func named(t *Table, name string, err error) (*Table, error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == name {
		err = pathErr.Err
	}
	if err != nil {
		return nil, input.Errorf("%s: %w", name, err)
	}
	t.Name = name
	return t, nil
}

var errNoSheets = errors.New("Format.Sheet applies to xlsx workbooks, and this is not one; leave it out")

// columnar holds the readers of the formats that store each column apart.
var columnar = map[string]func(*io.SectionReader, Request, Options) (*Table, error){parquetMagic: readParquet, frameMagic: readFrame}

func readFormat(r io.Reader, req Request, opt Options) (*Table, error) {
	in := bufio.NewReaderSize(r, 1<<16)
	start, err := peek(in)
	if err == nil && strings.HasPrefix(start, gzipMagic) {
		if r, err = gzip.NewReader(in); err != nil {
			return nil, damaged("gzip", err)
		}
		in = bufio.NewReader(&unpacker{r: r})
		start, err = peek(in)
	}
	switch {
	case err != nil:
		return nil, err
	case strings.HasPrefix(start, oleMagic):
		return nil, errors.New("this is an old .xls workbook, or one with a password; save it as .xlsx or CSV, without a password")
	case strings.HasPrefix(start, zipMagic):
		data, err := hold(in)
		if err != nil {
			return nil, err
		}
		return readWorkbook(data, req, opt)
	case opt.Sheet != "":
		return nil, errNoSheets
	}
	for magic, read := range columnar {
		if strings.HasPrefix(start, magic) {
			section, err := randomAccess(r, in)
			if err != nil {
				return nil, err
			}
			return read(section, req, opt)
		}
	}
	return readText(in, req, opt)
}

func peek(in *bufio.Reader) (string, error) {
	start, err := in.Peek(len(frameMagic))
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(start), err
}

// randomAccess returns the content of r, of which in has buffered the start. Only a
// regular file can stay on disk.
func randomAccess(r io.Reader, in *bufio.Reader) (*io.SectionReader, error) {
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(f, 0, info.Size()), nil
		}
	}
	data, err := hold(in)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// hold reads all of a format that cannot be read in one pass.
func hold(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxHeld+1))
	if len(data) > maxHeld {
		return nil, fmt.Errorf("the file is over the limit of %d MiB for a workbook, or for Parquet from a pipe or gzip; give it as CSV or as a plain Parquet file", maxHeld>>20)
	}
	return data, err
}

var errUnpacked = fmt.Errorf("the data unpack to more than the limit of %d MiB; keep only the columns that you need, or give them as plain CSV", maxUnpacked>>20)

// An unpacker reads gzip data up to the limit on their size.
type unpacker struct {
	r    io.Reader
	size int64
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.r.Read(p)
	if u.size += int64(n); u.size > maxUnpacked {
		return 0, errUnpacked
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged("gzip", err)
	}
	return n, err
}

func damaged(format string, cause any) error {
	return fmt.Errorf("the %s file is damaged or cut short (%v); copy or export it again", format, cause)
}

// recoverDamage turns a panic in a format's library, which damaged files can cause, into an error.
func recoverDamage(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(format, cause)
	}
}
