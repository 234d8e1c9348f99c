package stickbreak_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// eachSource visits the product's Go files, outside these folders.
func eachSource(t *testing.T, exempt []string, visit func(*token.FileSet, *ast.File)) {
	t.Helper()
	files := token.NewFileSet()
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains(exempt, filepath.ToSlash(name)) || name != "." && name[0] == '.'):
			return filepath.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err == nil {
			visit(files, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// A Go caller has no flags to give, so errors and warnings name fields.
func TestLibraryNamesNoFlags(t *testing.T) {
	flag := regexp.MustCompile(`(^|[\s(])(--[a-z%]|-o\b)`)
	exempt := []string{"internal/cli", "internal/bridge", "internal/slurm", "internal/input", "internal/testenv", "internal/vec/gen", "bench"}
	eachSource(t, exempt, func(files *token.FileSet, file *ast.File) {
		check := func(n ast.Node) bool {
			if literal, ok := n.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				if text, _ := strconv.Unquote(literal.Value); flag.MatchString(text) {
					t.Errorf("%s: %s names a flag: name the field, which the command rewords", files.Position(n.Pos()), literal.Value)
				}
			}
			return true
		}
		// These also write the notes of a summary, which is read beside the command.
		if !slices.Contains([]string{"table", "space", "findings"}, file.Name.Name) {
			ast.Inspect(file, check)
			return
		}
		ast.Inspect(file, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok && strings.Contains(strings.ToLower(types.ExprString(call.Fun)), "error") {
				ast.Inspect(call, check)
			}
			return true
		})
	})
}

// What `go doc` shows must not lead to a type that it cannot show.
func TestPublicAPINamesNoHiddenType(t *testing.T) {
	eachSource(t, []string{"internal", "bench", "cmd"}, func(files *token.FileSet, file *ast.File) {
		for _, name := range hiddenNames(file) {
			// errors.As needs InputError to be the very type that internal packages return.
			// It has no fields, and its own comment describes its methods.
			if name.text != "input.Error" {
				t.Errorf("%s: the public API names %s", files.Position(name.at), name.text)
			}
		}
	})
}

func TestHiddenNamesAreFound(t *testing.T) {
	const source = `package p
import "m/internal/in"
type A = in.Alias
type B struct { Field []in.Field; own in.Fine; Small small; box }
type small struct{ Field in.Fine }
const C = in.Constant
func (B) Method(func(*in.Argument)) (n int, m map[string]in.Result) { return in.Fine() }
func (*small) Method(in.Fine) {}
func helper(in.Fine) {}`
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, name := range hiddenNames(file) {
		got = append(got, name.text)
	}
	if want := []string{"in.Alias", "in.Field", "small", "in.Constant", "in.Argument", "in.Result"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

type hiddenName struct {
	at   token.Pos
	text string
}

// hiddenNames returns the internal and unexported names in a file's exported declarations.
func hiddenNames(file *ast.File) (names []hiddenName) {
	internal := map[string]bool{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		internal[name] = strings.Contains(imported, "/internal/")
	}
	var inspect func(ast.Node) bool
	inspect = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil || ast.IsExported(strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*")) {
				ast.Inspect(n.Type, inspect)
			}
		case *ast.Field:
			ast.Inspect(n.Type, inspect)
		case *ast.SelectorExpr:
			if internal[types.ExprString(n.X)] {
				names = append(names, hiddenName{n.Pos(), types.ExprString(n)})
			}
		case *ast.Ident:
			if !n.IsExported() && types.Universe.Lookup(n.Name) == nil {
				names = append(names, hiddenName{n.Pos(), n.Name})
			}
		default:
			return true
		}
		return false
	}
	ast.FileExports(file)
	for _, declaration := range file.Decls {
		ast.Inspect(declaration, inspect)
	}
	return names
}
