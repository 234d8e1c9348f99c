package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stickbreak/stickbreak/internal/kernel"
	"github.com/stickbreak/stickbreak/internal/words"
)

// keys says where each key of a JSON object goes: to further keys, to a *[]byte that
// keeps its text for later, or to one of the pointers that readValue lists.
type keys map[string]any

// A positive is a setting that must be above 0.
type positive float64

// readJSON reads a file that holds one object. Its errors are for people who know no Go.
func readJSON(text []byte, known keys) error {
	// Editors on Windows begin a file with a byte-order mark. The decoder replaces bad bytes, and never fails.
	text, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New(`it is empty: write a JSON object, such as {"concentration": {"M": {"fixed": 1}}}`)
	}
	if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(text[:fault.Offset-1], []byte("\n"))
		return fmt.Errorf("it is not JSON (line %d: %w): check its quotes, commas and brackets", line, fault)
	}
	return known.read(text, "")
}

// readValue reads the value of the key at path, unless it is absent or null.
func readValue(text []byte, path string, target any) error {
	if text == nil || string(text) == "null" {
		return nil
	}
	want, inRange := "", func() bool { return !bytes.Contains(text, []byte("null")) }
	switch target := target.(type) {
	case keys:
		return target.read(text, path+".")
	case *[]byte:
		*target = text
		return nil
	case *string:
		want = "text in double quotes"
	case *[]float64:
		want = "a list of numbers, such as [44, 17]"
	case *[][]float64:
		want = "a list of rows of numbers, such as [[9, 0], [0, 1]]"
	case *positive:
		want = fmt.Sprintf("a number above 0, from %g to %g", kernel.MinSetting, kernel.MaxSetting)
		inRange = func() bool { return *target >= kernel.MinSetting && *target <= kernel.MaxSetting }
	}
	if json.Unmarshal(text, target) != nil || !inRange() {
		return fmt.Errorf("%q must be %s", path, want)
	}
	return nil
}

// read refuses an unknown key, which would otherwise leave a default in force unnoticed.
func (known keys) read(text []byte, prefix string) error {
	names := slices.Sorted(maps.Keys(known))
	remedy := "remove it, as this model has no such settings"
	if len(names) > 0 {
		quoted := make([]string, len(names))
		for i, name := range names {
			quoted[i] = strconv.Quote(name)
		}
		remedy = "choose from " + words.List(quoted, len(quoted))
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(text, &object) != nil || object == nil {
		subject := "it"
		if prefix != "" {
			subject = strconv.Quote(strings.TrimSuffix(prefix, "."))
		}
		return fmt.Errorf("%s must be an object of keys in braces: %s", subject, remedy)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) })
		if i < 0 {
			return fmt.Errorf("there is no key %q: %s", prefix+key, remedy)
		}
		if err := readValue(object[key], prefix+key, known[names[i]]); err != nil {
			return err
		}
	}
	return nil
}
