package table

import (
	"fmt"
	"testing"
)

func TestGapsAndLimitsAreRead(t *testing.T) {
	incomplete := Request{Numbers: []string{"a", "b"}, Incomplete: true}
	for text, want := range map[string]string{
		"a,b\n<0.5,1\n2,> 3\n≤4,≥5\n<=6,>=-7\n":  "[[0.5 2 4 6] [1 3 5 -7]] map[0:[1 0 1 1] 1:[0 2 2 2]] [1 2 3 4]",
		"a;b\n<0,5;1,5\n2,25;＜3\n":               "[[0.5 2.25] [1.5 3]] map[0:[1 0] 1:[0 1]] [1 2]",
		"a,b\n<LOD,bdl\n1,2\n< DL,b.d.l.\n":      "[[NaN 1 NaN] [NaN 2 NaN]] map[0:[1 0 1] 1:[1 0 1]] [1 2 3]",
		"a,b\n1 mg,\n<2 mg,3\nNA,NA\n,4\n":       "[[1 2 NaN] [NaN 3 4]] map[0:[0 1 0]] [1 2 4]",
		"id,a,b\np,1,\nq,<2,3\nr,3,4\nTotal,6,7": "[[1 2 3] [NaN 3 4]] map[0:[0 1 0]] [1 2 3]",
	} {
		got, err := readString(text, incomplete, Options{})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if have := fmt.Sprint(got.Numbers, got.Bounds, got.Row); have != want {
			t.Errorf("%q gives %s, want %s", text, have, want)
		}
	}
}

func TestCompleteRowsKeepLimits(t *testing.T) {
	got := must(readString("a,b\n<1,2\n3,\n,4\n", Request{Numbers: []string{"a", "b"}, Incomplete: true}, Options{CompleteRows: true}))
	if have := fmt.Sprint(got.Numbers, got.Bounds, got.Skipped); have != "[[1] [2]] map[0:[1]] 2" {
		t.Errorf("got %s", have)
	}
}

func TestCovariatesMustBeMeasured(t *testing.T) {
	req := Request{Numbers: []string{"a", "b"}, Given: []string{"x:y"}, Incomplete: true}
	got := must(readString("x,y,a,b\n1,2,3,\n,2,3,\n4,5,6,7\n", req, Options{}))
	if have := fmt.Sprint(got.Numbers, got.Given, got.Row, got.Missing); have != "[[3 6] [NaN 7] [1 4] [2 5]] 2 [1 3] [{x 1 }]" {
		t.Errorf("got %s", have)
	}
	for cell, fragment := range map[string]string{"deep": "--group", "<5": "is a limit"} {
		_, err := readString("x,y,a,b\n1,2,3,4\n"+cell+",2,3,4\n", req, Options{})
		checkError(t, err, "row 2", `"x"`, fragment)
	}
	if got = must(readString("y,x\n1,2\n", Request{Numbers: req.Numbers, Given: []string{"x", "y"}, GivenAlone: true}, Options{})); fmt.Sprint(got.Numbers) != "[[2] [1]]" {
		t.Errorf("covariates alone give %v", got.Numbers)
	}
}

func TestVagueLimitsAreRefused(t *testing.T) {
	for cell, fragment := range map[string]string{"trace": "as in <0.5", "<": "as in <0.5", "n.d.": "two things"} {
		_, err := readString("a\n1\n"+cell+"\n", Request{Numbers: []string{"a"}, Incomplete: true}, Options{})
		checkError(t, err, "row 2", fragment)
	}
}
