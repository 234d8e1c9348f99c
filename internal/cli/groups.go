package cli

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/opaque"
	"github.com/stickbreak/stickbreak/internal/words"
)

// wholeName stands in a column of groups for all of them together.
const wholeName = "all"

// A groupChoice holds the flags that pick some of a fit's groups.
type groupChoice struct {
	command         *cobra.Command
	names, contrast nameList
	largest         int
}

func addGroupChoice(command *cobra.Command) *groupChoice {
	g := &groupChoice{command: command}
	command.Flags().Var(&g.names, "groups", "only the groups `A,B,…`")
	command.Flags().Var(positive{&g.largest}, "largest", "only the `N` largest groups")
	return g
}

func (g *groupChoice) addContrast(command *cobra.Command) {
	g.command = command
	command.Flags().Var(&g.contrast, "contrast", "write the first of the groups `A,B` less the second")
}

func (g *groupChoice) contrasted() bool { return g.command.Flags().Changed("contrast") }

// of returns the groups that were picked, or nil if none were.
func (g *groupChoice) of(fit *stickbreak.Result) ([]int, error) {
	given := slices.DeleteFunc([]string{"groups", "largest", "contrast"}, func(name string) bool { return !g.command.Flags().Changed(name) })
	names := fit.Data().Groups
	switch {
	case len(given) == 0:
		return nil, nil
	case len(given) > 1:
		return nil, input.Errorf("--%s and --%s each pick the groups: give only one", given[0], given[1])
	case names == nil:
		return nil, input.Errorf("--%s picks groups, but the fit has none: fit the data with --group", given[0])
	case g.largest > 0:
		groups, _ := opaque.Get(fit).LargestGroups(g.largest)
		return groups, nil
	case !g.contrasted():
		return findGroups(names, g.names)
	}
	pair, err := findGroups(names, g.contrast)
	if err == nil && len(pair) != 2 {
		return nil, input.Errorf("--contrast takes two groups with a comma between them, but %q names %d", &g.contrast, len(pair))
	}
	return pair, err
}

// A nameList is a flag for names, written as a line of CSV. Unlike pflag's own it accepts a quote within a name.
type nameList []string

func (*nameList) Type() string                   { return "strings" }
func (l *nameList) String() string               { return strings.Join(*l, ",") }
func (l *nameList) GetSlice() []string           { return *l }
func (l *nameList) Append(name string) error     { return l.Replace(append(*l, name)) }
func (l *nameList) Replace(names []string) error { *l = names; return nil }

func (l *nameList) Set(text string) error {
	reader := csv.NewReader(strings.NewReader(text))
	reader.LazyQuotes = true
	if *l, _ = reader.Read(); *l == nil {
		*l = nameList{text}
	}
	return nil
}

// findGroups returns the groups that a list names. A name that holds a comma needs no quotes, unless its parts are names too.
func findGroups(names, fields []string) (groups []int, err error) {
	for from, to := 0, 1; from < len(fields); to++ {
		if to > len(fields) {
			return nil, input.Errorf("the fit has no group %q: it has %s", strings.TrimSpace(fields[from]), words.List(names, listed))
		}
		name := strings.Join(fields[from:to], ",")
		if !slices.Contains(names, name) {
			name = strings.TrimSpace(name)
		}
		if group := slices.Index(names, name); group >= 0 {
			groups, from = append(groups, group), to
		}
	}
	return groups, nil
}

// contrastName stands in a column of groups for the first of a pair less the second.
func contrastName(fit *stickbreak.Result, pair []int) string {
	names := fit.Data().Groups
	return names[pair[0]] + " - " + names[pair[1]]
}
