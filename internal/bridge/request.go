// Package bridge is the program's side of a call from the R or Python package. All that
// the two would otherwise each have to know is here, so that they only move data.
//
// The package makes a folder, writes a [Request] and any data frames into it, and runs
// `stickbreak call FOLDER`. The program runs the command that is asked for. It writes an
// [Event] to each line of stdout, and what the command would print to a file in the folder,
// a table as a frame (see package table). A line on stdin stops sampling as Ctrl-C would,
// which works alike on every system. The end of stdin means that the caller has died.
package bridge

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stickbreak/stickbreak/internal/input"
)

// Protocol changes whenever a package and a program of different releases would misread each other.
const Protocol = 1

// The names in a call's folder, whose own name starts with folderPrefix.
const (
	folderPrefix = "stickbreak-"
	requestFile  = "request.json"
	resultFile   = "result"
)

// A Request asks for one command.
type Request struct {
	Protocol int      `json:"protocol"`
	Language Language `json:"language"`
	// Live tells that the caller can redraw a line of progress.
	Live      bool     `json:"live"`
	Command   string   `json:"command"`
	Arguments []string `json:"arguments"`
	// Options holds the values of each flag, by the name of its argument, such as max_time.
	Options map[string][]string `json:"options"`
	// Names says what messages should call the files that the caller wrote, by their paths.
	Names map[string]string `json:"names"`
}

// ErrMismatch means that the package asks for something that this program does not have.
var ErrMismatch = errors.New("the package and the program are of different releases")

func readRequest(folder string) (r Request, err error) {
	// The folder is deleted if its maker dies, so it must be plain that it was made for this.
	if !strings.HasPrefix(filepath.Base(folder), folderPrefix) {
		return r, input.Errorf("%s is not the folder of a call from R or Python", folder)
	}
	text, err := os.ReadFile(filepath.Join(folder, requestFile))
	if err != nil {
		return r, err
	}
	if err = json.Unmarshal(text, &r); err != nil || r.Protocol != Protocol {
		return r, errors.Join(ErrMismatch, err)
	}
	return r, nil
}

// SetFlags gives a command's flags the values of the request.
func (r *Request) SetFlags(flags *pflag.FlagSet) error {
	for _, name := range slices.Sorted(maps.Keys(r.Options)) {
		flag, values := flags.Lookup(flagName(name)), r.Options[name]
		if flag == nil {
			return fmt.Errorf("%w: %s has no option %s", ErrMismatch, r.Command, name)
		}
		if len(values) > 1 && flag.Value.Type() == "string" && flag.Name != "resolution" {
			return input.Errorf("--%s takes one name, but was given %d values", flag.Name, len(values))
		}
		if err := set(flag, values); err != nil {
			return input.Errorf("--%s cannot be %q: %w", flag.Name, strings.Join(values, ","), err)
		}
		flag.Changed = true
	}
	return nil
}

func flagName(argument string) string { return strings.ReplaceAll(argument, "_", "-") }

// expected says what each of pflag's own types takes, since its errors speak of Go.
var expected = map[string]string{
	"bool": "true or false", "int": "a whole number", "uint64": "a whole number of at least 0", "float64": "a number",
	"duration": `a number of seconds, or a time such as "90s", "20m" or "2h"`,
}

func set(flag *pflag.Flag, values []string) error {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.Replace(values)
	}
	text, kind := strings.Join(values, ","), flag.Value.Type()
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && kind == "duration" {
		text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	err := flag.Value.Set(text)
	if _, ofGo := errors.AsType[*strconv.NumError](err); ofGo || err != nil && kind == "duration" {
		return errors.New("give " + expected[kind])
	}
	return err
}

// CommandLine returns the arguments that would do the same in a shell, for a fit to record.
// The files of the call, which will be gone, have only their names.
func (c *Call) CommandLine(flags *pflag.FlagSet) []string {
	line := append([]string{c.Command}, c.Arguments...)
	for _, name := range slices.Sorted(maps.Keys(c.Options)) {
		flag := flags.Lookup(flagName(name))
		line = append(line, "--"+flag.Name)
		if _, isList := flag.Value.(pflag.SliceValue); isList {
			var list strings.Builder
			_ = csv.NewWriter(&list).WriteAll([][]string{c.Options[name]}) // a Builder cannot fail
			line = append(line, strings.TrimSuffix(list.String(), "\n"))
		} else if flag.Value.Type() != "bool" {
			line = append(line, flag.Value.String())
		}
	}
	for i, word := range line {
		if filepath.Dir(word) == c.folder {
			line[i] = filepath.Base(word)
		}
	}
	return line
}
