package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/stickbreak/stickbreak/internal/input"
)

// chunkValues is about how many numbers go in one chunk of the log likelihood.
const chunkValues = 1 << 20

// Pointwise is the source of a log likelihood for each draw and row.
type Pointwise struct {
	// Rows holds the data row of each value.
	Rows []int64
	// Each calls yield with the values of every draw, chain by chain.
	Each func(yield func(logLik []float64) error) error
}

// WriteZarr writes draws as a Zarr v3 store in ArviZ's layout, whole or not at all.
// pointwise may be nil. With replace set, an earlier store at path is replaced, but
// nothing else ever is.
func WriteZarr(path string, replace bool, variables []Variable, pointwise *Pointwise) error {
	path = filepath.Clean(path)
	_, err := os.Lstat(path)
	exists := !errors.Is(err, fs.ErrNotExist)
	if exists {
		if _, err := os.Stat(filepath.Join(path, "posterior", "zarr.json")); err != nil {
			return input.Errorf("%s exists and is not a Zarr store of draws: choose another name", path)
		}
		if !replace {
			return errExists(path)
		}
	}
	work := tempName(path)
	if err := os.Mkdir(work, 0o777); err != nil {
		return input.Errorf("cannot write %s: %v", path, reason(err))
	}
	defer os.RemoveAll(work)
	z := zarr{root: filepath.Join(work, "new"), chains: len(variables[0].Chains), draws: len(variables[0].Chains[0])}
	if err := z.write(variables, pointwise); err != nil {
		return writeError(path, err)
	}
	if exists {
		if err := os.Rename(path, filepath.Join(work, "old")); err != nil {
			return writeError(path, err)
		}
	}
	return writeError(path, os.Rename(z.root, path))
}

// A zarr writes a store. After its first error it does nothing.
type zarr struct {
	root          string
	chains, draws int
	nodes         map[string]object
	err           error
}

func (z *zarr) write(variables []Variable, pointwise *Pointwise) error {
	z.nodes = map[string]object{}
	z.group("posterior")
	shape := []int{z.chains, z.draws}
	for _, v := range variables {
		z.array("posterior/"+v.Name, "float64", shape, shape, "chain", "draw")
		z.chunk("posterior/"+v.Name+"/c/0/0", slices.Concat(v.Chains...))
	}
	if pointwise != nil {
		z.logLikelihood(pointwise)
	}
	// The root repeats every node's metadata, which readers look for first.
	z.metadata("", object{
		"node_type":             "group",
		"attributes":            object{"inference_library": "stickbreak"},
		"consolidated_metadata": object{"kind": "inline", "must_understand": false, "metadata": z.nodes},
	})
	return z.err
}

func (z *zarr) logLikelihood(p *Pointwise) {
	z.group("log_likelihood")
	z.coordinate("log_likelihood", "row", p.Rows)
	rows := len(p.Rows)
	step := min(max(chunkValues/rows, 1), z.draws)
	z.array("log_likelihood/y", "float64", []int{z.chains, z.draws, rows}, []int{1, step, rows}, "chain", "draw", "row")
	// A chain's last chunk is stored at full size; readers ignore the excess.
	block := make([]float64, step*rows)
	seen := 0
	err := p.Each(func(logLik []float64) error {
		chain, i := seen/z.draws, seen%z.draws
		seen++
		copy(block[i%step*rows:], logLik)
		if i%step == step-1 || i == z.draws-1 {
			z.chunk("log_likelihood/y/c/"+strconv.Itoa(chain)+"/"+strconv.Itoa(i/step)+"/0", block)
		}
		return z.err
	})
	if z.err == nil {
		z.err = err
	}
}

// group writes a group with its chain and draw coordinates.
func (z *zarr) group(name string) {
	z.metadata(name, object{"node_type": "group", "attributes": object{}})
	z.coordinate(name, "chain", countTo(z.chains))
	z.coordinate(name, "draw", countTo(z.draws))
}

func countTo(n int) []int64 {
	values := make([]int64, n)
	for i := range values {
		values[i] = int64(i)
	}
	return values
}

func (z *zarr) coordinate(group, name string, values []int64) {
	shape := []int{len(values)}
	z.array(group+"/"+name, "int64", shape, shape, name)
	z.chunk(group+"/"+name+"/c/0", values)
}

func (z *zarr) array(name, dataType string, shape, chunk []int, dimensions ...string) {
	z.metadata(name, object{
		"node_type":          "array",
		"attributes":         object{},
		"data_type":          dataType,
		"shape":              shape,
		"dimension_names":    dimensions,
		"chunk_grid":         object{"name": "regular", "configuration": object{"chunk_shape": chunk}},
		"chunk_key_encoding": object{"name": "default", "configuration": object{"separator": "/"}},
		"codecs":             []object{{"name": "bytes", "configuration": object{"endian": "little"}}},
		"fill_value":         0,
	})
}

func (z *zarr) metadata(name string, node object) {
	node["zarr_format"] = 3
	z.file(name+"/zarr.json", must(json.Marshal(node)))
	z.nodes[name] = node
}

func (z *zarr) chunk(name string, values any) {
	z.file(name, must(binary.Append(nil, binary.LittleEndian, values)))
}

func (z *zarr) file(name string, data []byte) {
	path := filepath.Join(z.root, name)
	if z.err == nil {
		z.err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if z.err == nil {
		z.err = os.WriteFile(path, data, 0o666)
	}
}
