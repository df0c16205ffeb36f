package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/cluster"
	"github.com/pentimento/pentimento/internal/report"
)

func init() { commands = append(commands, newScanCommand) }

// fewFiles is how many are shown in detail without --verbose: about a screenful.
const fewFiles = 5

const defaultQueue = "nats://127.0.0.1:4222"

type scanCommand struct {
	json, csv, fail, verbose  bool
	masks, out, ignore, model string
	only                      []string
	memory                    byteSize
	queue                     string
	embed                     bool
}

func newScanCommand() *cobra.Command {
	var s scanCommand
	command := &cobra.Command{
		Use:   "scan PATH...",
		Short: "Tell whether something in a photo was cloned or painted out, and show where",
		Long: `Tell whether something in a photo was cloned or painted out, and show where.

A PATH is an image, a PDF, a folder (read recursively), s3://bucket/prefix, or -
for a list of paths on standard input.

Each image is tampered, suspicious or no-evidence. No evidence is no proof that it
is untouched: parts pasted from another photo, and wholly generated images, are
not looked for.

The exit status is 0 when the job was done, and 2 when any of it could not be.`,
		Example: `  pentimento scan photo.jpg
  pentimento scan --out case photos paper.pdf
  find . -name '*.tif' | pentimento scan --json --masks masks -`,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name an image or a folder to scan, as in: pentimento scan photo.jpg")
			}
			return nil
		},
		RunE: s.run,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.out, "out", "", "keep results, overlays, masks and a report in `DIR`; run again to resume")
	flags.StringVar(&s.masks, "masks", "", "write masks to `DIR`: 255 altered, 128 the source of a copy")
	flags.BoolVar(&s.json, "json", false, "print one JSON object for each image")
	flags.BoolVar(&s.csv, "csv", false, "print one row of CSV for each image")
	flags.BoolVarP(&s.verbose, "verbose", "v", false, "show every image in detail, not only the flagged ones")
	flags.BoolVar(&s.fail, "fail", false, "exit with status 1 if an image is tampered")
	flags.StringSliceVar(&s.only, "only", nil, "run only these `DETECTORS`: "+strings.Join(pentimento.Detectors(), ","))
	offer(command, "only", pentimento.Detectors()...)
	flags.StringVar(&s.ignore, "ignore", "", "leave out the areas that are white in the image `MASK`")
	flags.StringVar(&s.model, "model", "", "give fill-trace the model in `FILE`, from train --level region")
	s.memory.addFlag(command)
	flags.StringVar(&s.queue, "queue", "", "have the workers on the NATS server at `URL` do the scanning")
	flags.BoolVar(&s.embed, "embed-server", false, "run that server in this process (by default at "+defaultQueue+")")
	command.MarkFlagsMutuallyExclusive("json", "csv")
	return command
}

func (s *scanCommand) run(command *cobra.Command, paths []string) (err error) {
	ctx, stdout, stderr := command.Context(), command.OutOrStdout(), command.ErrOrStderr()
	settings, err := s.settings()
	if err != nil {
		return err
	}
	if paths, err = expandStandardInput(paths, command.InOrStdin()); err != nil {
		return err
	}
	run, err := batch.Open(&settings, s.masks, s.out)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := run.Close(); closeErr != nil {
			err = closeErr
		}
	}()
	if folder := run.SetAside(); folder != "" {
		fmt.Fprintf(stderr, "The earlier results were made with other settings or another version, and are now in %s.\n", report.Printable(folder))
	}
	engine, stop, err := s.start(ctx, settings, stderr)
	if err != nil {
		return err
	}
	err = s.scan(ctx, run, paths, engine, stdout, stderr)
	stop()
	var caseReport string
	if err == nil && s.out != "" {
		caseReport, err = run.WriteReport(ctx, batch.NewBudget(int64(s.memory)))
	}
	if err != nil {
		return s.explainStop(ctx, err, run.Tally.Images())
	}
	return s.conclude(&run.Tally, caseReport, stdout, stderr)
}

