package input

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/stickbreak/stickbreak/internal/words"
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
	numbers    = regexp.MustCompile(`^-?\d[\d.,e+-]*$`)
	give       = map[string]string{"set ": "give ", "Set ": "Give "}
)

// AsFlags rewrites a message of the library for users of the command. The library names
// a setting as a field of Options, Control, Format or Question, and any value
// as Go would write it:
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
//
// A value without the equals sign stays as it is, which suits one that is at fault:
// Options.Unit "feet". So do paths, and all text in double quotes.
func AsFlags(message string) string {
	return mention.ReplaceAllStringFunc(message, func(text string) string {
		parts := mention.FindStringSubmatch(text)
		verb, field, value, columnsOf := parts[1], parts[2], parts[3], parts[4]
		flag, known := flags[field]
		switch {
		case field == "Options.Kind" && kindName.MatchString(value):
			return give[verb] + strings.ToLower(kindName.ReplaceAllString(value, "--$0"))
		case field == "Options.Columns" && columnsOf != "":
			return verb + "--" + strings.ToLower(columnsOf)
		case !known:
			return text
		case value == "":
			return strings.Replace(text, field, flag, 1)
		}
		return give[verb] + flag + argument(value)
	})
}

// argument returns what follows a flag to give it a value that is written in Go.
func argument(value string) string {
	items := quotedText.FindAllString(value, -1)
	for i, item := range items {
		if text, err := strconv.Unquote(item); err == nil {
			items[i] = text
		}
	}
	list := strings.Join(items, ",")
	switch {
	case value == "true":
		return ""
	case items == nil:
		return " " + value
	case value[0] == '[' && numbers.MatchString(list):
		return "=" + list // so that a negative code does not look like a flag
	}
	return " " + words.Shell(list)
}
