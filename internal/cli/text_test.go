package cli

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/stickbreak/stickbreak/document"
)

func TestSummaryIsSafeAndLegibleWithManyOddGroups(t *testing.T) {
	const column = "v\x1b[2J\u009b"
	data := column + ",g\n"
	for i := range 600 {
		data += fmt.Sprintf("%d.%d,\"群\x1b]0;\a\u202e\n%d%s\"\n", i%2*20+i%3, i*37%101, i%138, strings.Repeat("long", 20))
	}
	var out bytes.Buffer
	fit := func(column string) int {
		args := []string{"fit", "-", "--values", column, "--group", "g", "--draws", "20", "--warmup", "50", "-o", filepath.Join(t.TempDir(), "a.sbfit")}
		return Main(args, strings.NewReader(data), &out, &out)
	}
	if status := fit(column); status != exitDone || !strings.Contains(out.String(), "largest of 138 groups") {
		t.Fatalf("exit status %d: %s", status, &out)
	}
	for line := range strings.Lines(out.String()) {
		if !strings.Contains(line, "a.sbfit") && runewidth.StringWidth(line) > document.Width+10 {
			t.Errorf("too wide: %s", line)
		}
	}
	if status := fit(column + "x"); status != exitUsage {
		t.Fatalf("exit status %d: %s", status, &out)
	}
	if strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
		t.Errorf("a control character got through: %q", &out)
	}
}
