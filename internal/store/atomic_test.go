package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func writing(text string, err error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, werr := io.WriteString(w, text)
		return errors.Join(werr, err)
	}
}

// wantOnly checks that path holds text, and that its folder holds so many entries.
func wantOnly(t *testing.T, path, text string, entries int) {
	t.Helper()
	got, err := os.ReadFile(path)
	check(t, err)
	all, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	if string(got) != text || len(all) != entries {
		t.Fatalf("the file holds %.20q, want %q, in a folder of %v", got, text, all)
	}
}

func TestFailedWriteLeavesTheEarlierFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	check(t, WriteFile(path, false, writing("first", nil)))
	err := WriteFile(path, true, writing(strings.Repeat("x", 1<<20), syscall.ENOSPC))
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	wantOnly(t, path, "first", 1)
}

func TestNoClobbering(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	check(t, CheckOutput(path, false))
	err := WriteFile(path, false, func(io.Writer) error { return os.WriteFile(path, []byte("rival"), 0o600) })
	if err == nil || CheckOutput(path, false) == nil {
		t.Error("a file that appeared meanwhile was not refused")
	}
	wantOnly(t, path, "rival", 1)
}

func TestReplacingFollowsLinksAndKeepsPermissions(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "out"), filepath.Join(dir, "link")
	check(t, os.WriteFile(path, []byte("first"), 0o600))
	before, err := os.Stat(path)
	check(t, err)
	if err := os.Symlink(path, link); err != nil {
		t.Skipf("no symbolic links here: %v", err)
	}
	check(t, WriteFile(link, true, writing("second", nil)))
	wantOnly(t, path, "second", 2)
	if after, err := os.Stat(path); err != nil || after.Mode() != before.Mode() {
		t.Errorf("the mode %v changed (%v)", before.Mode(), err)
	}
	check(t, os.Chmod(path, 0o400))
	if err := CheckOutput(path, true); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("got %v for a read-only file", err)
	}
}
