package batch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/pentimento/pentimento/internal/imagefile"
)

const jpegStart = "\xff\xd8\xff\xe0"

func link(t *testing.T, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if err := os.Symlink(pair[1], pair[0]); err != nil {
			t.Skip("no links here:", err)
		}
	}
}

func pathsOf(inputs []Input) (paths []string) {
	for _, in := range inputs {
		paths = append(paths, filepath.ToSlash(in.Path))
	}
	return paths
}

func TestList(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "in/B.JPG", "", "in/notes.txt", "text", "in/no-extension", jpegStart, "in/._B.JPG", "\x00\x05\x16\x07",
		"in/sub/paper.pdf", "%PDF-1.4", "in/sub/c.png", "", "elsewhere/d.png", "", "beside.png", "")
	link(t, "in/sub/loop", "..", "in/up", "..", "in/alias", "sub", "in/more", "../elsewhere", "in/gone.png", "nowhere", "in/self", "self")
	inputs, skipped, err := List(t.Context(), []string{"in", "./in/B.JPG", "missing", "in/notes.txt"}, ListOptions{})
	check(t, err)
	want := []string{"in/B.JPG", "in/gone.png", "in/no-extension", "in/notes.txt", "in/sub/c.png", "in/more/d.png", "missing"}
	if got := pathsOf(inputs); !slices.Equal(got, want) || skipped != 3 {
		t.Fatalf("listed %q and skipped %d", got, skipped)
	}
	if _, err := inputs[6].Read(t.Context()); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if inputs, _, _ = List(t.Context(), []string{"in/sub"}, ListOptions{Documents: true}); len(inputs) != 2 {
		t.Errorf("with documents: %q", pathsOf(inputs))
	}
}

func TestReadPaths(t *testing.T) {
	for list, want := range map[string][]string{
		"\ufeffa b.jpg\r\n\r\nc.jpg": {"a b.jpg", "c.jpg"},
		"two\nlines\x00c.jpg\x00":    {"two\nlines", "c.jpg"},
		"P1 front.jpg\n":             {"P1 front.jpg"},
	} {
		if got := must(ReadPaths(strings.NewReader(list))); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", list, got)
		}
	}
	if _, err := ReadPaths(strings.NewReader(jpegStart)); err == nil {
		t.Error("an image is taken for a list")
	}
}

func TestRoots(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "root/a.jpg", "a", "root-2/b.jpg", "b")
	link(t, "root/inside.jpg", Absolute("root/a.jpg"), "root/outside.jpg", "../root-2/b.jpg", "root/folder", "../root-2", "mount", "root")
	roots := must(NewRoots([]string{"mount", "s3://bucket/claims"}))
	for path, allowed := range map[string]bool{
		"root/a.jpg": true, "mount/a.jpg": true, "root/inside.jpg": true,
		"root-2/b.jpg": false, "root-2/missing.jpg": false, "root/../root-2/b.jpg": false, "root/outside.jpg": false, "root/folder/b.jpg": false,
		"s3://bucket/claims-2/a.jpg": false, "s3://bucket/claims/../a.jpg": false, "s3://other/claims/a.jpg": false,
	} {
		if !IsS3(path) {
			path = Absolute(".") + "/" + path
		}
		// Should a check fail, the request goes nowhere.
		t.Setenv("AWS_ENDPOINT_URL_S3", "none")
		file, err := roots.open(t.Context(), Input{Path: path})
		if err == nil {
			file.Close()
		}
		if allowed && err != nil || !allowed && !errors.Is(err, errOutsideRoots) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestOutputNamesAreSafeAndDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.StringN(0, 400, -1).Draw(t, "path")
		name := OutputName("a/"+path, ".png")
		if !isOutputName(name) || len(name) > 200 || strings.ContainsAny(name, `/\:*?"<>| `) || name[0] == '.' {
			t.Fatalf("unsafe name %q", name)
		}
		if strings.EqualFold(name, OutputName("A/"+path, ".png")) || name == OutputName("a/"+path, ".png", "changed") {
			t.Fatalf("%q collides", name)
		}
	})
	if name := OutputName("x/paper.pdf#page=3&image=2", ".png"); !strings.HasPrefix(name, "paper-page3-image2-") {
		t.Error(name)
	}
}

func TestOrderedKeepsOrderAndBoundsItsLead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var begun atomic.Int64
		next := 0
		err := ordered(t.Context(), 1000, 3, func(_ context.Context, i int) int {
			begun.Add(1)
			if i%400 == 0 {
				time.Sleep(time.Hour)
			}
			return -i
		}, func(i, result int) error {
			if lead := int(begun.Load()) - i; i != next || result != -i || lead > 3*leadPerWorker+2 {
				t.Fatalf("got %d for %d, %d ahead", result, i, lead)
			}
			if next++; i == 900 {
				return errStop
			}
			return nil
		})
		if !errors.Is(err, errStop) || next != 901 {
			t.Errorf("ended at %d with %v", next, err)
		}
	})
}

func TestBudgetLetsALargeImageRunAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(250 * bytesPerPixel)
		small, large := imagefile.Header{Width: 10, Height: 10}, imagefile.Header{Width: 100, Height: 100}
		first, second := must(budget.Reserve(t.Context(), small)), must(budget.Reserve(t.Context(), small))
		var admitted atomic.Bool
		go func() {
			must(budget.Reserve(t.Context(), large))()
			admitted.Store(true)
		}()
		first()
		if synctest.Wait(); admitted.Load() {
			t.Error("it ran beside another")
		}
		second()
		if synctest.Wait(); !admitted.Load() {
			t.Error("it never ran")
		}
		budget.machine = 1000
		if _, err := budget.Reserve(t.Context(), large); !errors.Is(err, imagefile.ErrTooLarge) {
			t.Errorf("more than the machine has: %v", err)
		}
	})
}
