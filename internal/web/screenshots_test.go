package web_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/pentimento/pentimento/examples"
	"github.com/pentimento/pentimento/internal/web"
)

var screenshots = flag.String("screenshots", "", "write screenshots of the page and its reports to this `folder`")

func (p *tab) keep(name string, take chromedp.Action[[]byte]) {
	// Thumbnails are loaded as they come into sight.
	time.Sleep(time.Second)
	content, err := chromedp.Run(p.ctx, take)
	must(p.T, err)
	must(p.T, os.MkdirAll(*screenshots, 0o777))
	must(p.T, os.WriteFile(filepath.Join(*screenshots, name), content, 0o666))
}

func (p *tab) shoot(name string) {
	p.keep(name+".png", chromedp.CaptureScreenshot())
	p.prefer("dark")
	p.keep(name+"-dark.png", chromedp.CaptureScreenshot())
	p.prefer("light")
	p.do(chromedp.EmulateViewport(375, 1400))
	p.keep(name+"-phone.png", chromedp.CaptureScreenshot())
	p.do(chromedp.EmulateViewport(1360, 850))
}

func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("no folder was given with -screenshots")
	}
	p := openTab(t, startServer(t, web.Config{Examples: examples.Files}).URL)
	p.do(chromedp.EmulateViewport(1360, 850))
	p.shoot("welcome")
	p.click("#examples")
	p.await(`$$(".result").length > 1 && !$("#scan-running").checkVisibility()`)
	p.click(`.result[title^="launch-pad"]`)
	p.awaitView("photo")
	p.shoot("viewer")
	for _, view := range []string{"noise", "error-level", "gradient"} {
		p.click(fmt.Sprintf(`[value=%q]`, view))
		p.awaitView(view)
		p.keep(view+".png", chromedp.CaptureScreenshot())
	}
	scanReport, _ := p.download("#scan-report", "case-report.html")

	p.click("#tab-collection")
	folder, _ := writeFiles(t, parts(60)...)
	p.drop(folder)
	p.awaitText("#flagged-count", "flagged")
	p.shoot("collection")
	collectionReport, _ := p.download("#collection-report", "collection-report.html")
	p.click(".tile")
	p.shoot("detail")

	for name, path := range map[string]string{"case-report": scanReport, "collection-report": collectionReport} {
		p.do(chromedp.Navigate("file://" + filepath.ToSlash(path)))
		p.shoot(name)
		p.keep(name+".pdf", chromedp.PrintToPDF())
	}
}
