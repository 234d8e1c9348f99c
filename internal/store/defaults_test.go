package store_test

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

// buildWithOtherDefaults builds the command with 1 added to every number that the function
// defaults holds: each constant of the default and the papers' priors, and the counts of probes.
func buildWithOtherDefaults(t *testing.T) program {
	path, files := filepath.Join(testenv.Root(), "internal", "model", "defaults.go"), token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, 0)
	check(t, err)
	ast.Inspect(file, func(node ast.Node) bool {
		if number, ok := node.(*ast.BasicLit); ok && (number.Kind == token.INT || number.Kind == token.FLOAT) {
			number.Value = "(" + number.Value + " + 1)"
		}
		function, ok := node.(*ast.FuncDecl)
		return !ok || function.Name.Name == "defaults"
	})
	var source bytes.Buffer
	check(t, format.Node(&source, files, file))
	dir := t.TempDir()
	changed, overlay, binary := filepath.Join(dir, "defaults.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "stickbreak.exe")
	listing, err := json.Marshal(map[string]any{"Replace": map[string]string{path: changed}})
	check(t, err)
	check(t, os.WriteFile(changed, source.Bytes(), 0o600))
	check(t, os.WriteFile(overlay, listing, 0o600))
	if out, err := exec.Command("go", "build", "-overlay", overlay, "-o", binary, filepath.Join(testenv.Root(), "cmd", "stickbreak")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return func(t *testing.T, args ...string) []byte {
		t.Helper()
		var stderr bytes.Buffer
		command := exec.Command(binary, args...)
		command.Stderr = &stderr
		out, err := command.Output()
		if err != nil && command.ProcessState.ExitCode() != needsSampling {
			t.Fatalf("%v: %v: %s", args, err, &stderr)
		}
		return out
	}
}

// It builds the command again, so it runs only on request.
func TestOtherDefaultsMoveNoSavedFit(t *testing.T) {
	if os.Getenv("STICKBREAK_OTHER_DEFAULTS") == "" {
		t.Skip("set STICKBREAK_OTHER_DEFAULTS=1 to run")
	}
	otherBuild := buildWithOtherDefaults(t)

	// New fits must differ, or the rest would prove nothing.
	ours, theirs := filepath.Join(t.TempDir(), "ours.sbfit"), filepath.Join(t.TempDir(), "theirs.sbfit")
	fit := []string{"fit", testenv.Testdata("example41.csv"), "--angles", "theta", "--unit", "rad", "--warmup", "5", "--draws", "3", "--no-summary", "-o"}
	thisBuild(t, append(fit, ours)...)
	otherBuild(t, append(fit, theirs)...)
	if a, b := open(t, ours).Model.Resolved, open(t, theirs).Model.Resolved; *a.Base.Scaled == *b.Base.Scaled || a.Gamma == b.Gamma || len(a.Probes) == len(b.Probes) {
		t.Fatalf("the other build has the same defaults: %+v", b)
	}

	eachFixture(t, func(t *testing.T, fit, answers string) {
		wantAnswers(t, otherBuild, fit, answers)
		ours := copyOf(t, fit)
		resume(t, otherBuild, fit)
		resume(t, thisBuild, ours)
		if got, want := otherBuild(t, "export", fit), thisBuild(t, "export", ours); !bytes.Equal(got, want) {
			t.Errorf("it resumes with\n%s\nwant\n%s", got, want)
		}
	})
}
