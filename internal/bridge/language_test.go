package bridge

import "testing"

func TestAdviceIsInTheCallersLanguage(t *testing.T) {
	for _, c := range []struct{ message, python, r string }{
		{`set Options.Unit = "deg", or Control.MaxTime`, "give `unit=\"deg\"`, or `max_time`", "give `unit = \"deg\"`, or `max_time`"},
		{`Format.NA = []string{"-9", "007", "a"}`, "`na=[-9, \"007\", \"a\"]`", "`na = c(-9, \"007\", \"a\")`"},
		{"Format.NoHeader = true", "`no_header=True`", "`no_header = TRUE`"},
		{"Options.Kind = Circular or Axial", "`circular` or `axial`", "`circular` or `axial`"},
		{"give --resolution 0. Or --kernel logistic-normal", "give `resolution=0`. Or `kernel=\"logistic-normal\"`", "give `resolution = 0`. Or `kernel = \"logistic-normal\"`"},
		{"--complete-rows skips them, with -o", "`complete_rows` skips them, with `output`", "`complete_rows` skips them, with `output`"},
		{"`--loss binder` is finer", "`loss=\"binder\"` is finer", "`loss = \"binder\"` is finer"},
		{"/a b/fit.sbfit is rough: `stickbreak resume \"/a b/fit.sbfit\"`", "the fit is rough: `fit.resume()`", "the fit is rough: `fit <- resume(fit)`"},
		{"`stickbreak estimate --at` or `stickbreak summary --json`", "`fit.estimate(at=...)` or `fit.summary()`", "`estimate(fit, at = ...)` or `summary(fit)`"},
	} {
		for language, want := range map[Language]string{Python: c.python, R: c.r} {
			request := Request{Language: language, Names: map[string]string{"/a b/fit.sbfit": "the fit"}}
			if got := request.Reword(c.message); got != want {
				t.Errorf("%s\nbecame %s\n  want %s", c.message, got, want)
			}
		}
	}
}

func TestUsersTextIsNotReworded(t *testing.T) {
	const message = "column \"--seed 1\" of a--b and x-o, in “--group” and \"`stickbreak fit`\""
	if got := (&Request{Language: R}).Reword(message); got != message {
		t.Errorf("became %s", got)
	}
}
