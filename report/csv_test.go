package report

import (
	"testing"

	"github.com/stickbreak/stickbreak/document"
)

func TestCSVKeepsNumbersAndTextApart(t *testing.T) {
	number := func(remark string, values ...document.Value) document.Cell {
		return document.Cell{Text: "-1", Exact: &document.Exact{Values: values, Remark: remark}}
	}
	got, err := csvOf([][]document.Cell{
		{{Text: "weight"}, {Text: "weight"}, {Text: "=x", Detail: "mm"}},
		{{Text: "\tcmd", Detail: "fleeting"}, number("", document.Value{Number: -0.25}, document.Value{Name: "sd", Number: 1234.5}), number("", document.Value{Number: 1})},
		{{Text: "-1"}, number("constant", document.Value{Number: 2}), number("")},
	})
	const want = "weight,weight note,data_weight,data_weight sd,data_weight note,'=x (mm)\n" + "\"'\tcmd\",fleeting,-0.25,1234.5,,1\n" + "-1,,2,NA,constant,NA\n"
	if got != want || err != nil {
		t.Errorf("got %q, error %v; want %q", got, err, want)
	}
}

func TestOnlyFormulasAreGuarded(t *testing.T) {
	for text, want := range map[string]bool{"=1": true, "+a": true, "-a": true, "@a": true, "\ta": true, "\ra": true, "-1": false, "it's": false, "''a": false, "a=1": false} {
		if got := isFormula(document.Cell{Text: text}); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
