package store

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stickbreak/stickbreak/internal/input"
)

// CheckOutput reports, before any work is done, why WriteFile would refuse path.
func CheckOutput(path string, replace bool) error {
	target, info, err := resolve(path, replace)
	if err != nil || isStream(info) {
		return err
	}
	temp, err := createBeside(path, target)
	if err != nil {
		return err
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

// WriteFile gives path the bytes that write produces, whole or not at all: a kill or
// a full disk leaves an earlier file as it was. Unless replace is set, an existing
// file is an error. A device or a pipe is simply written to.
func WriteFile(path string, replace bool, write func(io.Writer) error) error {
	return writeFile(path, replace, write, func(string) error { return nil })
}

// writeFile is WriteFile with a last check of the finished draft, before it takes path's place.
func writeFile(path string, replace bool, write func(io.Writer) error, approve func(draft string) error) error {
	target, info, err := resolve(path, replace)
	if err != nil {
		return err
	}
	if isStream(info) {
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return writeError(path, err)
		}
		defer stream.Close()
		return writeError(path, buffered(stream, write))
	}
	temp, err := createBeside(path, target)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := fill(temp, info, write); err != nil {
		return writeError(path, err)
	}
	// Another process may have made the file while this one was writing.
	if _, _, err := resolve(path, replace); err != nil {
		return err
	}
	if err := approve(temp.Name()); err != nil {
		return writeError(path, err)
	}
	return writeError(path, os.Rename(temp.Name(), target))
}

// resolve returns the file that path names once links are followed, and its
// description, which is nil if there is none yet.
func resolve(path string, replace bool) (string, fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && path != "":
		return path, nil, nil
	case err != nil:
		return "", nil, input.Errorf("cannot write %s: %v", path, reason(err))
	case info.IsDir():
		return "", nil, input.Errorf("cannot write %s: it is a folder; give a file name", path)
	case isStream(info):
		return path, info, nil
	case !replace:
		return "", nil, errExists(path)
	case info.Mode().Perm()&0o222 == 0:
		return "", nil, input.Errorf("cannot write %s: it is read-only", path)
	}
	target, err := filepath.EvalSymlinks(path)
	return target, info, writeError(path, err)
}

func errExists(path string) error {
	return input.Errorf("%s already exists: choose another name with Control.Output, or replace it with Control.Force", path)
}

func isStream(info fs.FileInfo) bool { return info != nil && !info.Mode().IsRegular() }

// tempName returns a fresh name in target's folder, since a rename is atomic only
// within one file system.
func tempName(target string) string {
	return filepath.Join(filepath.Dir(target), ".stickbreak-"+rand.Text()+".tmp")
}

func createBeside(path, target string) (*os.File, error) {
	// Unlike os.CreateTemp, this leaves the permissions to the user's umask.
	temp, err := os.OpenFile(tempName(target), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, input.Errorf("cannot write %s in the folder %s: %v", filepath.Base(path), filepath.Dir(target), reason(err))
	}
	return temp, nil
}

// fill writes, syncs and closes temp, which takes the permissions of the file it replaces.
func fill(temp *os.File, replaced fs.FileInfo, write func(io.Writer) error) error {
	defer temp.Close()
	if replaced != nil {
		if err := temp.Chmod(replaced.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := buffered(temp, write); err != nil {
		return err
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	return temp.Close()
}

func buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 1<<16)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// writeError names path in a failure to write it. Faults of the user's input pass through.
func writeError(path string, err error) error {
	if _, input := errors.AsType[*input.Error](err); input || err == nil {
		return err
	}
	return fmt.Errorf("cannot write %s: %w", path, reason(err))
}
