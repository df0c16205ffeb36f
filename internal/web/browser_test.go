package web_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var stopBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

func findBrowser() string {
	for _, name := range []string{cmp.Or(os.Getenv("CHROMIUM"), "chromium"), "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// sharedBrowser has a fresh profile. chromedp turns the sandbox off for root alone.
var sharedBrowser = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findBrowser()), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, free := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator)
	stopBrowser = func() {
		_ = chromedp.Cancel(ctx)
		free()
	}
	return ctx, chromedp.Do(ctx, chromedp.Navigate("about:blank"))
})

// tab is a page in Chromium. Anything that the page logs as an error fails the test.
type tab struct {
	*testing.T
	ctx       context.Context
	downloads string

	mutex  sync.Mutex
	errors []string
}

func openTab(t *testing.T, url string) *tab {
	if findBrowser() == "" {
		t.Skip("no browser: install chromium, or name one in the variable CHROMIUM")
	}
	shared, err := sharedBrowser()
	must(t, err)
	p := &tab{T: t, downloads: t.TempDir()}
	var closeTab func()
	p.ctx, closeTab = chromedp.NewContext(shared, chromedp.WithListener(p.hear))
	t.Cleanup(func() {
		closeTab()
		for _, message := range p.takeErrors() {
			t.Errorf("console: %s", message)
		}
	})
	p.do(chromedp.EmulateViewport(1280, 800))
	p.prefer("light")
	_, err = chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: p.downloads})
	must(t, err)
	p.do(chromedp.Navigate(url))
	return p
}

func (p *tab) hear(event any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		p.errors = append(p.errors, fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception.Description))
	case *runtime.EventConsoleAPICalled:
		p.errors = append(p.errors, fmt.Sprint("console.", e.Type))
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			p.errors = append(p.errors, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

func (p *tab) takeErrors() (errors []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	errors, p.errors = p.errors, nil
	return errors
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	must(p.T, chromedp.Do(p.ctx, steps...))
}

// prefer sets the system's theme, and turns animation off.
func (p *tab) prefer(theme string) {
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: theme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
	must(p.T, err)
}

// scriptHelpers are in scope in every expression. pixel takes its place as shares of a canvas.
const scriptHelpers = `const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];
	const text = (s) => $$(s).map((e) => e.innerText).join("|");
	const pixel = (s, x, y) => [...$(s).getContext("2d").getImageData($(s).width * x, $(s).height * y, 1, 1).data];`

func evaluate[T any](p *tab, expression string) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T]("(async () => {"+scriptHelpers+"return "+expression+"})()", chromedp.EvalAwaitPromise))
	must(p.T, err)
	return value
}

// await waits until an expression is true.
func (p *tab) await(format string, args ...any) {
	p.Helper()
	expression := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(longWait); !evaluate[bool](p, "!!("+expression+")"); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("never true: %s\nThe page says:\n%s", expression, evaluate[string](p, "document.body.innerText"))
		}
	}
}

func (p *tab) awaitText(selector, want string) {
	p.Helper()
	p.await("text(%q).includes(%q)", selector, want)
}

// point returns a place within an element, given as shares of its size.
func (p *tab) point(selector string, x, y float64) (float64, float64) {
	p.Helper()
	p.await("$(%q)?.checkVisibility()", selector)
	box := evaluate[[4]float64](p, fmt.Sprintf(`($(%[1]q).scrollIntoView({block: "nearest"}), [$(%[1]q).getBoundingClientRect()].flatMap((r) => [r.x, r.y, r.width, r.height]))`, selector))
	return box[0] + x*box[2], box[1] + y*box[3]
}

func (p *tab) click(selector string) {
	p.Helper()
	p.do(chromedp.MouseClickXY(p.point(selector, 0.5, 0.5)))
}

func (p *tab) drag(fromX, fromY, toX, toY float64) {
	p.Helper()
	p.do(chromedp.MouseEvent("mousePressed", fromX, fromY, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent("mouseMoved", toX, toY, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", toX, toY, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func (p *tab) press(selector, keys string) {
	p.Helper()
	p.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

func (p *tab) pick(selector string, paths ...string) {
	p.Helper()
	p.do(chromedp.SetUploadFiles(chromedp.CSS(selector), paths))
}

func (p *tab) drop(paths ...string) {
	p.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		_, err := chromedp.Call(p.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 200, Y: 300, Data: data})
		must(p.T, err)
	}
}

// download clicks a button, and returns the path and the content of the file that it saves.
func (p *tab) download(selector, name string) (path, content string) {
	p.Helper()
	p.click(selector)
	path = filepath.Join(p.downloads, name)
	eventually(p.T, name, func() bool {
		data, _ := os.ReadFile(path)
		content = string(data)
		return content != ""
	})
	return path, content
}

func wheel(delta float64) chromedp.MouseOption {
	return func(event *input.DispatchMouseEventParams) { event.DeltaX, event.DeltaY = 1, delta }
}
