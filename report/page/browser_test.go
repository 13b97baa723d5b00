package page_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"dlxbench/report/page"
	"dlxbench/result"
)

func findChromium(t *testing.T) string {
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("these tests need Chromium: apt-get install chromium, brew install --cask google-chrome, or set CHROMIUM to its path")
	return ""
}

func newBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	limited, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	allocator, release := chromedp.NewExecAllocator(limited, options...)
	browser, cancel := chromedp.NewContext(allocator)
	t.Cleanup(func() { _ = chromedp.Cancel(browser); cancel(); release(); stop() })
	must(t, chromedp.Do(browser))
	return browser
}

// tab is an open report. Any console message, exception or request fails its test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func open(browser context.Context, t *testing.T, r *result.Result, width int64, withScript bool) tab {
	return openFile(browser, t, written(t, func(w io.Writer) error { return page.Write(w, r) }), width, withScript)
}

// written returns the path of a page.
func written(t *testing.T, write func(io.Writer) error) string {
	path := filepath.Join(t.TempDir(), "report.html")
	file, err := os.Create(path)
	must(t, err)
	must(t, write(file))
	must(t, file.Close())
	return path
}

func openFile(browser context.Context, t *testing.T, path string, width int64, withScript bool) tab {
	ctx, cancel := chromedp.NewContext(browser)
	console, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range console {
			if err == nil {
				t.Errorf("the console has %+v", message)
			}
		}
	})
	var urls []string
	listening.Go(func() {
		for event, err := range requests {
			if err == nil && event.Request.URL != "data:," {
				urls = append(urls, filepath.Base(event.Request.URL))
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		if listening.Wait(); !slices.Equal(urls, []string{"report.html"}) {
			t.Errorf("the page requested %q", urls)
		}
	})
	_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !withScript})
	must(t, err)
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(width, 5000), chromedp.Navigate("file://"+path)))
	return tab{t, ctx}
}

func read[T any](page tab, expression string) T {
	page.t.Helper()
	value, err := chromedp.Run(page.ctx, chromedp.Evaluate[T](expression))
	must(page.t, err)
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
