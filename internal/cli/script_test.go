package cli

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this binary on the PATH as stickbreak.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"stickbreak": func() { os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  filepath.Join("testdata", "script"),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "json": scriptJSON},
	})
}

// scriptExits is `exits STATUS PATTERN ARGS...`: stickbreak ARGS must end with that
// status, and say PATTERN on stderr.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	if status := exitStatus(ts.Exec("stickbreak", args[2:]...)); strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
	if !regexp.MustCompile(args[1]).MatchString(ts.ReadFile("stderr")) {
		ts.Fatalf("stderr does not match %q", args[1])
	}
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// scriptJSON is `json PATH PATTERN`: in the JSON on stdout, the value at a path such
// as modes.0.at must match PATTERN in full.
func scriptJSON(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		found := false
		switch node := value.(type) {
		case map[string]any:
			value, found = node[key]
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i < len(node) {
				value, found = node[i], true
			}
		}
		if !found {
			ts.Fatalf("there is no %s in %s", key, args[0])
		}
	}
	text, err := json.Marshal(value)
	ts.Check(err)
	if !regexp.MustCompile("^(" + args[1] + ")$").Match(text) {
		ts.Fatalf("%s is %s, want %s", args[0], text, args[1])
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range new(app).rootCommand().Commands() {
		if !strings.Contains(command.Example, "stickbreak "+command.Name()) {
			t.Errorf("the help of %s has no example of it", command.Name())
		}
	}
}
