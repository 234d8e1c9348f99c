package bridge

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/words"
)

// A Language is that of the caller.
type Language string

// The languages.
const (
	Python Language = "python"
	R      Language = "r"
)

// advice matches, in a message for users of the command, a command in backquotes or a flag
// with its value. It also matches the user's own text in quotes, so as to pass over it.
var advice = regexp.MustCompile(`\B"(?:[^"\\]|\\.)*"|“[^”]*”` +
	"|`stickbreak ([a-z]+)([^`]*)`" +
	"|`?" + `(?:\B--([a-z][a-z-]*[a-z])|\B-(o))\b(?: (` + value + `))?` + "`?")

// value matches what can only be a flag's value, and not the next word of a sentence.
const value = `-?\d+(?:\.\d+)?\b|"[^"]*"|(?:cluster|component|vi|binder|single|dp|hdp|NA|[a-z-]+-(?:gamma|normal|mises))\b`

// Reword rewrites a message so that it names arguments and functions of the caller's language
// in place of Go's fields, flags and commands, and no file of the call.
func (r *Request) Reword(message string) string {
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(r.Names))) {
		for _, written := range []string{words.ShellPath(path), path} {
			message = strings.ReplaceAll(message, written, r.Names[path])
		}
	}
	message = advice.ReplaceAllStringFunc(message, func(text string) string {
		parts := advice.FindStringSubmatch(text)
		command, flag, value := parts[1], cmp.Or(parts[3], parts[4]), parts[5]
		switch {
		case command != "":
			return "`" + r.Language.call(command, parts[2]) + "`"
		case flag == "":
			return text
		case value == "":
			return r.Language.spell(input.Setting{Flag: flag})
		}
		return r.Language.spell(input.Setting{Flag: flag, Values: []string{strings.Trim(value, `"`)}, Type: input.Text})
	})
	return input.Reword(message, r.Language.spell)
}

// irregular holds the calls that are not simply the command's name applied to a fit.
var irregular = map[Language]map[string]string{
	Python: {"fit": "stickbreak.fit()", "compare": "stickbreak.compare()", "estimate --at": "fit.estimate(at=...)"},
	R:      {"fit": "stickbreak()", "compare": "compare_fits()", "estimate --at": "estimate(fit, at = ...)", "resume": "fit <- resume(fit)"},
}

// call writes the use of a command, whose arguments are in rest.
func (l Language) call(command, rest string) string {
	regular := "fit." + command + "()"
	if l == R {
		regular = command + "(fit)"
	}
	return cmp.Or(irregular[l][command+rest], irregular[l][command], regular)
}

// spell writes a setting as an argument, in backquotes.
func (l Language) spell(s input.Setting) string {
	name := strings.ReplaceAll(strings.TrimLeft(s.Flag, "-"), "-", "_")
	if name == "o" {
		name = "output"
	}
	if s.Values == nil {
		return "`" + name + "`"
	}
	equals, yes, open, end := "=", "True", "[", "]"
	if l == R {
		equals, yes, open, end = " = ", "TRUE", "c(", ")"
	}
	items := make([]string, len(s.Values))
	for i, item := range s.Values {
		switch {
		case item == "true" && s.Type == input.Bare:
			items[i] = yes
		case number.MatchString(item):
			items[i] = item
		default:
			items[i] = strconv.Quote(item)
		}
	}
	if len(items) == 1 {
		open, end = "", ""
	}
	return "`" + name + equals + open + strings.Join(items, ", ") + end + "`"
}

// number matches one that both languages would give back as it is written, which 007 is not.
var number = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d*[1-9])?(e[+-]\d+)?$`)
