package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/snappy"

	"github.com/stickbreak/stickbreak/internal/input"
	"github.com/stickbreak/stickbreak/internal/model"
	"github.com/stickbreak/stickbreak/internal/run"
)

// maxExpansion is more than Snappy's best ratio (64 bytes in 3), so a reader's memory
// is bounded by a multiple of the file's size.
const maxExpansion = 24

// decoder checks that an item is whole before it allocates for it.
var decoder = must(cbor.DecOptions{
	MaxArrayElements: math.MaxInt32,
	IndefLength:      cbor.IndefLengthForbidden,
	TagsMd:           cbor.TagsForbidden,
	// File names and arguments are stored as given, and need not be UTF-8.
	UTF8: cbor.UTF8DecodeInvalid,
}.DecMode())

// Open reads the fit file at path. Any fault of the file is a *input.Error.
func Open(path string) (*Fit, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, input.Errorf("cannot open the fit %s: %v", path, reason(err))
	}
	defer file.Close()
	fit, err := Read(file, path)
	if err == nil {
		fit.Edition = editionOf(file)
	}
	return fit, err
}

// IsFit reports whether the regular file at path begins as a fit file does.
func IsFit(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

// Read reads a fit file from r. Its name is for messages.
func Read(r io.Reader, name string) (*Fit, error) {
	body, version, err := unseal(r)
	if err != nil {
		return nil, input.Errorf("%s %v", name, err)
	}
	fit, err := decode(io.LimitReader(snappy.NewReader(bytes.NewReader(body)), maxExpansion*int64(len(body))), version)
	if err != nil {
		return nil, input.Errorf("%s is corrupt: %v", name, err)
	}
	return fit, nil
}

var errTruncated = errors.New("is truncated: its end is missing or damaged. Copy it again, or fit again")

// unseal checks the header and the footer, and returns what lies between. Its
// errors continue a sentence that begins with the file's name.
func unseal(r io.Reader) (body []byte, version uint32, err error) {
	var file bytes.Buffer
	if _, err := file.ReadFrom(io.LimitReader(r, int64(headerSize))); err != nil {
		return nil, 0, fmt.Errorf("cannot be read: %w", reason(err))
	}
	start := file.String()
	switch {
	case start == "":
		return nil, 0, errors.New("is empty, so it is not a fit file")
	case !strings.HasPrefix(magic, start[:min(len(start), len(magic))]):
		return nil, 0, errors.New("is not a fit file: make one with `stickbreak fit`")
	case len(start) < headerSize:
		return nil, 0, errTruncated
	}
	switch version = binary.LittleEndian.Uint32(file.Bytes()[len(magic):]); {
	case version > Version:
		return nil, 0, fmt.Errorf("has format version %d, newer than this program reads (%d): upgrade stickbreak", version, Version)
	case version == 0:
		return nil, 0, errors.New("is corrupt: there is no format version 0")
	}
	if _, err := file.ReadFrom(r); err != nil {
		return nil, 0, fmt.Errorf("cannot be read: %w", reason(err))
	}
	data := file.Bytes()
	end := len(data) - footerSize
	if end < headerSize || !bytes.HasSuffix(data, []byte(endMark)) {
		return nil, 0, errTruncated
	}
	if sum := sha256.Sum256(data[:end]); !bytes.HasPrefix(data[end:], sum[:]) {
		return nil, 0, errors.New("is corrupt: its checksum does not match. Copy it again, or fit again")
	}
	return data[headerSize:end], version, nil
}

// A fullReader fills the whole of each buffer while it can. The CBOR decoder scans an
// item from its start after every read, so short reads make a large item quadratic.
type fullReader struct{ io.Reader }

func (r fullReader) Read(p []byte) (int, error) {
	n, err := io.ReadFull(r.Reader, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// decodeNext reads the next item into an object.
func decodeNext(items *cbor.Decoder, keys object) error {
	var item rawItem
	if err := items.Decode(&item); err != nil {
		return err
	}
	return decodeInto(keys, item)
}

func decode(r io.Reader, version uint32) (*Fit, error) {
	items := decoder.NewDecoder(fullReader{r})
	saved, chains := new(model.Model), 0
	fit := &Fit{Model: saved, Run: new(run.Run)}
	err := decodeNext(items, headKeys(fit, &chains))
	if err != nil {
		return nil, err
	}
	if saved.Obs == nil {
		return nil, errors.New("it holds no data")
	}
	if err := saved.Obs.Validate(); err != nil {
		return nil, err
	}
	if version == 1 {
		fit.Model, err = migrate1(saved.Obs, saved.Spec)
	} else {
		fit.Model, err = model.Restore(saved.Obs, saved.Spec, saved.Resolved)
	}
	if err != nil {
		return nil, err
	}
	for range min(chains, run.MaxChains) {
		record, err := decodeChain(items, fit.Model)
		if err != nil {
			return nil, err
		}
		fit.Run.Chains = append(fit.Run.Chains, record)
	}
	if !errors.Is(items.Skip(), io.EOF) {
		return nil, errors.New("something follows its last draw")
	}
	return fit, fit.Run.Check()
}

func decodeChain(items *cbor.Decoder, m *model.Model) (run.Record, error) {
	record, draws := run.Record{}, 0
	if err := decodeNext(items, chainKeys(&record, &draws)); err != nil {
		return run.Record{}, err
	}
	// The slice grows as draws prove valid, so a false count costs nothing.
	for i := range draws {
		var item drawItem
		if err := items.Decode(&item); err != nil {
			return run.Record{}, err
		}
		d := item.unpack()
		if err := m.CheckDraw(&d); err != nil {
			return run.Record{}, fmt.Errorf("chain %d, draw %d: %w", record.Index+1, i+1, err)
		}
		record.Draws = append(record.Draws, d)
	}
	return record, nil
}

// reason strips the operation and the path, which may be a temporary file's, from
// an error of the file system.
func reason(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		return link.Err
	}
	return err
}
