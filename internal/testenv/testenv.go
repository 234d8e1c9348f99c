// Package testenv seeds property tests, and finds the files and programs that tests
// need. A test whose need is absent is skipped, except in CI, where it fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Testdata returns the path of a file in the repository's testdata folder.
func Testdata(name string) string {
	return filepath.Join(Root(), "testdata", name)
}

// Shared returns the path of a file in the folder "shared" beside the repository,
// which holds public data sets that the project may not redistribute.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", name)
	_, err := os.Stat(path)
	Need(t, err)
	return path
}

// Program returns the path of an installed program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	Need(t, err)
	return path
}

// Need skips the test, or fails it in CI, if err reports that something is absent.
func Need(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv("CI") != "":
		t.Fatalf("required in CI: %v", err)
	default:
		t.Skipf("not available: %v", err)
	}
}
