package store

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/rng"
	"github.com/stickbreak/stickbreak/internal/run"
)

// Users' files must open in every later release, so once a version is released its
// fixtures are never made again.
var update = flag.Bool("update", false, "write the fixtures of the present format version")

func fixture(version int, extension string) string {
	return filepath.Join("testdata", fmt.Sprintf("version%d.%s", version, extension))
}

// describe prints what must survive of a fit.
func describe(fit *Fit) []byte {
	var text bytes.Buffer
	o := fit.Model.Obs
	fmt.Fprintln(&text, o.Kind, o.Columns, o.Unit, o.Values, o.Steps, o.Row, o.Count, o.Group, o.Groups, o.IDs, o.Labels, o.Skipped)
	fmt.Fprintln(&text, fit.Model.Spec.Kernel, fit.Model.Spec.Mixing, fit.Run.Plan.Seed, fit.Run.Plan.Warmup, fit.Run.Outcome)
	// The priors are rebuilt on reading, and must still be those that the draws came from.
	atom := make(kernel.Atom, fit.Model.Kernel.Size())
	fit.Model.Prior.Clone().Draw(atom, rng.New(1))
	c := fit.Model.Mixing.Parameters()
	fmt.Fprintf(&text, "{%v %v %v} %.6g\n", fit.Model.Mixing.Kind(), c[1].Concentration, c[0].Concentration, atom[:fit.Model.Kernel.Params()])
	for _, d := range slices.Concat(fit.Run.Draws()...) {
		fmt.Fprintln(&text, d.Sweep, d.LogLik, d.Gamma, d.Alpha, d.Hyper, d.Params, d.Sizes, d.Weights, d.GroupWeights, d.Present, d.Probes)
	}
	return text.Bytes()
}

// keys lists each stored field below a type, with the kind of its value.
func keys(prefix string, t reflect.Type) []string {
	switch t.Kind() {
	case reflect.Pointer:
		return keys(prefix, t.Elem())
	case reflect.Slice, reflect.Array, reflect.Map:
		return keys(prefix+"[]", t.Elem())
	case reflect.Struct:
		var all []string
		for field := range t.Fields() {
			all = append(all, keys(prefix+"."+cmp.Or(field.Tag.Get("cbor"), field.Name), field.Type)...)
		}
		return all
	}
	return []string{prefix + " " + t.Kind().String()}
}

func schema() []string {
	return slices.Concat(
		keys("head", reflect.TypeFor[head]()), keys("chain", reflect.TypeFor[chainHead]()), keys("draw", reflect.TypeFor[drawItem]()))
}

func TestFixtures(t *testing.T) {
	if *update {
		fit := smallFit(t, 4)
		check(t, os.MkdirAll("testdata", 0o777))
		check(t, Save(fixture(Version, "sbfit"), true, fit))
		check(t, os.WriteFile(fixture(Version, "txt"), describe(fit), 0o666))
		check(t, os.WriteFile(fixture(Version, "keys"), []byte(strings.Join(schema(), "\n")+"\n"), 0o666))
	}
	for version := 1; version <= Version; version++ {
		fit, err := Open(fixture(version, "sbfit"))
		check(t, err)
		want, err := os.ReadFile(fixture(version, "txt"))
		check(t, err)
		if got := describe(fit); !bytes.Equal(got, want) {
			t.Errorf("version %d reads as\n%s\nwant\n%s", version, got, want)
		}
		check(t, fit.Run.Reopen(8))
		check(t, run.Advance(t.Context(), fit.Model, fit.Run, run.Options{Threads: 1}))
	}
	released, err := os.ReadFile(fixture(Version, "keys"))
	check(t, err)
	for key := range strings.Lines(string(released)) {
		if key = strings.TrimSpace(key); !slices.Contains(schema(), key) {
			t.Errorf("the stored field %q was renamed, retyped or removed, which takes a new format version", key)
		}
	}
}
