package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/input"
)

// A Claim is one run's right to save to a fit file. Two things keep it from losing
// another run's draws. A lock refuses that run at once. And where the file system has
// no locks, a save still replaces only the edition of the file that this run last saw.
type Claim struct {
	path    string
	replace bool
	stream  bool
	// lock is nil for a stream, and where there are no locks.
	lock *flock.Flock
	seen Edition
}

// An Edition is what a fit file held at one time. The zero value is no file.
type Edition struct {
	// path is absolute, and footer holds the file's checksum.
	path, footer string
}

// editionOf returns the edition of an open file. It has no footer if none can be read.
func editionOf(file *os.File) Edition {
	path, _ := filepath.Abs(file.Name())
	footer := make([]byte, footerSize)
	info, err := file.Stat()
	if err == nil {
		_, err = file.ReadAt(footer, info.Size()-int64(footerSize))
	}
	if err != nil {
		return Edition{path: path}
	}
	return Edition{path, string(footer)}
}

// footerAt returns the footer of a regular file, or "" if there is none.
func footerAt(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	return editionOf(file).footer
}

// ErrOvertaken is the failure to save to a file that another program has since written.
var ErrOvertaken = errors.New("another program has written to it during this run")

// tryLock is a variable so that tests can stand in for a file system without locks.
var tryLock = (*flock.Flock).TryLock

// NewClaim checks an output as CheckOutput does, and claims it until Release. If the
// fit to be saved came from that same file, from must still be its edition.
func NewClaim(path string, replace bool, from Edition) (*Claim, error) {
	if err := CheckOutput(path, replace); err != nil {
		return nil, err
	}
	target, info, err := resolve(path, replace)
	if err != nil {
		return nil, err
	}
	c := &Claim{path: path, replace: replace, stream: isStream(info)}
	if c.stream {
		return c, nil
	}
	var busy bool
	if c.lock, busy = lockBeside(target); busy {
		return nil, input.Errorf("another stickbreak is sampling into %s: let it finish, or stop it first", path)
	}
	c.seen.path, _ = filepath.Abs(path)
	c.seen.footer = footerAt(path)
	if from.footer != c.seen.footer && SameFile(from.path, path) {
		c.Release()
		return nil, input.Errorf("%s has changed since it was opened, and saving to it would lose its new draws: resume it afresh", path)
	}
	return c, nil
}

// SameFile reports whether two paths lead to one file or folder, which exists.
func SameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// lockBeside locks a hidden file beside target, which is itself replaced at each save.
// The system drops the lock when its process ends, however that happens. The lock is
// nil if another run has it, which is reported, or if none can be had here.
func lockBeside(target string) (lock *flock.Flock, busy bool) {
	path := filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".lock")
	// A run that ends removes the file, so one that was opened just before may be an orphan.
	const attempts = 10
	for range attempts {
		// NFS locks only files that are open for writing.
		lock = flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		locked, err := tryLock(lock)
		switch {
		case errors.Is(err, fs.ErrPermission): // the file is another user's, whose run may be live
			return nil, false
		case err != nil:
			_ = os.Remove(path) // opening it made it
			return nil, false
		case !locked:
			return nil, true
		}
		held, errHeld := lock.Stat()
		named, errNamed := os.Stat(path)
		if errHeld == nil && errNamed == nil && os.SameFile(held, named) {
			return lock, false
		}
		_ = lock.Close()
	}
	return nil, false
}

// Release gives up the claim, and removes its lock file.
func (c *Claim) Release() {
	if c.lock == nil {
		return
	}
	// The file must go while it is locked, or another run could lock it just before it
	// went. Windows removes no file that is open, which gives the same safety afterwards.
	err := os.Remove(c.lock.Path())
	_ = c.lock.Close()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(c.lock.Path())
	}
	c.lock = nil
}

// Save writes the fit as WriteFile does, and records the new edition in it. It gives
// up if ctx ends first.
func (c *Claim) Save(ctx context.Context, fit *Fit) error {
	saved := c.seen
	write := func(w io.Writer) error { return Write(halt.Writer(ctx, w), fit) }
	err := writeFile(c.path, c.replace, write, func(draft string) error {
		if now := footerAt(c.path); now != "" && now != c.seen.footer {
			return ErrOvertaken
		}
		saved.footer = footerAt(draft)
		return nil
	})
	if err == nil {
		c.seen, fit.Edition, c.replace = saved, saved, true // from now on the file is this run's own
	}
	return err
}

// MayRetry reports whether a save that failed with err could succeed later.
func (c *Claim) MayRetry(err error) bool { return !c.stream && !errors.Is(err, ErrOvertaken) }

// Rescue keeps a fit that cannot be saved under a new name: beside the output, or else
// in the temporary folder. It returns that name. Only its owner can read the file.
func (c *Claim) Rescue(fit *Fit) (path string, err error) {
	folders := []string{filepath.Dir(c.path), os.TempDir()}
	if c.stream {
		folders = folders[1:]
	}
	name := filepath.Base(c.path)
	pattern := fmt.Sprintf("%s.rescued-*.sbfit", strings.TrimSuffix(name, filepath.Ext(name)))
	for _, folder := range folders {
		var file *os.File
		if file, err = os.CreateTemp(folder, pattern); err != nil {
			continue
		}
		if err = fill(file, nil, func(w io.Writer) error { return Write(w, fit) }); err == nil {
			return file.Name(), nil
		}
		_ = os.Remove(file.Name())
	}
	return "", err
}
