package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento"
	"github.com/pentimento/pentimento/hybrid"
	"github.com/pentimento/pentimento/internal/evaluation"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/report"
)

func init() { commands = append(commands, newEvaluateCommand) }

const (
	scanMethod  = "scan"
	groupSplit  = "group"
	randomSplit = "random"
)

type evaluateCommand struct {
	labelled
	// scan holds the flags that are passed on to the detectors.
	scan         scanCommand
	roc          string
	json, misses bool

	result   evaluated
	outcomes []evaluation.Outcome
}

// evaluated is evaluate's JSON.
type evaluated struct {
	Method string `json:"method"`
	Split  string `json:"split,omitempty"`
	evaluation.Figures
	// F1 is the mean pixel F1 over all sets.
	F1     *float64                `json:"f1,omitempty"`
	Sets   []evaluation.SetFigures `json:"sets,omitempty"`
	Errors int                     `json:"errors"`
	// Missed and Accused name the images that were judged wrongly, with --misses.
	Missed  []string `json:"missed,omitempty"`
	Accused []string `json:"accused,omitempty"`
}

func newEvaluateCommand() *cobra.Command {
	var e evaluateCommand
	command := &cobra.Command{
		Use:   "evaluate MANIFEST",
		Short: "Measure scan, or a classifier, on your own labelled images",
		Long: `Measure scan, or a classifier, on your own labelled images.

` + manifestHelp + `

With --method scan, an image counts as called forged if its verdict is tampered.
The other methods are cross-validated, with each scene kept in one fold. Scenes are
the manifest's groups or, without them, near-duplicate images.`,
		Example: `  pentimento evaluate labels.csv --roc roc.png
  pentimento evaluate MICC-F220 --method fisher --split random`,
		Args: oneManifest,
		RunE: e.run,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&e.result.Method, "method", scanMethod, "`NAME` of what is measured: scan, "+strings.Join(classifierMethods(), ", "))
	flags.StringVar(&e.result.Split, "split", groupSplit, "`HOW` to make folds: group, or random, which lets a classifier memorise scenes")
	offer(command, "method", append([]string{scanMethod}, classifierMethods()...)...)
	offer(command, "split", groupSplit, randomSplit)
	flags.StringVar(&e.roc, "roc", "", "draw the ROC curve in `FILE` (.png, .svg or .pdf)")
	flags.BoolVar(&e.json, "json", false, "print one JSON object")
	flags.BoolVar(&e.misses, "misses", false, "list the images that were judged wrongly")
	e.addFlags(command)
	flags.StringSliceVar(&e.scan.only, "only", nil, "for scan: run only these `DETECTORS`")
	offer(command, "only", pentimento.Detectors()...)
	flags.StringVar(&e.scan.model, "model", "", "for scan: the `FILE` from train --level region")
	return command
}

func (e *evaluateCommand) run(command *cobra.Command, args []string) error {
	ctx, stdout, stderr := command.Context(), command.OutOrStdout(), command.ErrOrStderr()
	if err := e.checkFlags(); err != nil {
		return err
	}
	rows, err := manifest.Read(ctx, args[0], e.manifest)
	if err != nil {
		return err
	}
	if err := checkOutput("roc", e.roc, args[0], rows); err != nil {
		return err
	}
	measure := e.crossValidate
	if e.result.Method == scanMethod {
		measure, e.result.Split = e.scanAll, ""
	}
	if err := measure(ctx, rows, stderr); err != nil {
		return err
	}
	e.result.Figures, e.result.Errors = evaluation.Summarise(e.outcomes), e.faults
	if e.misses {
		e.result.Missed, e.result.Accused = evaluation.Wrong(e.outcomes)
	}
	if e.json {
		fmt.Fprint(stderr, e.caution())
		err = json.NewEncoder(stdout).Encode(e.result)
	} else {
		_, err = io.WriteString(stdout, e.text())
	}
	return cmp.Or(err, e.drawROC(), e.status(stderr))
}

