package input

import (
	"regexp"
	"strings"

	"github.com/stickbreak/stickbreak/internal/words"
)

// AsFlags rewords a message of the library for users of the command:
//
//	Control.MaxTime                     --max-time
//	Options.Unit = "deg"                --unit deg, with the value quoted for a shell
//	Options.Period = 24                 --period 24
//	Format.NoHeader = true              --no-header
//	Format.Keep = []string{"Total"}     --keep Total
//	Format.NA = []string{"-9", "99"}    --na=-9,99
//	Options.Kind = Circular or Axial    --circular or --axial
//	Options.Columns for Parts           --parts
//	set Options.Thin = 2                give --thin 2
func AsFlags(message string) string { return Reword(message, asFlag) }

var numbers = regexp.MustCompile(`^-?\d[\d.,e+-]*$`)

func asFlag(s Setting) string {
	list := strings.Join(s.Values, ",")
	switch {
	case s.Values == nil, s.Type == Bare && list == "true":
		return s.Flag
	case s.Type == Bare:
		return s.Flag + " " + list
	case s.Type == List && numbers.MatchString(list):
		return s.Flag + "=" + list // so that a negative code does not look like a flag
	}
	return s.Flag + " " + words.Shell(list)
}
