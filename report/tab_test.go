package report_test

import (
	"cmp"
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

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stickbreak/stickbreak/internal/testenv"
)

// A tab shows one report in Chromium.
type tab struct {
	*testing.T
	ctx context.Context
	// downloads is the folder to which it saves.
	downloads string
}

func openBrowser(t *testing.T) tab {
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
	b := tab{t, ctx, t.TempDir()}
	b.allow()
	return b
}

func evaluate[T any](b tab, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// watch records the page's console messages and requests, and returns a function that
// lists them. It logs a last message and waits for it, so that none is still on its way.
func (b tab) watch() func() []string {
	b.Helper()
	const last = "end of the test"
	messages := chromedp.Console(b.ctx)
	var lock sync.Mutex
	var requests []string
	if err := chromedp.Listen(b.ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(sent.Request.URL, "data:") {
			lock.Lock()
			defer lock.Unlock()
			requests = append(requests, sent.Request.URL)
		}
	}); err != nil {
		b.Fatal(err)
	}
	return func() (seen []string) {
		evaluate[bool](b, fmt.Sprintf("console.log(%q), true", last))
		for message, err := range messages {
			if err != nil {
				b.Fatal(err)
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

func (b tab) text(selector string) string {
	b.Helper()
	return evaluate[string](b, fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

func (b tab) wantText(selector string, parts ...string) {
	b.Helper()
	text := b.text(selector)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.Errorf("%s lacks %q: %.300q", selector, part, text)
		}
	}
}

// pick chooses a group by its place in the list, in which 0 is all of them together.
func (b tab) pick(place int) {
	b.Helper()
	b.do(chromedp.Focus(chromedp.CSS("#group")), chromedp.KeyEvent(kb.Home+strings.Repeat(kb.ArrowDown, place)))
}

// save presses a button, and returns the name and the content of the file that it saves.
func (b tab) save(button string) (name string, content []byte) {
	b.Helper()
	done := func(p browser.EventDownloadProgress) bool { return p.State == browser.DownloadProgressStateCompleted }
	if _, err := chromedp.Run(b.ctx, chromedp.WaitEvent(browser.DownloadProgress, done, chromedp.Click(chromedp.CSS(button)))); err != nil {
		b.Fatalf("%s: %v", button, err)
	}
	paths, _ := filepath.Glob(filepath.Join(b.downloads, "*"))
	if len(paths) != 1 {
		b.Fatalf("%s saved %q", button, paths)
	}
	content, err := os.ReadFile(paths[0])
	if err = cmp.Or(err, os.Remove(paths[0])); err != nil {
		b.Fatal(err)
	}
	return filepath.Base(paths[0]), content
}

// clipboard returns what it holds of a MIME type.
func (b tab) clipboard(mime string) string {
	b.Helper()
	return evaluate[string](b, fmt.Sprintf("navigator.clipboard.read().then(([item]) => item.getType(%q)).then((blob) => blob.text())", mime))
}

// open shows a page afresh in a window of a width, and returns its address.
func (b tab) open(html string, width int64) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(html), 0o600); err != nil {
		b.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	b.do(chromedp.EmulateViewport(width, 900), chromedp.Navigate(address))
	return address
}

// allow lets the tab save files and read the clipboard.
func (b tab) allow() {
	b.Helper()
	b.do()
	_, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads, EventsEnabled: new(true),
	})
	_, err2 := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted,
	})
	if err = cmp.Or(err, err2); err != nil {
		b.Fatal(err)
	}
}
