package model

import (
	"math"
	"reflect"
)

// Alike reports whether two values of plain data, such as Resolved, differ only in the last
// digits of their numbers, as those found on different processors do.
func Alike[T any](a, b T) bool { return alike(reflect.ValueOf(a), reflect.ValueOf(b)) }

func alike(a, b reflect.Value) bool {
	const relative, absolute = 1e-9, 1e-12
	if !a.IsValid() || !b.IsValid() { // from a nil pointer
		return a.IsValid() == b.IsValid()
	}
	same := true
	switch a.Kind() {
	case reflect.Float64:
		return math.Abs(a.Float()-b.Float()) <= absolute+relative*math.Abs(a.Float())
	case reflect.Pointer:
		return alike(a.Elem(), b.Elem())
	case reflect.Struct:
		for i := range a.NumField() {
			same = same && alike(a.Field(i), b.Field(i))
		}
	case reflect.Slice:
		same = a.Len() == b.Len()
		for i := range a.Len() {
			same = same && alike(a.Index(i), b.Index(i))
		}
	default:
		return reflect.DeepEqual(a.Interface(), b.Interface())
	}
	return same
}
