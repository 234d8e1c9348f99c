package input

import (
	"regexp"
	"strconv"
	"strings"
)

// A Setting is one that a message names.
type Setting struct {
	// Flag is its name in the command, such as --max-time.
	Flag string
	// Values are those that the message suggests for it, if any.
	Values []string
	Type   ValueType
}

// A ValueType tells how the values of a Setting are written.
type ValueType int

// The types of value.
const (
	Bare ValueType = iota // a number, a duration, true, or no value at all
	Text
	List // of texts
)

// flags gives the flag of each field that a message may name. A list, unlike a rule,
// leaves alone a column that happens to be called Control.Mean.
var flags = map[string]string{
	"Options.Unit": "--unit", "Options.Period": "--period", "Options.Resolution": "--resolution",
	"Options.Given": "--given", "Options.Group": "--group", "Options.ID": "--id", "Options.Count": "--count", "Options.Labels": "--labels",
	"Options.Kernel": "--kernel", "Options.Mixing": "--mixing", "Options.Sampler": "--sampler",
	"Options.Prior": "--prior", "Options.ExpectComponents": "--expect-components",
	"Options.Seed": "--seed", "Options.Chains": "--chains", "Options.Chain": "--chain",
	"Options.Warmup": "--warmup", "Options.Draws": "--draws", "Options.Thin": "--thin",

	"Control.Threads": "--threads", "Control.MaxTime": "--max-time", "Control.Stage": "--stage",
	"Control.Output": "-o", "Control.Force": "--force", "Control.CheckpointEvery": "--checkpoint",

	"Format.Sheet": "--sheet", "Format.Encoding": "--encoding", "Format.Decimal": "--decimal",
	"Format.NoHeader": "--no-header", "Format.NA": "--na", "Format.Keep": "--keep", "Format.CompleteRows": "--complete-rows",
	"Question.Above": "--above", "Question.Between": "--between", "Question.Quantiles": "--quantiles",
	"Question.Zeniths": "--zeniths", "Question.LeafTypes": "--leaf-types", "Question.Groups": "--groups",
}

const (
	quoted = `"(?:[^"\\]|\\.)*"`
	kind   = `(?:Angles|Directions|Parts|Circular|Axial|Values)\b`
	value  = quoted + `|\[\]string\{(?:` + quoted + `(?:, )?)+\}|` + kind + `(?:(?:,| or| and) ` + kind + `)*|[\w-]+`
)

var (
	// mention matches quoted text, or a field with its verb and value. It takes in the
	// rest of a path around the field, which then is no key of flags.
	mention    = regexp.MustCompile(`\B` + quoted + `|(\b[Ss]et )?([\pL\pN_./\\-]*(?:Options|Control|Format|Question)(?:[./\\-][\pL\pN_]+)+)(?: = (` + value + `)| for (` + kind + `))?`)
	quotedText = regexp.MustCompile(quoted)
	kindName   = regexp.MustCompile(kind)
	give       = map[string]string{"set ": "give ", "Set ": "Give "}
)

// Reword rewrites a message of the library for a caller who does not write Go. The library
// names a setting as a field of Options, Control, Format or Question, and any value as Go
// would write it. spell returns what stands in its place. A value without the equals sign
// stays as it is, which suits one that is at fault: Options.Unit "feet". So do paths, and
// all text in double quotes.
func Reword(message string, spell func(Setting) string) string {
	return mention.ReplaceAllStringFunc(message, func(text string) string {
		parts := mention.FindStringSubmatch(text)
		verb, field, value, columnsOf := parts[1], parts[2], parts[3], parts[4]
		flag, known := flags[field]
		spellKind := func(kind string) string { return spell(Setting{Flag: "--" + strings.ToLower(kind)}) }
		switch {
		case field == "Options.Kind" && kindName.MatchString(value):
			return give[verb] + kindName.ReplaceAllStringFunc(value, spellKind)
		case field == "Options.Columns" && columnsOf != "":
			return verb + spellKind(columnsOf)
		case !known:
			return text
		case value == "":
			return strings.Replace(text, field, spell(Setting{Flag: flag}), 1)
		}
		return give[verb] + spell(setTo(flag, value))
	})
}

// setTo returns a setting with a value that is written in Go.
func setTo(flag, value string) Setting {
	s := Setting{Flag: flag, Values: quotedText.FindAllString(value, -1), Type: Text}
	for i, item := range s.Values {
		if text, err := strconv.Unquote(item); err == nil {
			s.Values[i] = text
		}
	}
	switch {
	case s.Values == nil:
		s.Values, s.Type = []string{value}, Bare
	case value[0] == '[':
		s.Type = List
	}
	return s
}
