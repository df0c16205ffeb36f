package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/hybrid"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/classifier"
	"github.com/pentimento/pentimento/internal/evaluation"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/report"
)

const manifestHelp = `MANIFEST is a CSV file with the columns image and label (1 forged, 0 untouched),
and optionally group, set, mask and mask_covers. It may also be a folder that has
a folder for each class, such as forged and untouched, or one of the MICC sets.`

// maxComponents keeps a mixture's table to 32 MB.
const maxComponents = 256

// labelled is what train and evaluate share: a manifest, and a classifier to fit to it.
type labelled struct {
	manifest manifest.Options
	features string
	learning hybrid.Options
	// faults counts the images that could not be used.
	faults int
}

func (l *labelled) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&l.manifest.Sets, "sets", nil, "use only these `SETS` of the manifest")
	flags.StringVar(&l.manifest.Forged, "forged", "", "the `LABEL` or folder of the forged class, if it has an unusual name")
	flags.StringVar(&l.features, "features", string(classifier.SURF), "`KIND` of descriptor: surf or sift")
	offer(command, "features", classifier.SURF, classifier.SIFT)
	flags.IntVar(&l.learning.Components, "components", hybrid.DefaultComponents, "`NUMBER` of components in a mixture")
	flags.IntVar(&l.learning.Folds, "folds", 10, "`NUMBER` of folds in cross-validation")
	flags.Uint64Var(&l.learning.Seed, "seed", 0, "`NUMBER` that decides the folds and the mixtures' starts")
}

func oneManifest(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one manifest or folder of labelled images: see pentimento %s --help", command.Name())
	}
	return nil
}

func classifierMethods() (names []string) {
	for _, method := range hybrid.Methods() {
		names = append(names, string(method))
	}
	return names
}

func (l *labelled) check() error {
	if l.learning.Components < 1 || l.learning.Components > maxComponents {
		return fmt.Errorf("--components must be from 1 to %d", maxComponents)
	}
	if l.learning.Folds < 2 {
		return errors.New("--folds must be at least 2")
	}
	return choose("features", &l.features, string(classifier.SURF), string(classifier.SIFT))
}

// checkOutput refuses, before any work, a path that cannot be written, or is a folder or
// one of the inputs.
func checkOutput(flag, path, manifestPath string, rows []manifest.Row) error {
	existing, err := os.Stat(path)
	if err != nil {
		return prepareFile(path)
	}
	if existing.IsDir() {
		return fmt.Errorf("--%s: %q is a folder: name a file", flag, path)
	}
	same := func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, existing)
	}
	if manifest.IsPartOf(path, manifestPath) || same(manifestPath) || slices.ContainsFunc(rows, func(row manifest.Row) bool { return same(row.Image) || same(row.Mask) }) {
		return fmt.Errorf("--%s: %q is one of the inputs: name another file", flag, path)
	}
	return prepareFile(path)
}

func (l *labelled) complain(w io.Writer, path string, fault error) {
	l.faults++
	fmt.Fprintln(w, report.Printable(fmt.Sprintf("%s: %v", path, fault)))
}

// examples describes the rows' images, leaving out those that cannot be. If grouped,
// each has the group of its scene.
func (l *labelled) examples(ctx context.Context, rows []manifest.Row, grouped bool, stderr io.Writer) (examples []hybrid.Example, paths []string, err error) {
	if !slices.ContainsFunc(rows, func(row manifest.Row) bool { return row.Forged != rows[0].Forged }) {
		return nil, nil, errors.New("all the images have the same label: a classifier needs both forged and untouched ones")
	}
	rows = manifest.Distinct(rows)
	inputs := make([]batch.Input, len(rows))
	for i, row := range rows {
		inputs[i] = batch.Input{Path: row.Image, Named: true}
	}
	progress := report.NewProgress(stderr, "Reading", len(rows))
	err = classifier.Features(l.features).DescribeAll(ctx, inputs, func(i int, descriptors bggmm.Samples, fault error) error {
		example := hybrid.Example{Descriptors: descriptors, Positive: rows[i].Forged}
		if grouped {
			example.Group = rows[i].Group
		}
		if progress.Step(); fault != nil {
			l.complain(progress.Above(stderr), rows[i].Image, fault)
		} else {
			examples, paths = append(examples, example), append(paths, rows[i].Image)
		}
		return nil
	})
	if progress.Close(); err != nil {
		return nil, nil, err
	}
	if len(examples) == 0 {
		return nil, nil, errNoImageRead
	}
	if grouped {
		err = classifier.GroupScenes(ctx, examples)
	}
	return examples, paths, err
}

var errNoImageRead = errors.New("none of the images could be used (their paths start from the manifest's folder)")

// crossValidating shows the progress of a job that cross-validates with the options.
func (l *labelled) crossValidating(method string, stderr io.Writer, job func(hybrid.Options) error) error {
	progress := report.NewProgress(stderr, "Cross-validating", l.learning.Folds)
	defer progress.Close()
	opts := l.learning
	opts.Method, opts.Progress = hybrid.Method(method), progress.Step
	err := job(opts)
	if errors.Is(err, hybrid.ErrTooFewGroups) {
		return errors.New("both the forged and the untouched images must show at least two different scenes, so that some can be held out")
	}
	return err
}

// status returns the exit status of a job that was otherwise done.
func (l *labelled) status(stderr io.Writer) error {
	if l.faults == 0 {
		return nil
	}
	fmt.Fprintf(stderr, "%s could not be used in full: see above.\n", report.Count(l.faults, "image"))
	return errIncomplete
}

// trust says what a model's held-out figures mean for its answers.
func trust(heldOut evaluation.Figures) string {
	if !heldOut.BetterThanChance {
		return fmt.Sprintf("This model is no better than chance on scenes that it was not trained on (accuracy %.1f %%).\n"+
			"Its answers are no evidence of forgery. To look for that, use pentimento scan.\n", 100**heldOut.Accuracy)
	}
	return fmt.Sprintf("This model was right for %.1f %% of images from scenes that it was not trained on.\n"+
		"That holds only for images like its training images.\n", 100**heldOut.Accuracy)
}
