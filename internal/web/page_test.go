package web_test

import (
	"encoding/base64"
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/pentimento/pentimento/examples"
	"github.com/pentimento/pentimento/internal/web"
)

func (p *tab) awaitView(view string) {
	p.Helper()
	p.await(`$("#stage").dataset.view === %q && pixel("#stage", 0.5, 0.5)[3] > 0`, view)
}

// awaitChange waits until a canvas shows something else than it did before the action.
func (p *tab) awaitChange(canvas string, action func()) {
	p.Helper()
	evaluate[bool](p, fmt.Sprintf(`!!(window.before = $(%q).toDataURL())`, canvas))
	action()
	p.await(`$(%q).toDataURL() !== window.before`, canvas)
}

// inPhoto returns the expression for the colour at a pixel of the fitted test image, and where that is on the screen.
func (p *tab) inPhoto(x, y float64) (colour string, screenX, screenY float64) {
	size := evaluate[[2]float64](p, `[$("#stage").clientWidth, $("#stage").clientHeight]`)
	scale := 0.95 * math.Min(size[0]/width, size[1]/height)
	x, y = 0.5+(x-width/2)*scale/size[0], 0.5+(y-height/2)*scale/size[1]
	screenX, screenY = p.point("#stage", x, y)
	return fmt.Sprintf(`pixel("#stage", %f, %f).join()`, x, y), screenX, screenY
}

func TestPageListsADroppedFolderWorstFirst(t *testing.T) {
	p := openTab(t, startServer(t, web.Config{}).URL)
	folder, _ := writeFiles(t, imageFile("a-plain.jpg", untouched()), imageFile("b-cut.jpg", untouched()[:300]),
		imageFile("notes.txt", []byte("words")), imageFile("within/z <img src=x onerror=alert(\"é\")>.png", forged()))
	p.drop(folder)
	p.awaitText("#tally", "3 images · 1 tampered · 1 other file skipped")
	p.awaitText(".result .name", `z <img src=x onerror=alert("é")>.png|b-cut.jpg|a-plain.jpg`)
	p.awaitText("#evidence", "Tampered")
	p.await(`pixel(".result canvas", 0.5, 0.5)[3] > 0`)

	p.press(`.result[aria-current]`, kb.ArrowDown)
	p.awaitText("#evidence", "damaged image")
	p.do(chromedp.KeyEvent(kb.ArrowDown))
	p.awaitText("#evidence", "does not prove")
	p.awaitText("#facts", "400 × 300 px")

	_, table := p.download("#scan-csv", "results.csv")
	mustContain(t, table, "path,verdict", "a-plain.jpg,no-evidence")
	path, html := p.download("#scan-report", "case-report.html")
	mustContain(t, html, "z &lt;img", "b-cut.jpg")
	p.click("#scan-clear")
	p.await(`$("#photos-welcome").checkVisibility()`)

	p.do(chromedp.Navigate("file://" + filepath.ToSlash(path)))
	p.await(`$$("img").length === 5 && $$("img").every((image) => image.naturalWidth > 0)`)
	if printed, err := chromedp.Run(p.ctx, chromedp.PrintToPDF()); err != nil || len(printed) < 20_000 {
		t.Errorf("printing gave %d bytes, and the error %v", len(printed), err)
	}
}

func TestPageTakesPastedImagesAndDocuments(t *testing.T) {
	p := openTab(t, startServer(t, web.Config{}).URL)
	for range 2 {
		evaluate[bool](p, fmt.Sprintf(`(() => {
			const clipboardData = new DataTransfer();
			clipboardData.items.add(new File([Uint8Array.from(atob(%q), (c) => c.charCodeAt(0))], "image.jpg"));
			return document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
		})()`, base64.StdEncoding.EncodeToString(turned(untouched()))))
	}
	p.awaitText("#results", "image (2).jpg")
	p.awaitText("#facts", "300 × 400 px")

	_, paths := writeFiles(t, imageFile("paper.pdf", paper(t)))
	p.pick("#pick-files", paths...)
	p.awaitText("#tally", "4 images")
	p.click(".result")
	p.awaitText("#evidence", "paper.pdf#page=2&image=1")
	p.await(`$("#compare").checkVisibility() && pixel("#compare-proof", 0.5, 0.5).join() === "0,0,0,255"`)
}

func TestPageTriesTheExamples(t *testing.T) {
	p := openTab(t, startServer(t, web.Config{Examples: examples.Files}).URL)
	p.click("#examples")
	p.await(`$$(".result").length > 1 && !$("#scan-running").checkVisibility()`)
	p.awaitText("#evidence", "Tampered")
	p.awaitText("#results", "No evidence")
}

func TestPageCancelsAndResumes(t *testing.T) {
	budget, release := spentBudget(t)
	defer release()
	url := startServer(t, web.Config{Budget: budget}).URL
	p := openTab(t, url)
	small := pngOf(landscape(3, 64, 64).YCbCr())
	folder, _ := writeFiles(t, imageFile("a.png", small), imageFile("b.png", small), imageFile("c.png", small))
	p.pick("#pick-folder", folder)
	awaitQueued(t, url, 2)
	p.click("#scan-cancel")
	awaitQueued(t, url, 0)
	p.awaitText("#scan-resume", "3 files left")
	release()
	p.click("#scan-resume")
	p.awaitText("#tally", "3 images")
	p.awaitText("#evidence", "COULD NOT BE EXAMINED")
}

