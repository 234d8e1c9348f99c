package store

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/draw"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

// populate gives every number and text below v a value of its own.
func populate(v reflect.Value, next *int) {
	*next++
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		populate(v.Elem(), next)
	case reflect.Struct:
		for i := range v.NumField() {
			populate(v.Field(i), next)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			populate(v.Index(i), next)
		}
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString(fmt.Sprint(*next))
	case reflect.Map: // only Observations.Unseen, which a fit's own rows never have
	default:
		v.Set(reflect.ValueOf(*next).Convert(v.Type()))
	}
}

// wantStored checks that a value survives the keys, but for the fields that forget clears.
func wantStored[T any](t *testing.T, keys func(*T) object, forget func(*T)) {
	t.Helper()
	var want, got T
	populate(reflect.ValueOf(&want).Elem(), new(0))
	item, err := encoder.Marshal(plain(keys(&want)))
	check(t, err)
	check(t, decodeInto(keys(&got), item))
	if forget != nil {
		forget(&want)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("a field has no key: read\n%+v\nwant\n%+v", got, want)
	}
}

func TestEveryFieldHasAKey(t *testing.T) {
	wantStored(t, dataKeys, nil)
	wantStored(t, resolvedKeys, nil)
	wantStored(t, specKeys, func(s *model.Spec) { s.PriorPath = "" })
	wantStored(t, func(c *run.Record) object { return chainKeys(c, new(0)) }, func(c *run.Record) { c.Draws = nil })
	wantStored(t, func(r *run.Run) object { return headKeys(&Fit{Model: new(model.Model), Run: r}, new(0)) }, func(r *run.Run) { r.Chains = nil })
	var d draw.Draw
	populate(reflect.ValueOf(&d).Elem(), new(0))
	if item := packDraw(&d); !reflect.DeepEqual(item.unpack(), d) {
		t.Errorf("a field of a draw is not saved: %+v", item)
	}
}

func TestVarintsRoundTrip(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.Int64(), 1, 20).Draw(t, "numbers")
		data, _ := integers(&want).MarshalBinary()
		var got []int64
		if err := integers(&got).UnmarshalBinary(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("read %v, %v", got, err)
		}
	})
	for _, data := range []string{"\x80", "\x80\x80\x80\x80\x10"} {
		if new(varints[int32]).UnmarshalBinary([]byte(data)) == nil {
			t.Errorf("%q passes as a 32-bit number", data)
		}
	}
}

// Each value of the resolved model is damaged in turn. What is not refused must be usable.
func TestDamagedModelsAreRefusedOrHarmless(t *testing.T) {
	damages := []any{nil, 0, -1, 7, math.NaN(), math.Inf(1), 1e-99, 1e99, 1e300, math.MaxInt64, "text", []any{}, []any{1}}
	for _, name := range []string{"angles", "angle-paper", "axial", "values", "values-file", "unstarted"} {
		file, err := os.ReadFile(filepath.Join("testdata", "format2", name+".sbfit"))
		check(t, err)
		items := itemsOf(t, file)
		eachValue("", items[0].(map[any]any)["Resolved"], func(key string, value any, set func(any)) {
			defer set(value)
			if strings.HasPrefix(key, "/Probes/") && !strings.HasPrefix(key, "/Probes/0") {
				return
			}
			for _, damage := range damages {
				set(damage)
				t.Run(fmt.Sprint(name, key, "=", damage), func(t *testing.T) { useOrRefuse(t, items) })
			}
		})
	}
}

func useOrRefuse(t *testing.T, items []any) {
	var body bytes.Buffer
	for _, item := range items {
		check(t, encoder.NewEncoder(&body).Encode(item))
	}
	fit, err := Read(bytes.NewReader(sealed(t, body.Bytes())), "x.sbfit")
	if err == nil {
		check(t, fit.Run.Reopen(4))
		err = run.Advance(t.Context(), fit.Model, fit.Run, run.Options{Threads: 1})
	}
	if err != nil {
		if _, input := errors.AsType[*input.Error](err); !input {
			t.Fatalf("%v is not an input error", err)
		}
		return
	}
	run.Diagnose(fit.Run, fit.Model.ProbeNames())
}
