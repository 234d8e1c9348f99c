package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/mixing"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/run"
	"github.com/stickbreak/stickbreak/internal/space"
	"github.com/stickbreak/stickbreak/internal/table"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// smallFit returns a fit of rounded angles that uses every optional column.
func smallFit(t testing.TB, draws int) *Fit {
	t.Helper()
	text := "a,g,n,id,class\n"
	for i := range 24 {
		text += fmt.Sprintf("%d,g%d,%d,r%d,c%d\n", i*37%23+i%2*68, i%3, 1+i%4, i, i%2)
	}
	spec := space.Spec{Kind: space.Angles, Columns: []string{"a"}, Group: "g", Count: "n", ID: "id", Labels: "class"}
	data, err := table.Read(strings.NewReader(text+"NA,g0,1,r,c0\n"), "angles.csv", spec.Request(), table.Options{})
	check(t, err)
	obs, err := space.Observe(data, spec)
	check(t, err)
	m, err := model.New(obs, model.Spec{Kernel: kernel.ProjectedGammaName, Mixing: mixing.HDP, Sampler: "default", Prior: "default"})
	check(t, err)
	r := run.New(run.Plan{Seed: 1, Warmup: 50, Thin: 1, Draws: draws, FirstCheck: 200}, []int{0, 1})
	check(t, run.Advance(context.Background(), m, r, run.Options{Threads: 1}))
	return &Fit{Program: "v0", Commands: [][]string{{"stickbreak", "fit", "caf\xe9.csv"}}, Model: m, Run: r}
}

func encoded(t testing.TB, fit *Fit) []byte {
	t.Helper()
	var file bytes.Buffer
	check(t, Write(&file, fit))
	return file.Bytes()
}

// sealed returns a file with a valid checksum around any items.
func sealed(t testing.TB, items []byte) []byte {
	var file bytes.Buffer
	check(t, seal(&file, func(w io.Writer) error {
		_, err := w.Write(items)
		return err
	}))
	return file.Bytes()
}

func wantRefusal(t *testing.T, file []byte, want string) {
	t.Helper()
	_, err := Read(bytes.NewReader(file), "x.sbfit")
	if _, input := errors.AsType[*input.Error](err); !input || !strings.HasPrefix(err.Error(), "x.sbfit ") || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an input error with %q", err, want)
	}
}

func TestRoundTrip(t *testing.T) {
	fit := smallFit(t, 5)
	file := encoded(t, fit)
	back, err := Read(bytes.NewReader(file), "x.sbfit")
	check(t, err)
	// Printing compares every field, and does not tell an empty slice from nil.
	for _, pair := range [][2]any{{back.Model.Obs, fit.Model.Obs}, {back.Run.Draws(), fit.Run.Draws()}, {back.Commands, fit.Commands}} {
		if got, want := fmt.Sprint(pair[0]), fmt.Sprint(pair[1]); got != want {
			t.Errorf("read %s, want %s", got, want)
		}
	}
	if !bytes.Equal(encoded(t, back), file) || !bytes.Equal(encoded(t, smallFit(t, 5)), file) {
		t.Error("the same fit gives other bytes")
	}
	check(t, back.Run.Reopen(10))
	check(t, run.Advance(t.Context(), back.Model, back.Run, run.Options{Threads: 2}))
	if !bytes.Equal(encoded(t, back), encoded(t, smallFit(t, 10))) {
		t.Error("a fit that was read and continued differs from one made at once")
	}
}

func TestAnOutlineIsSavedAndResumed(t *testing.T) {
	whole := smallFit(t, 3)
	outline, err := model.Outline(whole.Model.Obs, whole.Model.Spec)
	check(t, err)
	file := encoded(t, &Fit{Program: whole.Program, Commands: whole.Commands, Model: outline, Run: run.New(whole.Run.Plan, []int{0, 1})})
	fit, err := Read(bytes.NewReader(file), "x.sbfit")
	check(t, err)
	check(t, run.Advance(t.Context(), fit.Model, fit.Run, run.Options{Threads: 1}))
	if !bytes.Equal(encoded(t, fit), encoded(t, whole)) {
		t.Error("it differs from a fit that was never stopped")
	}
}

