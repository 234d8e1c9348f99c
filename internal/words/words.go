// Package words writes numbers, lists, labels and commands for people.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// NA stands for a figure that is not available.
const NA = "n/a"

// Int writes n with commas between thousands.
func Int[T int | int64](n T) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes n and a noun with a regular plural: "1 row", "2,145 rows".
func Count[T int | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Int(n) + " " + noun
}

// Fixed writes x to so many decimal places.
func Fixed(x float64, places int) string {
	if math.IsNaN(x) {
		return NA
	}
	text := strconv.FormatFloat(x, 'f', places, 64)
	if strings.Trim(text, "-0.") == "" { // what rounds to zero has no sign
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// Figure writes x to three significant digits.
func Figure(x float64) string { return Beside(x, x) }

// Beside writes x to the decimal place of the third significant digit of scale, so
// that a large value with a small spread keeps the digits that matter.
func Beside(x, scale float64) string {
	scale = math.Abs(scale)
	if !(scale > 0) || math.IsInf(scale, 0) {
		scale = math.Abs(x)
	}
	switch {
	case math.IsNaN(x):
		return NA
	case x == 0:
		return "0"
	case math.IsInf(x, 0):
		return strings.TrimPrefix(fmt.Sprint(x), "+")
	}
	places := 2 - int(math.Floor(math.Log10(scale)))
	if places > 6 || places < -6 {
		return strconv.FormatFloat(x, 'e', min(max(int(math.Floor(math.Log10(math.Abs(x))))+places, 0), 15), 64)
	}
	return Fixed(x, max(places, 0))
}

// Duration writes a rough length of time, in the largest unit of which it has two.
func Duration(d time.Duration) string {
	switch {
	case d >= 2*time.Hour:
		return Count(int(math.Round(d.Hours())), "hour")
	case d >= 2*time.Minute:
		return Count(int(math.Round(d.Minutes())), "minute")
	}
	return Count(int(math.Ceil(d.Seconds())), "second")
}

// Percent writes a probability, and never rounds an uncertain one to 0% or 100%.
func Percent(p float64) string {
	switch {
	case math.IsNaN(p):
		return NA
	case p > 0 && p <= 0.005:
		return "<1%"
	case p >= 0.995 && p < 1-1e-9:
		return ">99%"
	}
	return Fixed(100*p, 0) + "%"
}

// List joins at most limit items: "a, b and c", or "a, b and 5 more".
func List(items []string, limit int) string {
	last := len(items) - 1
	switch {
	case len(items) > limit:
		return strings.Join(items[:limit], ", ") + " and " + Int(len(items)-limit) + " more"
	case last < 1:
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