// The checks share a tab, as opening one costs more than any of them.
func TestViewer(t *testing.T) {
	p := openTab(t, startServer(t, web.Config{}).URL)
	_, paths := writeFiles(t, imageFile("forged.png", forged()))
	p.pick("#pick-files", paths...)
	p.awaitView("photo")
	p.await(`$("#compare").checkVisibility()`)
	for _, check := range []func(*tab){checkComparison, checkOverlaysAndViews, checkZoomAndPan, checkIgnoring, checkPhoneAndThemes} {
		check(p)
	}
}

func checkOverlaysAndViews(p *tab) {
	inCopy, _, _ := p.inPhoto(300, 215)
	p.await(`$("#legend").checkVisibility()`)
	p.press("#opacity", kb.End)
	p.await(`[%s].some((colour) => colour === "232,89,12,255" || colour === "43,159,230,255")`, inCopy)
	p.click(`[value="none"]`)
	p.await(`!$("#legend").checkVisibility() && !["232,89,12,255", "43,159,230,255"].includes(%s)`, inCopy)

	for _, view := range []string{"noise", "error-level", "gradient", "photo"} {
		p.awaitChange("#stage", func() { p.click(fmt.Sprintf(`[value=%q]`, view)) })
		p.awaitView(view)
	}
}

func checkZoomAndPan(p *tab) {
	p.press("#stage", "1")
	p.awaitText("#zoom", "100%")
	p.click("#zoom-in")
	p.awaitText("#zoom", "150%")
	const leftEdgeIsCovered = `pixel("#stage", 0.01, 0.5)[3] > 0`
	p.await("!(" + leftEdgeIsCovered + ")")
	x, y := p.point("#stage", 0.5, 0.5)
	p.drag(x, y, x-150, y)
	p.await(leftEdgeIsCovered)
	p.press("#stage", kb.ArrowLeft+kb.ArrowLeft)
	p.await("!(" + leftEdgeIsCovered + ")")
	p.do(chromedp.MouseEvent("mouseWheel", x, y, wheel(-1000)))
	p.await(`parseInt(text("#zoom")) > 1000`)
	p.click(".finding")
	p.await(`parseInt(text("#zoom")) > 250 && parseInt(text("#zoom")) < 450`)
}

func checkComparison(p *tab) {
	p.await(`pixel("#compare-proof", 0.5, 0.5).join() === "0,0,0,255" && pixel("#compare-copy", 0.5, 0.5)[1] > 0`)
	p.await(`[0.1, 0.3, 0.5, 0.7, 0.9].some((x) => pixel("#compare-proof", x, 0.08)[1] > 20)`)
	p.click(`[value="blink"]`)
	p.await(`pixel("#compare-proof", 0.5, 0.5)[1] > 0`)
	for range 2 {
		p.awaitChange("#compare-proof", func() {})
	}
	p.awaitChange("#compare-source", func() { p.press("#compare-copy", "+") })
	p.click(`[value="difference"]`)
}

func checkIgnoring(p *tab) {
	p.click("#zoom-fit")
	p.click("#ignore-draw")
	_, left, top := p.inPhoto(20, 140)
	_, right, bottom := p.inPhoto(385, 290)
	p.drag(right, top, left, bottom)
	p.click("#rescan")
	p.await(`/Left out: 36\d × 15\d px at x (19|20), y (139|140)/.test(text("#evidence"))`)
	p.awaitText("#results", "No evidence")
	p.click("#ignore-clear")
	p.click("#rescan")
	p.awaitText("#results", "Tampered")
	p.press(".findings .link", kb.Enter)
	p.press("#rescan", kb.Enter)
	p.await(`/Left out: .*; /.test(text("#evidence")) && !text("#evidence").includes("Copied area")`)
}

func checkPhoneAndThemes(p *tab) {
	p.do(chromedp.EmulateViewport(360, 740))
	p.await(`[document.documentElement, $("#photos")].every((e) => e.scrollWidth <= 360) && $("#stage").clientWidth > 330`)
	const brightness = `parseInt(getComputedStyle(document.body).backgroundColor.slice(4))`
	p.await(brightness + " > 200")
	p.prefer("dark")
	p.await(brightness + " < 50")
	p.click("#theme")
	p.await(brightness + " > 200")
}

func TestPageUsesTheToken(t *testing.T) {
	url := startServer(t, web.Config{Access: accessAt(t, "127.0.0.1", nil, token)}).URL
	_, paths := writeFiles(t, imageFile("a.png", pngOf(landscape(3, 64, 64).YCbCr())))
	p := openTab(t, url+"/#token="+token)
	p.await(`location.hash === ""`)
	p.pick("#pick-files", paths...)
	p.awaitView("photo")

	evaluate[bool](p, "!sessionStorage.clear()")
	p.do(chromedp.Reload())
	p.pick("#pick-files", paths...)
	p.await(`$("#sign-in").open`)
	p.press("#token", token+kb.Enter)
	p.awaitView("photo")
	// The browser itself logs the refusal that made the page ask.
	for _, message := range p.takeErrors() {
		mustContain(t, message, "401")
	}
}
