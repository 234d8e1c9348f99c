package store

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gofrs/flock"

	"github.com/stickbreak/stickbreak/internal/run"
)

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}

func TestClaimRefusesASecondUnderAnyName(t *testing.T) {
	dir, fit := t.TempDir(), smallFit(t, 2)
	path, link := filepath.Join(dir, "a.sbfit"), filepath.Join(t.TempDir(), "link")
	claim, err := NewClaim(path, false, Edition{})
	check(t, err)
	wantError(t, Save(path, true, fit), "another stickbreak")
	check(t, claim.Save(t.Context(), fit))
	wantError(t, Save(path, true, fit), "another stickbreak")
	if os.Symlink(path, link) == nil {
		wantError(t, Save(link, true, fit), "another stickbreak")
	}
	claim.Release()
	check(t, Save(path, true, fit))
	wantOnly(t, path, string(encoded(t, fit)), 1)
}

func TestLockHasOneHolderThoughItsFileComesAndGoes(t *testing.T) {
	target := filepath.Join(t.TempDir(), "a.sbfit")
	var holders, turns atomic.Int64
	var rivals sync.WaitGroup
	for range 4 {
		rivals.Go(func() {
			for range 500 {
				lock, _ := lockBeside(target)
				if lock == nil {
					continue
				}
				if turns.Add(1); holders.Add(1) > 1 {
					t.Error("two hold the lock")
				}
				footerAt(target) // a call of the system, during which others may run
				holders.Add(-1)
				(&Claim{lock: lock}).Release()
			}
		})
	}
	if rivals.Wait(); turns.Load() == 0 {
		t.Error("nobody had the lock")
	}
}

func TestWithoutLocksNoRunReplacesAnothersDraws(t *testing.T) {
	defer func(old func(*flock.Flock) (bool, error)) { tryLock = old }(tryLock)
	tryLock = func(lock *flock.Flock) (bool, error) {
		return false, errors.Join(errors.ErrUnsupported, os.WriteFile(lock.Path(), nil, 0o600))
	}
	path, start, longer, other := filepath.Join(t.TempDir(), "a.sbfit"), smallFit(t, 2), smallFit(t, 4), smallFit(t, 3)
	check(t, Save(path, false, start))
	first, err := NewClaim(path, true, start.Edition)
	check(t, err)
	second, err := NewClaim(path, true, start.Edition)
	check(t, err)
	check(t, first.Save(t.Context(), other))
	check(t, first.Save(t.Context(), longer))
	if err := second.Save(t.Context(), other); !errors.Is(err, ErrOvertaken) || second.MayRetry(err) {
		t.Fatalf("got %v", err)
	}
	wantOnly(t, path, string(encoded(t, longer)), 1)
	rescued, err := second.Rescue(other)
	check(t, err)
	wantOnly(t, rescued, string(encoded(t, other)), 2)
}

func TestSaveThatIsStoppedLeavesTheEarlierFile(t *testing.T) {
	path, fit := filepath.Join(t.TempDir(), "a.sbfit"), smallFit(t, 2)
	check(t, Save(path, false, fit))
	claim, err := NewClaim(path, true, fit.Edition)
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if err := claim.Save(ctx, smallFit(t, 3)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	claim.Release()
	wantOnly(t, path, string(encoded(t, fit)), 1)
}

func TestChainsThatHaveNotStartedAreSaved(t *testing.T) {
	fit := smallFit(t, 2)
	fit.Run.Chains[1] = run.Record{Index: 1, Provisional: true}
	wantRefusal(t, encoded(t, fit), "chain 2 is incomplete") // in a run that claims to be complete
	fit.Run.Outcome = run.Unfinished
	back, err := Read(bytes.NewReader(encoded(t, fit)), "x.sbfit")
	check(t, err)
	check(t, run.Advance(t.Context(), back.Model, back.Run, run.Options{Threads: 1}))
	if !bytes.Equal(encoded(t, back), encoded(t, smallFit(t, 2))) {
		t.Error("it was continued to another fit")
	}
}

func TestEstimateIsNearTheSize(t *testing.T) {
	estimate, size := EstimateSize(smallFit(t, 250), 500).Total(), float64(len(encoded(t, smallFit(t, 500))))
	if estimate < size/2 || estimate > 2*size {
		t.Errorf("the estimate is %.0f bytes, and the file has %.0f", estimate, size)
	}
}
