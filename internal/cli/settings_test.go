package cli

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/stickbreak/stickbreak"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/posterior"
)

// productStrings returns the string literals of the module's product code, by file.
func productStrings(t *testing.T) map[string][]string {
	t.Helper()
	literals := map[string][]string{}
	module := os.DirFS(filepath.Join("..", ".."))
	err := fs.WalkDir(module, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(module, path)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.STRING {
				literals[path] = append(literals[path], text)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return literals
}

func TestSettingsInMessagesAreFieldsWithFlags(t *testing.T) {
	isFlag := func(text string) bool {
		name := strings.TrimLeft(text, "-")
		return slices.ContainsFunc(new(app).rootCommand().Commands(), func(c *cobra.Command) bool {
			return text == "--"+name && c.Flags().Lookup(name) != nil || text == "-"+name && c.Flags().ShorthandLookup(name) != nil
		})
	}
	types := map[string]reflect.Type{
		"Options":  reflect.TypeFor[stickbreak.Options](),
		"Control":  reflect.TypeFor[stickbreak.Control](),
		"Format":   reflect.TypeFor[stickbreak.Format](),
		"Question": reflect.TypeFor[posterior.Question](),
	}
	// The command cannot cause an error that names one of these.
	libraryOnly := map[string]bool{"Options.Kind": true, "Options.Columns": true, "Options.PriorJSON": true}
	setting := regexp.MustCompile(`\b(Options|Control|Format|Question)\.([A-Z]\w*)(?:(?: =| for) [A-Z][a-z]+)?`)
	found := 0
	for path, literals := range productStrings(t) {
		for _, m := range setting.FindAllStringSubmatch(strings.Join(literals, "\n"), -1) {
			found++
			if _, ok := types[m[1]].FieldByName(m[2]); !ok {
				t.Errorf("%s names %s, which is no field", path, m[0])
			} else if flag := input.AsFlags(m[0]); !isFlag(flag) && !libraryOnly[m[0]] {
				t.Errorf("%s names %s, which becomes %s and not a flag", path, m[0], flag)
			}
		}
	}
	if found == 0 {
		t.Error("no message names a setting")
	}
}
