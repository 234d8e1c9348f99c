package cli

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stickbreak/stickbreak/internal/bridge"
	"github.com/stickbreak/stickbreak/internal/testenv"
)

// call answers a request in a new folder of that name. It gives each event to react, with the
// program's stdin, and returns the folder and the text of the last event of each kind.
func call(t *testing.T, name string, request bridge.Request, react func(bridge.Event, io.WriteCloser)) (string, map[bridge.Kind]string) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), name)
	check(t, os.Mkdir(folder, 0o700))
	text, err := json.Marshal(request)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(folder, "request.json"), text, 0o600))
	stdin, control := io.Pipe()
	defer control.Close()
	events, stdout := io.Pipe()
	go func() {
		Main([]string{"call", folder}, stdin, stdout, io.Discard)
		stdout.Close()
	}()
	told := map[bridge.Kind]string{}
	for decoder := json.NewDecoder(events); decoder.More(); {
		var event bridge.Event
		check(t, decoder.Decode(&event))
		told[event.Kind] = event.Text
		react(event, control)
	}
	return folder, told
}

func endlessRequest(t *testing.T) bridge.Request {
	return bridge.Request{
		Protocol: bridge.Protocol, Language: bridge.Python, Live: true, Command: "fit", Arguments: []string{testenv.Testdata("example41.csv")},
		Options: map[string][]string{
			"angles": {"theta"}, "unit": {"rad"}, "draws": {"1000"}, "thin": {"10000"}, "output": {filepath.Join(t.TempDir(), "a.sbfit")},
		},
	}
}

func TestACallerCanStopARunAndKeepItsFit(t *testing.T) {
	t.Parallel()
	for _, dies := range []bool{false, true} {
		request := endlessRequest(t)
		folder, told := call(t, "stickbreak-1", request, func(e bridge.Event, stdin io.WriteCloser) {
			switch {
			case !strings.Contains(e.Text, "sweep"):
			case dies:
				check(t, stdin.Close())
			default:
				_, err := io.WriteString(stdin, "\n")
				check(t, err)
			}
		})
		if _, done := told[bridge.Done]; !done || !strings.Contains(told[bridge.Unconverged], "`fit.resume()`") || !isFit(request.Options["output"][0]) {
			t.Errorf("the events were %q", told)
		}
		if _, err := os.Stat(folder); (err != nil) != dies {
			t.Errorf("the caller died: %v; its folder: %v", dies, err)
		}
	}
}

func TestABadCallIsRefusedAndItsFolderKept(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		folder string
		change func(*bridge.Request)
		kind   bridge.Kind
		text   string
	}{
		{"thesis", func(*bridge.Request) {}, bridge.Invalid, "not the folder of a call"},
		{"stickbreak-1", func(r *bridge.Request) { r.Protocol++ }, bridge.Mismatched, "different releases"},
		{"stickbreak-1", func(r *bridge.Request) { r.Command = "divine" }, bridge.Mismatched, "no command"},
		{"stickbreak-1", func(r *bridge.Request) { r.Options["tempering"] = nil }, bridge.Mismatched, "no option tempering"},
		{"stickbreak-1", func(r *bridge.Request) { r.Options["max_time"] = []string{"soon"} }, bridge.Invalid, "`max_time` cannot be \"soon\": give a number of seconds"},
	} {
		request := endlessRequest(t)
		c.change(&request)
		folder, told := call(t, c.folder, request, func(_ bridge.Event, stdin io.WriteCloser) {
			if c.folder == "thesis" {
				check(t, stdin.Close())
			}
		})
		if _, err := os.Stat(folder); err != nil || !strings.Contains(told[c.kind], c.text) {
			t.Errorf("the events were %q, and the folder: %v; want %s %q", told, err, c.kind, c.text)
		}
	}
}
