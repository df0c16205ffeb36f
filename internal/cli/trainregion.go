package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/classifier"
	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/detect/filltrace"
	"github.com/pentimento/pentimento/internal/evaluation"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
)

const regionLevel = "region"

const regionHelp = `With --level region the model is for scan --model, and takes the place of the
fill-trace detector's own. Each forged image then needs a mask that is white where
it was filled. Give smooth fills the method smooth, blur, telea, navier-stokes,
harmonic or biharmonic; all others count as neural fills. The model's false
accusations are only as rare as the untouched images are many and varied.`

// smoothMethods are the values of a manifest's method that name a smooth fill.
var smoothMethods = []string{"smooth", "blur", "telea", "navier-stokes", "harmonic", "biharmonic"}

// checkLevel refuses the flags that the chosen level would silently ignore.
func (t *trainCommand) checkLevel(command *cobra.Command) error {
	if err := choose("level", &t.level, "image", regionLevel); err != nil {
		return err
	}
	foreign := []string{"steps"}
	if t.level == regionLevel {
		foreign = []string{"method", "features", "components", "folds", "seed"}
	}
	if i := slices.IndexFunc(foreign, command.Flags().Changed); i >= 0 {
		return fmt.Errorf("--%s does not apply to --level %s", foreign[i], t.level)
	}
	if t.steps < 0 {
		return errors.New("--steps must be positive")
	}
	return nil
}

func (t *trainCommand) trainOnRegions(command *cobra.Command, rows []manifest.Row) error {
	ctx, stdout, stderr := command.Context(), command.OutOrStdout(), command.ErrOrStderr()
	if !slices.ContainsFunc(rows, func(row manifest.Row) bool { return row.Forged && row.Mask != "" }) {
		return errors.New("--level region needs a manifest with a mask column that says where each forged image was filled")
	}
	rows, err := withScenes(ctx, manifest.Distinct(rows))
	if err != nil {
		return err
	}
	rows, samples, err := t.regionSamples(ctx, rows, stderr)
	if err != nil {
		return err
	}
	progress := report.NewProgress(stderr, "Training", filltrace.Stages)
	model, outcomes, err := filltrace.Train(ctx, samples, filltrace.Options{Steps: t.steps, Progress: progress.Step})
	if progress.Close(); err != nil {
		return err
	}
	data, err := model.Encode()
	if err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(t.out, data); err != nil {
		return err
	}
	sets := regionFigures(rows, outcomes)
	if t.json {
		err = json.NewEncoder(stdout).Encode(map[string]any{"sets": sets})
	} else {
		_, err = fmt.Fprintf(stdout, "fill-trace on %s, each scene held out whole\n\n%s\nWrote %s. Use it with scan --model.\n",
			report.Count(len(rows), "image"), evaluation.SetsTable(sets), report.Printable(t.out))
	}
	return cmp.Or(err, t.status(stderr))
}

// withScenes gives near-duplicate images one group, where the manifest names none.
func withScenes(ctx context.Context, rows []manifest.Row) ([]manifest.Row, error) {
	if slices.ContainsFunc(rows, func(row manifest.Row) bool { return row.Group != "" }) {
		return rows, nil
	}
	// Images that cannot be read are reported when their samples are made.
	quiet := labelled{features: string(classifier.SIFT)}
	examples, paths, err := quiet.examples(ctx, rows, true, io.Discard)
	groups := map[string]string{}
	for i, example := range examples {
		groups[paths[i]] = example.Group
	}
	for i, row := range rows {
		rows[i].Group = groups[row.Image]
	}
	return rows, err
}

// regionSamples returns the rows that can be used, and their samples.
func (t *trainCommand) regionSamples(ctx context.Context, rows []manifest.Row, stderr io.Writer) (used []manifest.Row, samples []*filltrace.Sample, err error) {
	type read struct {
		sample *filltrace.Sample
		fault  error
	}
	progress := report.NewProgress(stderr, "Reading", len(rows))
	defer progress.Close()
	err = batch.Ordered(ctx, len(rows), func(_ context.Context, i int) (r read) {
		r.sample, r.fault = regionSample(rows[i])
		return r
	}, func(i int, r read) error {
		if progress.Step(); r.fault != nil {
			t.complain(progress.Above(stderr), rows[i].Image, r.fault)
		} else {
			used, samples = append(used, rows[i]), append(samples, r.sample)
		}
		return nil
	})
	if err == nil && len(samples) == 0 {
		err = errNoImageRead
	}
	return used, samples, err
}

func regionSample(row manifest.Row) (*filltrace.Sample, error) {
	file, err := imagefile.Open(row.Image)
	if err != nil {
		return nil, err
	}
	if !row.Forged {
		return filltrace.NewSample(file.Image, row.Group, raster.Bytes{}, filltrace.Textured), nil
	}
	switch {
	case row.Mask == "":
		return nil, errors.New("it is forged, but has no mask")
	case row.MaskCoversBoth:
		return nil, errors.New("its mask also covers the source of a copy, which was not altered")
	}
	mask, err := evaluation.OpenTruth(row.Mask, file.Image.Y.W, file.Image.Y.H)
	if err != nil {
		return nil, err
	}
	if slices.Max(mask.Pix) == 0 {
		return nil, errors.New("it is forged, but its mask marks nothing")
	}
	kind := filltrace.Textured
	if slices.Contains(smoothMethods, strings.ToLower(strings.TrimSpace(row.Method))) {
		kind = filltrace.Smooth
	}
	return filltrace.NewSample(file.Image, row.Group, mask, kind), nil
}

func regionFigures(rows []manifest.Row, outcomes []filltrace.Outcome) []evaluation.SetFigures {
	names := manifest.Sets(rows)
	sets := make([]evaluation.SetFigures, len(names))
	for i, row := range rows {
		o, set := outcomes[i], &sets[slices.Index(names, row.Set)]
		scanned := evaluation.Scanned{Outcome: evaluation.Outcome{Forged: row.Forged, Flagged: o.Score >= detect.Strong}}
		if o.Score >= detect.Weak && o.Score < detect.Strong {
			scanned.Verdict = pentimento.Suspicious
		}
		if set.Set = row.Set; row.Forged {
			scanned.F1 = &o.F1
		}
		set.Add(scanned)
	}
	return sets
}
