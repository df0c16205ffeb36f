package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"slices"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/report/view"
	"github.com/pentimento/pentimento/outlier"
)

// ContactSheetName is the only image among the files of Review.WriteFolder.
const ContactSheetName = "contact-sheet.jpg"

const (
	// A contact sheet has the flagged images, up to maxTiles, and at least spareTiles
	// of those that came nearest, by which to judge the threshold.
	maxTiles, spareTiles = 120, 4
	// mapBatch maps are written side by side.
	mapBatch = 32
)

// Review runs outlier.Find over files, and keeps what is needed to sum it up.
type Review struct {
	// Maps, if not empty, is the folder that gets a map of every image.
	Maps string
	// Show, if not nil, is called with each record in order, once its map is written.
	Show func(*report.OutlierRecord) error

	sources []Source
	records []report.OutlierRecord
	// pictured holds the indices of the records that still have their Map.
	pictured []int
}

// Judge judges the collection.
func (r *Review) Judge(ctx context.Context, images *Collection, opts outlier.Options) (*outlier.Model, error) {
	r.sources, r.records = images.sources, make([]report.OutlierRecord, 0, images.Len)
	var pending []outlier.Result
	return outlier.Find(ctx, images.Collection, opts, func(result outlier.Result) error {
		r.records, pending = append(r.records, images.Record(&result)), append(pending, result)
		if len(pending) < mapBatch && len(r.records) < images.Len {
			return nil
		}
		defer func() { pending = pending[:0] }()
		return r.flush(pending)
	})
}

func (r *Review) flush(results []outlier.Result) error {
	errs := make([]error, len(results))
	parallel.For(len(results), func(i int) {
		if record := &r.records[results[i].Index]; r.Maps != "" && record.Error == "" {
			record.MapFile = filepath.Join(r.Maps, OutputName(record.Path, ".map.png"))
			errs[i] = atomicfile.WriteBytes(record.MapFile, report.MaskPNG(results[i].FullMap()))
		}
	})
	for i, result := range results {
		if errs[i] == nil && r.Show != nil {
			errs[i] = r.Show(&r.records[result.Index])
		}
		if errs[i] != nil {
			return errs[i]
		}
		if result.Err == nil {
			r.pictured = append(r.pictured, result.Index)
		}
	}
	r.sortWorstFirst(r.pictured)
	for ; len(r.pictured) > maxTiles; r.pictured = r.pictured[:len(r.pictured)-1] {
		r.records[r.pictured[len(r.pictured)-1]].Map = nil
	}
	return nil
}

func (r *Review) sortWorstFirst(indices []int) {
	slices.SortFunc(indices, func(a, b int) int { return cmp.Or(cmp.Compare(r.records[b].Score, r.records[a].Score), a-b) })
}

// ranking returns the indices of the judged images, worst first.
func (r *Review) ranking() (indices []int) {
	for i := range r.records {
		if r.records[i].Error == "" {
			indices = append(indices, i)
		}
	}
	r.sortWorstFirst(indices)
	return indices
}

// Counts returns how many images were judged, and how many of them flagged.
func (r *Review) Counts() (judged, flagged int) {
	for i := range r.records {
		if r.records[i].Error == "" {
			judged++
		}
		if r.records[i].Outlier {
			flagged++
		}
	}
	return judged, flagged
}

// WriteText lists the flagged images, or all, worst first.
func (r *Review) WriteText(w io.Writer, all bool) error {
	style := report.StyleOf(w)
	for _, i := range r.ranking() {
		if record := &r.records[i]; all || record.Outlier {
			if err := record.WriteText(w, style); err != nil {
				return err
			}
		}
	}
	return nil
}

// WriteFolder writes the results, the plot and the contact sheet.
func (r *Review) WriteFolder(ctx context.Context, folder string, model *outlier.Model, budget *Budget) error {
	ranking := r.ranking()
	scores := make([]float64, len(ranking))
	for rank, i := range ranking {
		scores[rank] = r.records[i].Score
	}
	judged, flagged := r.Counts()
	title := fmt.Sprintf("%s, worst first: %s, with scores above %.1f", report.Count(judged, "image"), report.Count(flagged, "outlier"), model.Threshold())
	tiles := r.tiles(ctx, budget, flagged)
	if err := ctx.Err(); err != nil {
		return err
	}
	return errors.Join(
		atomicfile.Write(filepath.Join(folder, "outliers.csv"), func(w io.Writer) error { return r.writeTable(w, ranking) }),
		atomicfile.Write(filepath.Join(folder, "scores.svg"), func(w io.Writer) error {
			return report.WriteScorePlot(w, scores, model.Threshold())
		}),
		atomicfile.WriteBytes(filepath.Join(folder, ContactSheetName), view.JPEG(report.ContactSheet(title, tiles), 90)),
	)
}

// writeTable puts the files that could not be read last.
func (r *Review) writeTable(w io.Writer, ranking []int) error {
	for i := range r.records {
		if r.records[i].Error != "" {
			ranking = append(ranking, i)
		}
	}
	table, err := report.NewTable(w, report.OutlierColumns...)
	for rank := 0; rank < len(ranking) && err == nil; rank++ {
		err = table.Row(r.records[ranking[rank]].Cells()...)
	}
	return err
}

// tiles reads the worst images again. One that has gone or changed since is left out.
func (r *Review) tiles(ctx context.Context, budget *Budget, flagged int) []report.Tile {
	tiles := make([]report.Tile, min(len(r.pictured), (flagged+2*spareTiles-1)/spareTiles*spareTiles))
	parallel.For(len(tiles), func(i int) {
		record := &r.records[r.pictured[i]]
		if photo, digest, err := r.sources[r.pictured[i]].Decode(ctx, budget); err == nil && digest == record.SHA256 {
			size := image.Pt(record.Width, record.Height).Mul(report.TileSide).Div(max(record.Width, record.Height))
			tiles[i] = report.Tile{Record: record, Photo: photo.Resize(max(size.X, 1), max(size.Y, 1))}
		}
	})
	return slices.DeleteFunc(tiles, func(tile report.Tile) bool { return tile.Photo == nil })
}
