package input

import (
	"fmt"
	"testing"

	"github.com/stickbreak/stickbreak/internal/words"
)

func TestAsFlagsRewritesSettings(t *testing.T) {
	const awkward = `it's "$HOME", Options.Thin`
	for message, want := range map[string]string{
		"Control.MaxTime is -1s; use Control.Output.":        "--max-time is -1s; use -o.",
		"data (Options.Group), Options.Chain, Format.NA":     "data (--group), --chain, --na",
		`set Options.Unit = "deg" or Options.Period = 0.5.`:  "give --unit deg or --period 0.5.",
		"Set Format.NoHeader = true, which names them":       "Give --no-header, which names them",
		"set Options.Draws to 10":                            "set --draws to 10",
		`Options.Unit "feet": give deg`:                      `--unit "feet": give deg`,
		`Options.Resolution = "0" is exact`:                  "--resolution 0 is exact",
		`Format.NA = []string{"-9", "1e+20"}; or not`:        "--na=-9,1e+20; or not",
		`Format.Keep = []string{"Grand total"}`:              `--keep "Grand total"`,
		"use Options.Kind = Angles, Circular or Axial":       "use --angles, --circular or --axial",
		"Options.Columns for Parts, Options.Unit for Angles": "--parts, --unit for Angles",
		"Options.Kind = Circular and Options.Period":         "--circular and --period",
		`5" nails.csv: column "x" needs Options.Unit`:        `5" nails.csv: column "x" needs --unit`,
		fmt.Sprintf("Format.Keep = %#v", []string{awkward}):  "--keep " + words.Shell(awkward),
	} {
		if got := AsFlags(message); got != want {
			t.Errorf("%s\nbecame %s\n  want %s", message, got, want)
		}
	}
}

func TestAsFlagsLeavesUsersTextAlone(t *testing.T) {
	for _, message := range []string{
		`column "Options.Count": "a \" Format.NA" is not a number`,
		`Options.Group.csv, a/Control.Stage, Format.Sheet/b, C:\Format.NA, my-Options.Unit, Options.Seed_2, éFormat.NA`,
		"a function of Control.Mean, MyOptions.Unit and Options.Units",
		"Angles and Values are columns",
	} {
		if got := AsFlags(message); got != message {
			t.Errorf("%s\nbecame %s", message, got)
		}
	}
}