func TestDamageIsNamed(t *testing.T) {
	file := encoded(t, smallFit(t, 2))
	wantRefusal(t, nil, "is empty")
	wantRefusal(t, []byte("angle\n12\n"), "is not a fit file")
	for size := 1; size < len(file); size++ {
		wantRefusal(t, file[:size], "is truncated")
	}
	for i := headerSize; i < len(file)-len(endMark); i++ {
		file[i] ^= 0x10
		wantRefusal(t, file, "checksum does not match")
		file[i] ^= 0x10
	}
	binary.LittleEndian.PutUint32(file[len(magic):], Version+1)
	wantRefusal(t, file, "upgrade stickbreak")
}

func TestInconsistentContentIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Fit){
		"observations are damaged": func(f *Fit) { f.Model.Obs.Values[0][3] = math.NaN() },
		"no data":                  func(f *Fit) { f.Model.Obs = nil },
		"concentration alpha":      func(f *Fit) { f.Model.Resolved.Alpha.Rate = 0 },
		"base measure":             func(f *Fit) { f.Model.Resolved.Base.Measured.Floor = nil },
		"a probe":                  func(f *Fit) { f.Model.Resolved.Probes[0].Group = 3 },
		"wrong shape":              func(f *Fit) { f.Model.Resolved.Probes = f.Model.Resolved.Probes[1:] },
		"no kernel":                func(f *Fit) { f.Model.Spec.Kernel = "cauchy" },
		"out of range":             func(f *Fit) { f.Run.Plan.Thin = 0 },
		"outcome":                  func(f *Fit) { f.Run.Outcome = "" },
		"no chains":                func(f *Fit) { f.Run.Chains = nil },
		"wrongly numbered":         func(f *Fit) { f.Run.Chains[1].Index = 0 },
		"incomplete":               func(f *Fit) { f.Run.Chains[1].Draws = nil },
		"chain 2, draw 1":          func(f *Fit) { f.Run.Chains[1].Draws[0].Params = nil },
	} {
		fit := smallFit(t, 2)
		spoil(fit)
		wantRefusal(t, encoded(t, fit), want)
	}
}

func TestFalseLengthsCostNoMemory(t *testing.T) {
	// A head whose Commands claim two thousand million entries.
	file := sealed(t, []byte("\xa1\x68Commands\x9a\x7f\xff\xff\xf0\x80"))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	wantRefusal(t, file, "is corrupt")
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 4<<20 {
		t.Errorf("a file of %d bytes took %d", len(file), used)
	}
}

// BenchmarkRead has one large item, which a decoder can take quadratic time over.
func BenchmarkRead(b *testing.B) {
	fit := smallFit(b, 2)
	fit.Run.Chains[0].State.Labels = make([]int32, 20_000_000)
	file := encoded(b, fit)
	for b.Loop() {
		_, err := Read(bytes.NewReader(file), "x.sbfit")
		check(b, err)
	}
}

// FuzzRead mutates the items inside a valid seal, so that it gets past the checksum.
func FuzzRead(f *testing.F) {
	var items bytes.Buffer
	check(f, encode(&items, smallFit(f, 2)))
	f.Add(items.Bytes())
	f.Fuzz(func(t *testing.T, items []byte) {
		fit, err := Read(bytes.NewReader(sealed(t, items)), "x.sbfit")
		if err != nil {
			if _, input := errors.AsType[*input.Error](err); !input {
				t.Fatalf("%v is not an input error", err)
			}
			return
		}
		run.Diagnose(fit.Run, fit.Model.ProbeNames())
		_, err = Read(bytes.NewReader(encoded(t, fit)), "again.sbfit")
		check(t, err)
	})
}
