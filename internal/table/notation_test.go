package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

var justX = Request{Numbers: []string{"x"}}

func TestNotations(t *testing.T) {
	for cell, want := range map[string]struct {
		value float64
		unit  string
	}{
		"14:30": {14.5, Hours}, "6:30:36": {6.51, Hours}, "14h30": {14.5, Hours}, "2:30 pm": {14.5, Hours}, "12:15 AM": {0.25, Hours}, "12 p.m.": {12, Hours},
		"N": {0, Degrees}, "nne": {22.5, Degrees}, "South-West": {225, Degrees},
		"N33E": {33, Degrees}, "S 40 E": {140, Degrees}, "S40°W": {220, Degrees}, "N10°30'W": {349.5, Degrees}, "N120E": {120, Degrees},
		`53°19'48"`: {53.33, Degrees}, "53° 19′ 48″": {53.33, Degrees}, "53d30m": {53.5, Degrees}, "-0°30'": {-0.5, Degrees}, "10°30'S": {-10.5, Degrees},
		"12.5 deg": {12.5, Degrees}, "1.2rad": {1.2, Radians}, "100 gon": {100, Gradians},
		"24.06 °C": {24.06, "°C"}, "3,5 m/s": {3.5, "m/s"}, "−7 m2": {-7, "m2"},
	} {
		if got, ok := parseNumber(cell); !ok || math.Abs(got.value-want.value) > 1e-12 || got.unit != want.unit {
			t.Errorf("%s: got %+v, %v; want %v", cell, got, ok, want)
		}
	}
	for _, cell := range []string{"14:75", "13:00 pm", "S100W", "10°75'", "61S", "61°NE", "NS", "12-15", "3 to 4", "1 m 80", "<0.5", "2026-05-12"} {
		if got, ok := parseNumber(cell); ok {
			t.Errorf("%s was read as %+v", cell, got)
		}
	}
}

func TestAnglesReadBackFromEveryNotation(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		seconds := rapid.IntRange(0, 24*3600-1).Draw(t, "seconds")
		whole, value := seconds/3600, float64(seconds)/3600
		rest := fmt.Sprintf(`%02d'%02d"`, seconds/60%60, seconds%60)
		for cell, want := range map[string]float64{
			clockText(time.Duration(seconds) * time.Second):                            value,
			time.Time{}.Add(time.Duration(seconds) * time.Second).Format("3:04:05 PM"): value,
			fmt.Sprintf("%d°%s", whole, rest):                                          value,
			fmt.Sprintf("S%d°%sE", whole, rest):                                        180 - value,
		} {
			if got, ok := parseNumber(cell); !ok || math.Abs(got.value-want) > 1e-12 {
				t.Fatalf("%s: got %+v, %v; want %v", cell, got, ok, want)
			}
		}
	})
}

func TestAColumnKeepsToOneUnit(t *testing.T) {
	for text, want := range map[string]Notation{
		"x\n1 cm\n0\n2.5cm\n":     {Unit: "cm"},
		"x\n1 day\n3 days\n":      {Unit: "day"},
		"x\n10°\n20\nN30E\n":      {Unit: Degrees},
		"x\nN\nSW\nE\n":           {Unit: Degrees, Step: 45},
		"x\n23:30\n0:15\n6:00 am": {Unit: Hours, Clock: true},
	} {
		if got := must(readString(text, justX, Options{})); got.Notations["x"] != want {
			t.Errorf("%q: got %+v, want %+v", text, got.Notations, want)
		}
	}
	for _, text := range []string{"x\n1 cm\n2 mm\n", "x\n1 mS\n2 ms\n", "x\n24 °C\n75 °F\n", "x\n1 m\n200\n", "x\nNE\n999\n", "x\n14:30\n1430\n"} {
		_, err := readString(text, justX, Options{})
		checkError(t, err, "row 2", `"x"`, "one unit")
	}
}

func TestAdviceNeverDropsRowsForTheirSize(t *testing.T) {
	for cell, mayDrop := range map[string]bool{"<0.5": false, ">100": false, "bdl": false, "Inf": false, "12-15": false, "#DIV/0!": false, "broken": true} {
		_, err := readString("n,x\n1,2\n2,"+cell+"\n3,4\n", justX, Options{})
		if checkError(t, err, "row 2", cell); slices.Contains(strings.Fields(err.Error()), "Format.NA") != mayDrop {
			t.Errorf("%s: %v", cell, err)
		}
	}
}
