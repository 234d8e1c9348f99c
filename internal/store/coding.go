package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// An object is a CBOR map whose values are held elsewhere. Each is a pointer to plain
// data, another object, or what one of the functions below returns.
type object map[string]any

// A lazy value is written as what get returns, and is read by set.
type lazy struct {
	get func() any
	set func(item []byte) error
}

// plain replaces every lazy value within v by what it gets, so that a large array is encoded only once.
func plain(v any) any {
	switch v := v.(type) {
	case lazy:
		return plain(v.get())
	case object:
		for key, value := range v {
			v[key] = plain(value)
		}
	}
	return v
}

// A rawItem is an undecoded part of the decoder's buffer. Unlike a cbor.RawMessage it is no copy.
type rawItem []byte

func (r *rawItem) UnmarshalCBOR(item []byte) error {
	*r = item
	return nil
}

// decodeInto reads an item into any value that an object may hold.
func decodeInto(target any, item []byte) error {
	switch target := target.(type) {
	case lazy:
		return target.set(item)
	case object:
		var items map[string]rawItem
		if err := decoder.Unmarshal(item, &items); err != nil {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(target)) {
			if value, present := items[key]; present {
				if err := decodeInto(target[key], value); err != nil {
					return fmt.Errorf("%s: %w", key, err)
				}
			}
		}
		return nil
	}
	return decoder.Unmarshal(item, target)
}

const cborNull = "\xf6"

// optional stores what p points to, or null.
func optional[T any](p **T, keys func(*T) object) lazy {
	get := func() any {
		if *p == nil {
			return nil
		}
		return keys(*p)
	}
	return lazy{get, func(item []byte) error {
		if string(item) == cborNull {
			return nil
		}
		*p = new(T)
		return decodeInto(keys(*p), item)
	}}
}

// list stores each element of a slice as the value that element returns for it.
func list[T, V any](slice *[]T, element func(*T) V) lazy {
	get := func() any {
		var values []any
		for i := range *slice {
			values = append(values, plain(element(&(*slice)[i])))
		}
		return values
	}
	return lazy{get, func(item []byte) error {
		var items []rawItem
		err := decoder.Unmarshal(item, &items)
		for i := 0; i < len(items) && err == nil; i++ {
			*slice = append(*slice, *new(T))
			err = decodeInto(element(&(*slice)[i]), items[i])
		}
		return err
	}}
}

// Arrays that grow with the rows are stored as byte strings, which are far quicker to read.
// The decoder fills these types from the plain arrays of format 1 too.
func floats(x *[]float64) *packed[float64]         { return (*packed[float64])(x) }
func integers[T int32 | int64](x *[]T) *varints[T] { return (*varints[T])(x) }

var errArrayEnd = errors.New("an array ends within a number")

// packed is an array that is stored as little-endian bytes.
type packed[T float64 | float32 | bool] []T

func (p packed[T]) MarshalBinary() ([]byte, error) {
	return binary.Append([]byte{}, binary.LittleEndian, []T(p))
}

func (p *packed[T]) UnmarshalBinary(data []byte) error {
	var element T
	size := binary.Size(element)
	if len(data)%size != 0 {
		return errArrayEnd
	}
	if len(data) == 0 {
		return nil
	}
	*p = make([]T, len(data)/size)
	_, err := binary.Decode(data, binary.LittleEndian, []T(*p))
	return err
}

// varints is an array that is stored as the signed varints of encoding/binary.
type varints[T int32 | int64] []T

func (v varints[T]) MarshalBinary() ([]byte, error) {
	data := make([]byte, 0, len(v))
	for _, n := range v {
		data = binary.AppendVarint(data, int64(n))
	}
	return data, nil
}

func (v *varints[T]) UnmarshalBinary(data []byte) error {
	for len(data) > 0 {
		n, size := binary.Varint(data)
		if size <= 0 || int64(T(n)) != n {
			return errArrayEnd
		}
		*v, data = append(*v, T(n)), data[size:]
	}
	return nil
}
