package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/outlier"
)

// collectionFlags are what outliers, embed and restore have in common.
type collectionFlags struct {
	references []string
	memory     byteSize
}

func (f *collectionFlags) add(command *cobra.Command, referenceUsage string) {
	command.Flags().SortFlags = false
	command.Flags().StringArrayVar(&f.references, "reference", nil, referenceUsage)
	f.memory.addFlag(command)
}

// collectionRun is the images of one command, while they are being read.
type collectionRun struct {
	sources           []batch.Source
	images, reference *batch.Collection
	budget            *batch.Budget
	progress          *report.Progress
	skipped           int

	mutex sync.Mutex
	// failures are the files that could not be read, references among them.
	failures []report.OutlierRecord
}

// open lists the images, leaving out the files and folders that the command writes.
// Close the progress of what it returns.
func (f *collectionFlags) open(command *cobra.Command, paths []string, outputs ...string) (*collectionRun, error) {
	paths, err := expandStandardInput(paths, command.InOrStdin())
	if err != nil {
		return nil, err
	}
	ctx, r := command.Context(), &collectionRun{budget: batch.NewBudget(int64(f.memory))}
	if r.sources, r.skipped, err = listSources(ctx, paths, outputs); err != nil {
		return nil, err
	}
	references, _, err := listSources(ctx, f.references, outputs)
	if err != nil {
		return nil, fmt.Errorf("--reference: %w", err)
	}
	r.progress = report.NewProgress(command.ErrOrStderr(), "Reading", len(r.sources)+len(references))
	collection := func(sources []batch.Source) *batch.Collection {
		return batch.NewCollection(sources, r.budget, func(i int, _ *raster.Image, err error) {
			if r.progress.Step(); err != nil {
				r.mutex.Lock()
				defer r.mutex.Unlock()
				r.failures = append(r.failures, report.NewOutlierRecord(sources[i].Path, "", &outlier.Result{Err: err}))
			}
		})
	}
	r.images, r.reference = collection(r.sources), collection(references)
	return r, nil
}

func listSources(ctx context.Context, paths, outputs []string) (sources []batch.Source, skipped int, err error) {
	inputs, skipped, err := batch.List(ctx, paths, batch.ListOptions{Outputs: outputs})
	if err != nil {
		return nil, 0, err
	}
	written := map[string]bool{}
	for _, output := range outputs {
		written[batch.Absolute(output)] = true
	}
	inputs = slices.DeleteFunc(inputs, func(in batch.Input) bool {
		return !in.Named && in.Err == nil && written[batch.Absolute(in.Path)]
	})
	switch {
	case len(paths) > 0 && len(inputs) == 0:
		return nil, 0, fmt.Errorf("there are no images in %s", report.Printable(paths[0]))
	case len(inputs) == 1 && inputs[0].Err != nil:
		return nil, 0, fmt.Errorf("%s: %w", report.Printable(inputs[0].Path), inputs[0].Err)
	}
	return batch.Sources(inputs), skipped, nil
}

// finish lists the files that could not be read, and returns the run's error.
func (r *collectionRun) finish(ctx context.Context, w io.Writer, err error) error {
	r.progress.Close()
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	slices.SortFunc(r.failures, func(a, b report.OutlierRecord) int {
		return slices.Compare([]string{a.Problem, a.Path}, []string{b.Problem, b.Path})
	})
	for _, failure := range r.failures {
		if writeErr := failure.WriteText(w, report.StyleOf(w)); writeErr != nil {
			return writeErr
		}
	}
	return err
}

// tally counts the images, and what was left out.
func (r *collectionRun) tally(read int, outcome string) string {
	text := report.Count(read, "image") + ": " + outcome + "."
	if len(r.failures) > 0 {
		text += fmt.Sprintf(" Could not read %s.", report.Count(len(r.failures), "file"))
	}
	if r.skipped > 0 {
		text += fmt.Sprintf(" Skipped %s without images.", report.Count(r.skipped, "file"))
	}
	return text
}

func (r *collectionRun) status() error {
	if len(r.failures) > 0 {
		return errIncomplete
	}
	return nil
}

// prepareFolder finds out before any work that a folder, if one is named, cannot be written to.
func prepareFolder(path string) error {
	if path == "" {
		return nil
	}
	return atomicfile.Prepare(path)
}

// prepareFile is prepareFolder for a file.
func prepareFile(path string) error {
	if path == "" {
		return nil
	}
	return atomicfile.PrepareFile(path)
}

func needsImages(example string) cobra.PositionalArgs {
	return func(_ *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return errors.New("name a folder of images, as in: pentimento " + example)
		}
		return nil
	}
}
