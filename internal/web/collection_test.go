package web_test

import (
	"encoding/base64"
	"fmt"
	"image"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/web"
)

const stained = "=stained.png"

// parts returns n noisy pictures of one scene, then one with a stain, a damaged file and a note.
func parts(n int) (files []file) {
	const side = 64
	rng := rand.New(rand.NewPCG(7, 8))
	for i := range n + 1 {
		m, name := landscape(4, side, side), fmt.Sprintf("part-%02d.png", i)
		if forge.AddNoise(rng, m, 3); i == n {
			name = stained
			for y := 20; y < 34; y++ {
				clear(m.Y.Row(y)[36:50])
			}
		}
		files = append(files, imageFile(name, pngOf(m.YCbCr())))
	}
	files = append(files, imageFile("cut.jpg", untouched()[:300]), imageFile("notes.txt", []byte("words")))
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return files
}

func TestOutliersAnswersAsTheCommandLinePrints(t *testing.T) {
	root := startServer(t, web.Config{}).URL + "/api/v1/"
	files := parts(20)
	folder, _ := writeFiles(t, files...)
	t.Chdir(folder)
	out := t.TempDir()
	survey, records, _ := strings.Cut(post(t, root+"outliers", files...).expect(t, 200, `"outlier":true`, "damaged").body, "\n")
	mustContain(t, survey, `{"survey":{"threshold":`)
	if want := strings.NewReplacer(`"./`, `"`, `".\\`, `"`).Replace(commandLine(t, "outliers", "--json", "--out", out, ".")); records != want {
		t.Errorf("HTTP gave\n%s\nand the command line\n%s", records, want)
	}
	html, err := os.ReadFile(filepath.Join(out, batch.ReportName))
	must(t, err)
	mustContain(t, string(html), "Collection report", stained, "orange where it is unusual")
	post(t, root+"outliers", files[:5]...).expect(t, 422, "too few images")
	post(t, root+"outliers?progress=true", files[:5]...).expect(t, 200, `{"progress":`, `{"failure":"too few images`)
	post(t, root+"outliers", imageFile("notes.txt", nil)).expect(t, 422, "no images")
	post(t, root+"outliers/report", file{"results", "", []byte(records)}).expect(t, 422, "survey")
}

func TestCollectionView(t *testing.T) {
	p := openTab(t, startServer(t, web.Config{}).URL)
	p.click("#tab-collection")
	few, _ := writeFiles(t, parts(3)...)
	p.drop(few)
	p.awaitText("#notice", "too few images")

	folder, _ := writeFiles(t, parts(20)...)
	p.drop(folder)
	p.awaitText("#flagged-count", " of 21 images flagged")
	flagged := evaluate[int](p, `parseInt(text("#flagged-count"))`)
	p.awaitText(".tile.flagged", stained)
	p.await(`pixel(".tile canvas", 0.67, 0.42)[0] > 100`)
	p.click("#show-maps")
	p.await(`[pixel(".tile canvas", 0.67, 0.42)].some(([red, , , alpha]) => red < 60 && alpha > 0)`)

	p.press(".tile", kb.Enter)
	p.awaitText("#detail", stained)
	p.await(`pixel("#detail-stage", 0.5, 0.5)[3] > 0`)
	p.do(chromedp.KeyEvent(kb.Escape))

	_, table := p.download("#collection-csv", "flagged.csv")
	if mustContain(t, table, stained+",true,"); strings.Count(table, "\n") != 1+flagged {
		t.Errorf("the flagged list is\n%s", table)
	}
	p.press("#threshold", kb.Home)
	p.awaitText("#flagged-count", "21 of 21")
	_, html := p.download("#collection-report", "collection-report.html")
	if mustContain(t, html, "Moved by hand", "cut.jpg"); strings.Count(html, "data:image/jpeg") != 2*21 {
		t.Errorf("the report has %d pictures", strings.Count(html, "data:image/jpeg"))
	}
	p.click("#threshold-reset")
	p.click(`[value="flagged"]`)
	p.await(`$$(".tile").length === %d`, flagged)
	p.click(`[value="unread"]`)
	p.awaitText(".tile", "cut.jpg")

	p.click("#collection-clear")
	p.pick("#pick-reference-folder", folder)
	p.awaitText("#references", "reference files")
	p.drop(few)
	p.awaitText("#flagged-count", "of 4 images")
}

// The results here are made up, as only the page is under test.
func TestGalleryBuildsOnlyWhatIsInSight(t *testing.T) {
	const images = 10_000
	thumbnail := "data:image/png;base64," + base64.StdEncoding.EncodeToString(pngOf(image.NewGray(image.Rect(0, 0, 8, 8))))
	mux := http.NewServeMux()
	mux.Handle("/", web.New(web.Config{Budget: batch.NewBudget(0)}))
	mux.HandleFunc("/api/v1/outliers", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, `{"survey":{"threshold":9899.5,"summary":"","settings":[]}}`)
		for i := range images {
			fmt.Fprintf(w, `{"path":"image-%d.png","score":%[1]d,"outlier":%t,"thumbnail":%q}`+"\n", i, i >= 9900, thumbnail)
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p := openTab(t, server.URL)
	p.click("#tab-collection")
	_, paths := writeFiles(t, imageFile("a.png", nil))
	p.drop(paths...)
	p.awaitText("#flagged-count", "100 of 10,000")
	p.awaitText(".tile", "image-9999.png")
	p.press(".tile", kb.ArrowRight)
	p.await(`document.activeElement.innerText.includes("image-9998.png")`)
	p.await(`($("#gallery").scrollTop = 1e9) && text(".tile").includes("image-0.png") && $$(".tile").length < 100`)
}