func (e *evaluateCommand) checkFlags() error {
	err := cmp.Or(
		choose("method", &e.result.Method, append([]string{scanMethod}, classifierMethods()...)...),
		choose("split", &e.result.Split, groupSplit, randomSplit),
		e.check(),
	)
	if err != nil {
		return err
	}
	if e.result.Method != scanMethod && (e.scan.only != nil || e.scan.model != "") {
		return errors.New("--only and --model are for --method scan")
	}
	if _, err := evaluation.PlotFormat(e.roc); e.roc != "" && err != nil {
		return fmt.Errorf("--roc: %w", err)
	}
	return nil
}

func (e *evaluateCommand) scanAll(ctx context.Context, rows []manifest.Row, stderr io.Writer) error {
	settings, err := e.scan.settings()
	if err != nil {
		return err
	}
	options, err := settings.Options()
	if err != nil {
		return err
	}
	names := manifest.Sets(rows)
	e.result.Sets = make([]evaluation.SetFigures, len(names))
	sets := map[string]*evaluation.SetFigures{}
	for i, name := range names {
		e.result.Sets[i].Set, sets[name] = name, &e.result.Sets[i]
	}
	var all evaluation.SetFigures
	progress, scannedAny := report.NewProgress(stderr, "Scanning", len(rows)), false
	defer progress.Close()
	err = evaluation.Scan(ctx, rows, options, func(scanned evaluation.Scanned) {
		if progress.Step(); scanned.Fault != nil {
			e.complain(progress.Above(stderr), scanned.Outcome.Image, scanned.Fault)
		}
		all.Add(scanned)
		sets[scanned.Set].Add(scanned)
		e.outcomes, scannedAny = append(e.outcomes, scanned.Outcome), scannedAny || scanned.Verdict != report.Failed
	})
	if e.result.F1 = all.F1; err == nil && !scannedAny {
		return errNoImageRead
	}
	return err
}

func (e *evaluateCommand) crossValidate(ctx context.Context, rows []manifest.Row, stderr io.Writer) error {
	examples, paths, err := e.examples(ctx, rows, e.result.Split == groupSplit, stderr)
	if err != nil {
		return err
	}
	return e.crossValidating(e.result.Method, stderr, func(opts hybrid.Options) error {
		decisions, err := hybrid.CrossValidate(ctx, examples, opts)
		e.outcomes = evaluation.Decided(examples, decisions)
		for i := range e.outcomes {
			e.outcomes[i].Image = paths[i]
		}
		return err
	})
}

// heading says what was measured, and on what.
func heading(method, split string, figures evaluation.Figures) string {
	images := report.Count(figures.Images, "image")
	switch split {
	case groupSplit:
		return fmt.Sprintf("%s on %s of %s, each scene held out whole", method, images, report.Count(figures.Scenes, "scene"))
	case randomSplit:
		return fmt.Sprintf("%s on %s, held out at random", method, images)
	}
	return fmt.Sprintf("%s on %s", method, images)
}

// caution returns what a reader of the figures must know, if anything.
func (e *evaluateCommand) caution() string {
	switch {
	case e.result.Split == randomSplit:
		return "Random folds test on scenes that were trained on, which flatters a classifier.\nFor its accuracy on new scenes, use --split group.\n"
	case e.result.Split == groupSplit && !e.result.BetterThanChance:
		return "This classifier is no better than chance on scenes that it was not trained on.\n"
	}
	return ""
}

func (e *evaluateCommand) text() string {
	r := e.result
	parts := []string{heading(r.Method, r.Split, r.Figures) + "\n"}
	if r.Sets != nil {
		parts = append(parts, evaluation.SetsTable(r.Sets))
	}
	parts = append(parts, r.Table())
	var wrong strings.Builder
	for _, path := range r.Missed {
		fmt.Fprintln(&wrong, "missed  ", report.Printable(path))
	}
	for _, path := range r.Accused {
		fmt.Fprintln(&wrong, "accused ", report.Printable(path))
	}
	for _, part := range []string{wrong.String(), e.caution()} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "\n")
}

func (e *evaluateCommand) drawROC() error {
	switch {
	case e.roc == "":
		return nil
	case e.result.AUC == nil:
		return errors.New("--roc: a curve needs both forged and untouched images")
	}
	return evaluation.SaveROC(e.roc, heading(e.result.Method, e.result.Split, e.result.Figures), e.outcomes)
}
