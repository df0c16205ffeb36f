package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/report/casefile"
	"github.com/pentimento/pentimento/outlier"
)

func init() { commands = append(commands, newOutliersCommand) }

type outliersCommand struct {
	collectionFlags
	json, csv, fail, verbose       bool
	maps, out, method, save, model string
	rate                           rate
}

func newOutliersCommand() *cobra.Command {
	var o outliersCommand
	command := &cobra.Command{
		Use:   "outliers PATH...",
		Short: "Find the images in a folder that do not belong, and show where",
		Long: `Find the images in a folder that do not belong, and show where.

A PATH is an image, a folder (read recursively), s3://bucket/prefix, or - for a list
of paths on standard input. What is usual is learned from the images themselves, of
which most must be good, or from --reference. It takes 10 images, and is better from 50.

A score says how many standard deviations an image lies beyond the usual one.

The exit status is 0 when the job was done, and 2 when any of it could not be.`,
		Example: `  pentimento outliers --out review photos
  pentimento outliers --reference good --save parts.model
  pentimento outliers --model parts.model --json --maps maps today`,
		Args: func(command *cobra.Command, paths []string) error {
			if o.save != "" && len(o.references) > 0 {
				return nil
			}
			return needsImages("outliers photos")(command, paths)
		},
		RunE: o.run,
	}
	flags := command.Flags()
	flags.StringVar(&o.out, "out", "", "write a report, a contact sheet, a plot and the results to `DIR`")
	flags.StringVar(&o.maps, "maps", "", "write a map of every image to `DIR`: 128 is the threshold")
	flags.BoolVar(&o.json, "json", false, "print one JSON object for each image")
	flags.BoolVar(&o.csv, "csv", false, "print one row of CSV for each image")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "list every image, not only the flagged ones")
	flags.BoolVar(&o.fail, "fail", false, "exit with status 1 if an image is an outlier")
	o.rate.addFlag(command)
	flags.StringVar(&o.method, "method", string(outlier.Auto), "score by the method `NAME`: auto, or l1-2dppca for the paper's alone")
	offer(command, "method", outlier.Auto, outlier.L12DPPCA)
	flags.StringVar(&o.save, "save", "", "keep what was learned in `FILE`")
	flags.StringVar(&o.model, "model", "", "judge by a `FILE` from --save, and learn nothing")
	o.add(command, "learn from the good images in `DIR` instead")
	command.MarkFlagsMutuallyExclusive("json", "csv")
	command.MarkFlagsMutuallyExclusive("model", "reference")
	command.MarkFlagsMutuallyExclusive("model", "method")
	return command
}

func (o *outliersCommand) run(command *cobra.Command, paths []string) error {
	ctx, stdout, stderr := command.Context(), command.OutOrStdout(), command.ErrOrStderr()
	opts, err := o.options()
	if err != nil {
		return err
	}
	outputs := []string{o.maps, o.out}
	if o.out != "" {
		outputs = append(outputs, filepath.Join(o.out, batch.ContactSheetName))
	}
	run, err := o.open(command, paths, outputs...)
	if err != nil {
		return err
	}
	defer run.progress.Close()
	review := batch.Review{Maps: o.maps}
	if review.Show, err = o.printer(run.progress.Above(stdout)); err != nil {
		return err
	}
	opts.Reference = run.reference.Collection
	model, err := review.Judge(ctx, run.images, opts)
	run.progress.Close()
	if err == nil && o.save != "" {
		err = atomicfile.Write(o.save, model.Save)
	}
	// Files come before the list, as a reader such as head may end the program while it prints.
	if err == nil && o.out != "" {
		err = errors.Join(review.WriteFolder(ctx, o.out, model, run.budget), review.WriteReport(ctx, o.out, o.survey(model), run.budget))
	}
	reader := stdout
	if o.json || o.csv {
		reader = stderr
	} else if err == nil {
		err = review.WriteText(stdout, o.verbose)
	}
	if err = run.finish(ctx, reader, err); err != nil {
		return err
	}
	return o.conclude(reader, run, &review, model)
}

// options checks the flags before anything is read or written.
func (o *outliersCommand) options() (opts outlier.Options, err error) {
	if err := choose("method", &o.method, outlier.Auto, outlier.L12DPPCA); err != nil {
		return opts, err
	}
	opts = outlier.Options{Method: outlier.Method(o.method), FalseFlagRate: float64(o.rate)}
	if o.model != "" {
		if opts.Model, err = loadOutlierModel(o.model); err != nil {
			return opts, fmt.Errorf("--model %s: %w", report.Printable(o.model), err)
		}
	}
	if o.save != "" {
		// A slip such as --save photos/* must not cost the first photo.
		info, statErr := os.Stat(o.save)
		if _, err := loadOutlierModel(o.save); statErr == nil && info.Size() > 0 && errors.Is(err, outlier.ErrNoModel) {
			return opts, fmt.Errorf("--save: %s exists and is no outlier model: choose another name", report.Printable(o.save))
		}
	}
	return opts, cmp.Or(prepareFolder(o.maps), prepareFolder(o.out), prepareFile(o.save))
}

// survey describes the run for its report.
func (o *outliersCommand) survey(model *outlier.Model) casefile.Survey {
	var given []pentimento.Fact
	if o.model != "" {
		given = append(given, pentimento.Fact{Name: "Model", Value: o.model})
	}
	for _, path := range o.references {
		given = append(given, pentimento.Fact{Name: "References", Value: path})
	}
	return casefile.SurveyOf(model, given...)
}

func loadOutlierModel(path string) (*outlier.Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	return outlier.Load(file)
}

// printer returns nil for text, which is written worst first once all is known.
func (o *outliersCommand) printer(w io.Writer) (func(*report.OutlierRecord) error, error) {
	switch {
	case o.json:
		return func(r *report.OutlierRecord) error { return r.WriteJSON(w) }, nil
	case o.csv:
		table, err := report.NewTable(w, report.OutlierColumns...)
		return func(r *report.OutlierRecord) error { return table.Row(r.Cells()...) }, err
	}
	return nil, nil
}

func (o *outliersCommand) conclude(w io.Writer, run *collectionRun, review *batch.Review, model *outlier.Model) error {
	style := report.StyleOf(w)
	judged, flagged := review.Counts()
	if len(run.failures) > 0 || !o.json && !o.csv && (flagged > 0 || o.verbose) {
		fmt.Fprintln(w)
	}
	if len(run.sources) > 0 || len(run.failures) > 0 {
		fmt.Fprintln(w, style.Wrap(run.tally(judged, report.Count(flagged, "outlier"))))
	}
	fmt.Fprintln(w, style.Wrap(report.DescribeModel(model)))
	for _, written := range [][2]string{{"Maps:", o.maps}, {"Model:", o.save}, {"Report, contact sheet and plot:", o.out}} {
		if written[1] != "" {
			fmt.Fprintln(w, written[0], report.Printable(written[1]))
		}
	}
	if run.status() == nil && o.fail && flagged > 0 {
		return errFlagged
	}
	return run.status()
}
