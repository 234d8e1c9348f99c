package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"io"

	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/s2"
)

// Version is the format that this release writes, and the newest that it reads.
const Version = 4

// A file is: magic, the version, the compressed items, a SHA-256 of all that, endMark.
// As in PNG, the magic shows up a transfer that treated the file as text.
const (
	magic      = "\x89SBFIT\r\n"
	endMark    = "SBFITEND"
	headerSize = len(magic) + 4
	footerSize = sha256.Size + len(endMark)
)

// encoder gives the same bytes for the same value.
var encoder = must(cbor.EncOptions{
	Sort:          cbor.SortCoreDeterministic,
	ShortestFloat: cbor.ShortestFloat16,
}.EncMode())

func must[T any](mode T, err error) T {
	if err != nil {
		panic(err)
	}
	return mode
}

// Write writes a fit file to w.
func Write(w io.Writer, fit *Fit) error {
	return seal(w, func(items io.Writer) error { return encode(items, fit) })
}

// seal wraps what body writes in the header, the compression and the footer.
func seal(w io.Writer, body func(io.Writer) error) error {
	sum := sha256.New()
	summed := io.MultiWriter(w, sum)
	if _, err := summed.Write(binary.LittleEndian.AppendUint32([]byte(magic), Version)); err != nil {
		return err
	}
	compressor := s2.NewWriter(summed, s2.WriterSnappyCompat(), s2.WriterConcurrency(1))
	if err := body(compressor); err != nil {
		return err
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	_, err := w.Write(append(sum.Sum(nil), endMark...))
	return err
}

func encode(w io.Writer, fit *Fit) error {
	items := encoder.NewEncoder(w)
	if err := items.Encode(plain(headKeys(fit, new(len(fit.Run.Chains))))); err != nil {
		return err
	}
	for _, c := range fit.Run.Chains {
		if err := items.Encode(plain(chainKeys(&c, new(len(c.Draws))))); err != nil {
			return err
		}
		for i := range c.Draws {
			if err := items.Encode(packDraw(&c.Draws[i])); err != nil {
				return err
			}
		}
	}
	return nil
}

// Save writes a fit file to path under a Claim of its own, and records the new edition in fit.
func Save(path string, replace bool, fit *Fit) error {
	claim, err := NewClaim(path, replace, Edition{})
	if err != nil {
		return err
	}
	defer claim.Release()
	return claim.Save(context.Background(), fit)
}
