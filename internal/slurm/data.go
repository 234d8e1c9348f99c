package slurm

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stickbreak/stickbreak/internal/halt"
	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/store"
)

// errNotBegun is the error of a command that is interrupted before it has submitted anything.
var errNotBegun = errors.New("interrupted. This command submitted nothing")

// copyData copies a job's data to target, and returns their digest. With an empty
// target it only reads them.
func copyData(ctx context.Context, target string, job Job) (digest string, err error) {
	if job.Data != nil {
		digest, err = copyStream(ctx, target, job.Data)
	} else {
		digest, err = copyTree(ctx, target, job.Source)
	}
	// What ended ctx may also have cut a pipe short.
	if ctx.Err() != nil {
		return "", errNotBegun
	}
	return digest, err
}

// copyStream is copyData for the bytes of one file.
func copyStream(ctx context.Context, target string, data io.Reader) (string, error) {
	sum := sha256.New()
	write := func(w io.Writer) error {
		_, err := io.Copy(halt.Writer(ctx, io.MultiWriter(w, sum)), data)
		return err
	}
	var err error
	if target == "" {
		err = write(io.Discard)
	} else if err = os.MkdirAll(filepath.Dir(target), 0o700); err == nil {
		err = store.WriteFile(target, false, write)
	}
	return hex.EncodeToString(sum.Sum(nil)), err
}

// copyTree is copyData for the regular files under a folder. A link to a file is copied
// as that file, since the nodes may not see where it leads.
func copyTree(ctx context.Context, target, root string) (string, error) {
	if target != "" {
		if err := os.Mkdir(target, 0o700); err != nil {
			return "", err
		}
	}
	tree, sum := os.DirFS(root), sha256.New()
	unreadable := func(err error) error { return input.Errorf("cannot read the data in %s: %w", root, err) }
	err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return unreadable(err)
		}
		if info, err := fs.Stat(tree, name); err != nil {
			return unreadable(err)
		} else if !info.Mode().IsRegular() {
			return nil
		}
		file, err := tree.Open(name)
		if err != nil {
			return unreadable(err)
		}
		defer file.Close()
		copied := ""
		if target != "" {
			copied = filepath.Join(target, name)
		}
		digest, err := copyStream(ctx, copied, file)
		// Names are data too: they order the rows, and key=value gives a column.
		fmt.Fprintf(sum, "%q %s\n", name, digest)
		return err
	})
	return hex.EncodeToString(sum.Sum(nil)), err
}

// liesIn reports whether path, which need not exist, is somewhere under folder.
func liesIn(path, folder string) bool {
	parent, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return false
	}
	for ; ; parent = filepath.Dir(parent) {
		if store.SameFile(parent, folder) {
			return true
		}
		if parent == filepath.Dir(parent) {
			return false
		}
	}
}
