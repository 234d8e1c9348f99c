package report_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

func openBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium does not start as root without it
	}
	ctx, stopTimer := context.WithTimeout(context.Background(), 90*time.Second)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopTimer()
	})
	return ctx
}

func evaluate[T any](ctx context.Context, t *testing.T, expression string) T {
	t.Helper()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func do(ctx context.Context, t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(ctx, steps...); err != nil {
		t.Fatal(err)
	}
}

// watch records the page's console messages and requests, and returns a function that
// lists them. It logs a last message and waits for it, so that none is still on its way.
func watch(ctx context.Context, t *testing.T) func() []string {
	t.Helper()
	const last = "end of the test"
	messages := chromedp.Console(ctx)
	var lock sync.Mutex
	var requests []string
	if err := chromedp.Listen(ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(sent.Request.URL, "data:") {
			lock.Lock()
			defer lock.Unlock()
			requests = append(requests, sent.Request.URL)
		}
	}); err != nil {
		t.Fatal(err)
	}
	return func() (seen []string) {
		evaluate[bool](ctx, t, fmt.Sprintf("console.log(%q), true", last))
		for message, err := range messages {
			if err != nil {
				t.Fatal(err)
			}
			if message.Text == last {
				break
			}
			seen = append(seen, message.String())
		}
		lock.Lock()
		defer lock.Unlock()
		return append(seen, requests...)
	}
}

func TestPageInBrowser(t *testing.T) {
	ctx := openBrowser(t)
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page(t, samples["one angle"].fit(t))), 0o600); err != nil {
		t.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	seen := watch(ctx, t)
	do(ctx, t, chromedp.EmulateViewport(1200, 900), chromedp.Navigate(address))

	// The hostile name sorts first, after the choice of all groups.
	do(ctx, t, chromedp.Focus(chromedp.CSS("#group")), chromedp.KeyEvent(kb.ArrowDown),
		chromedp.WaitVisible(chromedp.CSS("#picked .wide svg")), chromedp.WaitNotVisible(chromedp.CSS("#pooled")))
	for _, selector := range []string{"#group :checked", "#picked p", "#picked .wide svg", "tr.picked th"} {
		if text := evaluate[string](ctx, t, fmt.Sprintf("document.querySelector(%q).textContent", selector)); !strings.Contains(text, hostile) {
			t.Errorf("%s does not show the group's name as text: %.200q", selector, text)
		}
	}
	if n := evaluate[int](ctx, t, `document.querySelectorAll("img").length`); n != 0 {
		t.Errorf("a group's name made %d images", n)
	}

	centre := evaluate[[]float64](ctx, t, `{
		const svg = document.querySelector("#picked .wide svg");
		svg.scrollIntoView({ block: "center" });
		const box = svg.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2];
	}`)
	// Scrolling hides the tip, so the pointer waits for it to end.
	if _, err := chromedp.Run(ctx, chromedp.Evaluate[float64](
		`new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))`, chromedp.EvalAwaitPromise)); err != nil {
		t.Fatal(err)
	}
	do(ctx, t, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, centre[0], centre[1]), chromedp.WaitVisible(chromedp.CSS("#tip")))
	if text := evaluate[string](ctx, t, `document.getElementById("tip").textContent`); !strings.Contains(text, "<quantity> & no. 1 4") {
		t.Errorf("the tip in the middle of 0 to 90 degrees is %q", text)
	}

	do(ctx, t, chromedp.EmulateViewport(360, 740), chromedp.WaitVisible(chromedp.CSS("#picked .narrow svg")))
	if width := evaluate[int](ctx, t, `document.documentElement.scrollWidth`); width > 360 {
		t.Errorf("on a phone 360 pixels wide, the page is %d wide", width)
	}

	if got := seen(); !slices.Equal(got, []string{address}) {
		t.Errorf("want a silent console and one request, for the page itself; got %q", got)
	}
}
