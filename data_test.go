package stickbreak

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestColumnsEqualTheSameFile(t *testing.T) {
	opt := Options{Kind: Values, Columns: []string{"x"}, Group: "g", ID: "id", Labels: "class", Draws: 5, Warmup: new(5)}
	fromFile, err := Fit(t.Context(), Reader(strings.NewReader(
		"x,g,id,class\n1.5,é,a,u\nNA,b,b,u\n2.5, é,c,\n7,,d,v\n8.25,b,e,v\n9,b,f,v\n"), "data"), opt)
	check(t, err)
	inMemory, err := Fit(t.Context(), Columns(
		map[string][]float64{"x": {1.5, math.NaN(), 2.5, 7, 8.25, 9}},
		map[string][]string{"g": {"é", "b", " e\u0301", "", "b", "b"}, "id": {"a", "b", "c", "d", "e", "f"}, "class": {"u", "u", "", "v", "v", "v"}},
	), opt)
	check(t, err)
	if got, want := fmt.Sprint(inMemory.fit.Model.Obs, inMemory.fit.Run.Draws()), fmt.Sprint(fromFile.fit.Model.Obs, fromFile.fit.Run.Draws()); got != want {
		t.Errorf("from memory\n%s\nfrom a file\n%s", got, want)
	}
	rows, err := inMemory.ReadRows(Columns(map[string][]float64{"x": {3}}, nil))
	if err != nil || rows.Len() != 1 || rows.Row(0).Group != "" {
		t.Errorf("a new row without its group gave %+v, %v", rows, err)
	}
}

func TestFaultsOfTheCallerAreInputErrors(t *testing.T) {
	x := map[string][]float64{"x": {1, 2, 4}, "short": {1}, "far": {1, math.Inf(1), 2}}
	for want, c := range map[string]struct {
		data Data
		opt  Options
	}{
		"there are no data":      {Data{}, Options{Columns: []string{"x"}}},
		`no numeric column "y"`:  {Columns(x, nil), Options{Columns: []string{"y"}}},
		`no text column "g"`:     {Columns(x, nil), Options{Columns: []string{"x"}, Group: "g"}},
		`"short" has 1 rows`:     {Columns(x, nil), Options{Columns: []string{"x", "short"}}},
		`row 2, column "far"`:    {Columns(x, nil), Options{Columns: []string{"far"}}},
		"Options.Chains is -1":   {Columns(x, nil), Options{Columns: []string{"x"}, Chains: -1}},
		"Prior or PriorJSON, no": {Columns(x, nil), Options{Columns: []string{"x"}, Prior: "paper", PriorJSON: []byte("{}")}},
	} {
		c.opt.Kind = Values
		_, err := Fit(t.Context(), c.data, c.opt)
		if _, input := errors.AsType[*InputError](err); !input || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an input error with %q", err, want)
		}
	}
}

func TestCancellingBeforeSamplingIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Fit(ctx, Columns(map[string][]float64{"x": {1, 2, 4}}, nil), Options{Kind: Values, Columns: []string{"x"}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
