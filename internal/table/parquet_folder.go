package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stickbreak/stickbreak/internal/words"
)

// readParquetFolder reads the Parquet files in and below a folder as one table, in the
// order of their names. That is how Spark, Arrow and DuckDB write a large one.
func readParquetFolder(folder string, req Request, opt Options) (*Table, error) {
	if opt.Sheet != "" {
		return nil, errNoSheets
	}
	names, err := listFolder(folder)
	if err != nil {
		return nil, err
	}
	p := parquetReader{req: req, opt: opt}
	var others []string
	for _, name := range names {
		read, err := p.readMember(folder, name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if !read {
			others = append(others, name)
		}
	}
	if p.out == nil {
		return nil, errors.New("this folder holds no Parquet files; name a data file")
	}
	var warnings remarks
	warnings.add(others != nil, "passed over %s in the folder that are not Parquet: %s", words.Count(len(others), "file"), quoteAll(others))
	return p.out.table(warnings, []string{"read " + words.Count(len(names)-len(others), "Parquet file") + " as one table"})
}

// listFolder returns the paths of the files below a folder, without the markers and
// checksums that writers leave under names that start with _ or a dot.
func listFolder(folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil || name == ".":
			return err
		case slices.Contains([]string{"_delta_log", ".hoodie"}, base) || strings.HasSuffix(base, ".metadata.json"):
			return errors.New("this is a Delta, Hudi or Iceberg table, whose files also hold rows that were deleted or replaced; export it as plain Parquet")
		case (base[0] == '_' || base[0] == '.') && !strings.Contains(base, "="):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// readMember reads one file of a folder, unless it is not Parquet.
func (p *parquetReader) readMember(folder, name string) (read bool, err error) {
	full := filepath.Join(folder, name)
	info, err := os.Stat(full)
	if err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	f, err := os.Open(full)
	if err != nil {
		return false, err
	}
	defer func() { _ = f.Close() }() // only read
	start := make([]byte, len(parquetMagic))
	if _, err := f.ReadAt(start, 0); (err != nil || string(start) != parquetMagic) && path.Ext(name) != ".parquet" {
		return false, nil
	}
	return true, p.readFile(io.NewSectionReader(f, 0, info.Size()), partitionsOf(name))
}

// partitionsOf returns the columns that a path such as site=north/part-0.parquet gives.
func partitionsOf(name string) []partition {
	const null = "__HIVE_DEFAULT_PARTITION__"
	var partitions []partition
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if column, value, ok := strings.Cut(folder, "="); ok {
			if value == null {
				value = ""
			}
			partitions = append(partitions, partition{exactName(unescape(column)), unescape(value)})
		}
	}
	return partitions
}

// unescape undoes %20 and the like. Not every writer escapes a plain %.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}