// settings reads the files that the flags name, and checks all before any output is touched.
func (s *scanCommand) settings() (settings batch.Settings, err error) {
	settings.Only = s.only
	if s.ignore != "" {
		if settings.Ignore, err = os.ReadFile(s.ignore); err != nil {
			return settings, fmt.Errorf("--ignore: %w", err)
		}
	}
	if s.model != "" {
		if settings.Model, err = os.ReadFile(s.model); err != nil {
			return settings, fmt.Errorf("--model: %w", err)
		}
	}
	_, err = settings.Options()
	return settings, err
}

// start returns what does the scanning: this process, or the workers on a queue.
func (s *scanCommand) start(ctx context.Context, settings batch.Settings, stderr io.Writer) (engine batch.Engine, stop func(), err error) {
	if s.queue != "" || s.embed {
		submitter, err := cluster.New(cmp.Or(s.queue, defaultQueue), notifier(stderr)).Submit(ctx, settings, s.embed)
		if err != nil {
			return nil, nil, err
		}
		return submitter.ScanAll, submitter.Close, nil
	}
	budget := batch.NewBudget(int64(s.memory))
	scanner, err := batch.NewScanner(settings, budget)
	return func(ctx context.Context, inputs []batch.Input, emit func(int, batch.Outcome) error) error {
		defer budget.SteerCollector()()
		return scanner.ScanAll(ctx, inputs, emit)
	}, func() {}, err
}

func (s *scanCommand) scan(ctx context.Context, run *batch.Run, paths []string, engine batch.Engine, stdout, stderr io.Writer) error {
	files, err := run.List(ctx, paths)
	if err != nil {
		return err
	}
	left := files
	if run.Resumes() {
		progress := report.NewProgress(stderr, "Checking earlier results", files)
		left, err = run.Check(ctx, progress.Step)
		if progress.Close(); err != nil {
			return err
		}
	}
	progress := report.NewProgress(stderr, "Scanning", left)
	defer progress.Close()
	show, err := s.printer(progress.Above(stdout), report.StyleOf(stdout), files)
	if err != nil {
		return err
	}
	return run.Scan(ctx, engine, progress.Step, show)
}

func (s *scanCommand) printer(w io.Writer, style report.Style, files int) (func(*report.Record) error, error) {
	switch {
	case s.json:
		return func(r *report.Record) error { return r.WriteJSON(w) }, nil
	case s.csv:
		table, err := report.NewTable(w, report.ScanColumns...)
		return func(r *report.Record) error { return table.Row(r.Cells()...) }, err
	}
	return func(r *report.Record) error {
		return r.WriteText(w, style, s.verbose || files <= fewFiles && r.Parts <= fewFiles)
	}, nil
}

func (s *scanCommand) explainStop(ctx context.Context, err error, images int) error {
	if ctx.Err() != nil {
		err = fmt.Errorf("interrupted after %s", report.Count(images, "image"))
	}
	if s.out != "" {
		return fmt.Errorf("%w\nWhat is done is kept. Run the same command again to resume", err)
	}
	return err
}

// conclude sums up a finished run, and returns its exit status.
func (s *scanCommand) conclude(tally *report.Tally, caseReport string, stdout, stderr io.Writer) error {
	reader := stdout
	if s.json || s.csv {
		reader = stderr
		fmt.Fprintln(stderr, tally)
	} else if err := tally.WriteText(stdout, report.StyleOf(stdout)); err != nil {
		return err
	}
	if caseReport != "" {
		fmt.Fprintln(reader, "Report:", report.Printable(caseReport))
	}
	switch {
	case tally.Failed > 0:
		return errIncomplete
	case s.fail && tally.Tampered > 0:
		return errFlagged
	}
	return nil
}

// expandStandardInput replaces the path "-" with those listed on standard input.
func expandStandardInput(paths []string, stdin io.Reader) ([]string, error) {
	at := slices.Index(paths, "-")
	if at < 0 {
		return paths, nil
	}
	listed, err := batch.ReadPaths(stdin)
	rest := slices.DeleteFunc(slices.Clone(paths[at:]), func(path string) bool { return path == "-" })
	return slices.Concat(paths[:at], listed, rest), err
}
