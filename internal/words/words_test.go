package words

import (
	"math"
	"testing"
	"time"
)

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{Int(999), "999"}, {Int(1234567), "1,234,567"}, {Int(-123456), "-123,456"},
		{Count(1, "row"), "1 row"}, {Count(2145, "row"), "2,145 rows"},
		{Figure(0.012345), "0.0123"}, {Figure(4321.9), "4322"}, {Figure(1.234e-9), "1.23e-09"},
		{Figure(0), "0"}, {Figure(math.NaN()), "n/a"}, {Figure(math.Inf(1)), "Inf"},
		{Beside(1000.12345, 0.5), "1000.123"}, {Beside(2.5, 0), "2.50"}, {Fixed(-0.004, 2), "0.00"}, {Fixed(-0.4, 1), "-0.4"},
		{Percent(0.005), "<1%"}, {Percent(0.996), ">99%"}, {Percent(1), "100%"}, {Percent(0.25), "25%"},
		{List(nil, 2), ""}, {List([]string{"a"}, 2), "a"}, {List([]string{"a", "b", "c"}, 3), "a, b and c"},
		{List([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
		{Duration(300 * time.Millisecond), "1 second"}, {Duration(119 * time.Second), "119 seconds"},
		{Duration(100 * time.Minute), "100 minutes"}, {Duration(170 * time.Minute), "3 hours"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
