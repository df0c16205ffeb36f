package manifest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// inFolder makes the files in a new working folder.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func expect(t *testing.T, path string, opts Options, want ...Row) {
	t.Helper()
	for i, row := range want {
		want[i].Image, want[i].Mask = filepath.FromSlash(row.Image), filepath.FromSlash(row.Mask)
	}
	if got, err := Read(t.Context(), path, opts); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

const clean = "set,image,label,mask,mask_covers,group,method\ns,a/é 1.jpg,1,m.png,both,g,clone\ns,b.jpg,0,,,g,\n"

func TestManifestsAsTheyAreSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	for name, text := range map[string]string{
		"clean":              clean,
		"Excel in Europe":    "\uFEFFsep=;\r\n" + strings.NewReplacer(",1,", ";1,00;", ",", ";", "\n", "\r\n").Replace(clean),
		"Excel Unicode text": wide,
		"old Macintosh":      strings.ReplaceAll(clean, "\n", "\r"),
		"title and gaps":     "My \"best\" photos, 2026\n,,,\n" + strings.ReplaceAll(clean, "\n", ",,\n\n , ,\n") + "# the end\n",
		"other forms":        strings.NewReplacer(",1,", ",1E+00,", "s,b.jpg,0,,,g", "ｓ,b.jpg,０,,,g.").Replace(clean),
		"joined to itself":   clean + clean,
		"typed":              "Label, File name, Mask, Mask Covers, SET, Scene, Method, Notes\nForged, \"a\\é 1.jpg\", ./m.png , Both, s, g, clone, x\nFALSE, b.jpg, NA, , S, G",
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"d/m.csv": text})
			expect(t, "d/m.csv", Options{},
				Row{Image: "d/a/é 1.jpg", Mask: "d/m.png", Forged: true, MaskCoversBoth: true, Group: "g", Set: "s", Method: "clone"},
				Row{Image: "d/b.jpg", Group: "g", Set: "s"})
		})
	}
}

func TestMICCLayout(t *testing.T) {
	inFolder(t, map[string]string{"MICC-F2000/groundtruthDB_2000.txt": "DSC_0535_scale.jpg\t0\r\nDSC_0535tamp1.jpg    1\r\n\r\n"})
	for _, path := range []string{"MICC-F2000", "MICC-F2000/groundtruthDB_2000.txt"} {
		expect(t, path, Options{}, Row{Image: "MICC-F2000/DSC_0535_scale.jpg"}, Row{Image: "MICC-F2000/DSC_0535tamp1.jpg", Forged: true})
	}
}

func TestFolderForEachClass(t *testing.T) {
	inFolder(t, map[string]string{
		"d/Au/x/a.jpg": "", "d/Au/notes.txt": "", "d/Tp/b.jpg": "", "d/Tp/b_mask.png": "", "d/Tp/face_mask.png": "", "d/masks/c.png": "",
		"pets/cats/a.jpg": "", "pets/dogs/b.jpg": "",
	})
	expect(t, "d", Options{}, Row{Image: "d/Au/x/a.jpg"}, Row{Image: "d/Tp/b.jpg", Mask: "d/Tp/b_mask.png", Forged: true}, Row{Image: "d/Tp/face_mask.png", Forged: true})
	expect(t, "pets", Options{Forged: "Dogs"}, Row{Image: "pets/cats/a.jpg"}, Row{Image: "pets/dogs/b.jpg", Forged: true})
	if _, err := Read(t.Context(), "pets", Options{}); err == nil || !strings.Contains(err.Error(), "--forged") {
		t.Errorf("unknown classes give %v", err)
	}
}

func TestSets(t *testing.T) {
	inFolder(t, map[string]string{"m.csv": "image,label,set\na.jpg,1,x\nb.jpg,0,Y\n"})
	expect(t, "m.csv", Options{Sets: []string{"y"}}, Row{Image: "b.jpg", Set: "Y"})
	if _, err := Read(t.Context(), "m.csv", Options{Sets: []string{"z"}}); err == nil || !strings.Contains(err.Error(), `["x" "Y"]`) {
		t.Errorf("an unknown set gives %v", err)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "no images",
		"picture,verdict\na.jpg,1":            `"image" and "label"`,
		"image,label\n\na.jpg,maybe":          `line 3: the label "maybe"`,
		"image,label\na.jpg,10":               `the label "10"`,
		"image,label\na.jpg":                  "label is empty",
		"image,label\n,1":                     "no image is named",
		"image,label\na,b.jpg,1":              "put quotes",
		"image,label\na.jpg,1\na.jpg,0":       "both as forged and as untouched",
		"image,label,Label\na.jpg,1,0":        "two columns",
		"image,label\ncaf\xe9.jpg,1":          "UTF-8",
		"image,label\n\"a.jpg,1\nb.jpg,0":     "line 2",
		"image,label,mask_covers\na.jpg,1,up": "target or both",
		"PK\x03\x04\x00":                      "as CSV",
	} {
		inFolder(t, map[string]string{"m.csv": text})
		if _, err := Read(t.Context(), "m.csv", Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clean)
	f.Add("a.jpg 1\nb.jpg 0")
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := parse(text, "d", Options{})
		if slices.ContainsFunc(rows, func(r Row) bool { return r.Image == "" }) {
			t.Error("a row has no image")
		}
	})
}
