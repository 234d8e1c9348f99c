package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/space"
)

func fixtures(t *testing.T, set string) []string {
	paths, _ := filepath.Glob(filepath.Join("testdata", set, "*.sbfit"))
	if len(paths) == 0 {
		t.Fatalf("there are no fixtures in %s", set)
	}
	return paths
}

// describe prints what must survive of a fit.
func describe(fit *Fit) []byte {
	var text bytes.Buffer
	o := fit.Model.Obs
	fmt.Fprintln(&text, o.Kind, o.Columns, o.Unit, o.Values, o.Steps, o.Row, o.Count, o.Group, o.Groups, o.IDs, o.Labels, o.Skipped)
	fmt.Fprintln(&text, fit.Model.Spec.Kernel, fit.Model.Spec.Mixing, fit.Run.Plan.Seed, fit.Run.Plan.Warmup, fit.Run.Outcome)
	atom := make(kernel.Atom, fit.Model.Kernel.Size())
	fit.Model.Prior.Clone().Draw(atom, rng.New(1))
	c := fit.Model.Mixing.Parameters()
	fmt.Fprintf(&text, "{%v %v %v} %.6g\n", fit.Model.Mixing.Kind(), c[1].Concentration, c[0].Concentration, atom[:fit.Model.Kernel.Params()])
	for _, d := range slices.Concat(fit.Run.Draws()...) {
		fmt.Fprintln(&text, d.Sweep, d.LogLik, d.Gamma, d.Alpha, d.Hyper, d.Params, d.Sizes, d.Weights, d.GroupWeights, d.Present, d.Probes)
	}
	return text.Bytes()
}

func TestFixturesKeepEveryNumberOfTheirDraws(t *testing.T) {
	fit, err := Open(filepath.Join("testdata", "version1.sbfit"))
	check(t, err)
	want, err := os.ReadFile(filepath.Join("testdata", "version1.txt"))
	check(t, err)
	if got := describe(fit); !bytes.Equal(got, want) {
		t.Errorf("it reads as\n%s\nwant\n%s", got, want)
	}
	check(t, fit.Run.Reopen(8))
	check(t, run.Advance(t.Context(), fit.Model, fit.Run, run.Options{Threads: 1}))
}

// Hyperpriors and floors show in no answer until a fit is resumed, so they are pinned here.
func TestFixturesOfFormat1MigrateToTheirTwins(t *testing.T) {
	for _, path := range fixtures(t, "format1*") {
		name := filepath.Base(path)
		twinPath := filepath.Join("testdata", "format2", name)
		if _, err := os.Stat(twinPath); errors.Is(err, fs.ErrNotExist) && (name == "warm-up.sbfit" || name == "automatic.sbfit") {
			continue
		}
		fit, err := Open(path)
		check(t, err)
		twin, err := Open(twinPath)
		check(t, err)
		if got, want := fit.Model.Resolved, twin.Model.Resolved; !model.Alike(got, want) {
			t.Errorf("%s migrates to\n%+v\nwant\n%+v", path, got, want)
		}
		if fit.Model.Spec.FromPaper() != twin.Model.Spec.FromPaper() {
			t.Errorf("%s no longer says where its priors came from", path)
		}
	}
}

// itemsOf decodes a file without the schema.
func itemsOf(t testing.TB, file []byte) (items []any) {
	body, _, err := unseal(bytes.NewReader(file))
	check(t, err)
	for stream := decoder.NewDecoder(snappy.NewReader(bytes.NewReader(body))); ; {
		var item any
		err := stream.Decode(&item)
		if errors.Is(err, io.EOF) {
			return items
		}
		check(t, err)
		items = append(items, item)
	}
}

// eachValue visits every value below a decoded item, outermost first, with a way to replace it.
func eachValue(path string, item any, visit func(path string, value any, set func(any))) {
	switch item := item.(type) {
	case map[any]any:
		for key, value := range item {
			visit(fmt.Sprint(path, "/", key), value, func(v any) { item[key] = v })
			eachValue(fmt.Sprint(path, "/", key), value, visit)
		}
	case []any:
		for i, value := range item {
			visit(fmt.Sprint(path, "/", i), value, func(v any) { item[i] = v })
			eachValue(fmt.Sprint(path, "/", i), value, visit)
		}
	}
}

// A key that is renamed, retyped or dropped would be missing or changed once a fit is saved again.
func TestFixturesLoseNothingWhenSavedAgain(t *testing.T) {
	for _, path := range fixtures(t, "format*") {
		file, err := os.ReadFile(path)
		check(t, err)
		fit, err := Read(bytes.NewReader(file), path)
		check(t, err)
		saved, migrated := map[string]any{}, strings.Contains(path, "format1")
		eachValue("", itemsOf(t, encoded(t, fit)), func(key string, value any, _ func(any)) { saved[key] = value })
		var repacked []string
		eachValue("", itemsOf(t, file), func(key string, value any, _ func(any)) {
			_, isBytes := saved[key].([]byte)
			switch value.(type) {
			case nil, map[any]any:
			case []any:
				if migrated && isBytes {
					repacked = append(repacked, key+"/")
				}
			default:
				changed := slices.ContainsFunc(repacked, func(array string) bool { return strings.HasPrefix(key, array) }) ||
					migrated && key == "/0/Model/PriorJSON"
				if !changed && !reflect.DeepEqual(saved[key], value) {
					t.Errorf("%s: %s was %v, and is saved as %v", path, key, value, saved[key])
				}
			}
		})
		again, err := Read(bytes.NewReader(encoded(t, fit)), path)
		check(t, err)
		if printed(*again.Model.Obs) != printed(*fit.Model.Obs) || !bytes.Equal(encoded(t, again), encoded(t, fit)) {
			t.Errorf("%s reads differently once it is saved again", path)
		}
	}
}

// printed shows the covariates, and not their address.
func printed(obs space.Observations) string {
	given := obs.Given
	obs.Given = nil
	return fmt.Sprint(obs, given)
}
