package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/hybrid"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/classifier"
	"github.com/pentimento/pentimento/internal/report"
)

func init() { commands = append(commands, newClassifyCommand) }

// classifiedTogether is how many images share the cost of a kernel's support vectors.
const classifiedTogether = 64

type classifyCommand struct {
	modelPath       string
	json, csv, fail bool

	model *classifier.Model
	show  func(classification) error
	// waiting has the images that are read but not yet shown, and sets the descriptors
	// of those without an error.
	waiting        []classification
	sets           []bggmm.Samples
	forged, failed int
}

// classification is one line of classify's JSON.
type classification struct {
	Path  string `json:"path"`
	Label string `json:"label,omitempty"`
	// Probability is that of being forged, if both classes are equally common.
	Probability *float64 `json:"probability,omitempty"`
	Decision    *float64 `json:"decision,omitempty"`
	// BetterThanChance is the model's. Each line has it, so that none is quoted without.
	BetterThanChance bool   `json:"better_than_chance"`
	Error            string `json:"error,omitempty"`
}

func newClassifyCommand() *cobra.Command {
	var c classifyCommand
	command := &cobra.Command{
		Use:   "classify --model FILE PATH...",
		Short: "Label whole images with a model from train",
		Long: `Label whole images with a model from train.

A PATH is an image, a folder (read recursively), s3://bucket/prefix, or - for a
list of paths on standard input. A label says which class of the training images
an image is more like. It marks no place: for evidence of a forgery, use scan.`,
		Example: "  pentimento classify --model photos.model new-photos",
		RunE:    c.run,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.modelPath, "model", "", "the `FILE` that train wrote")
	flags.BoolVar(&c.json, "json", false, "print one JSON object for each image")
	flags.BoolVar(&c.csv, "csv", false, "print one row of CSV for each image")
	flags.BoolVar(&c.fail, "fail", false, "exit with status 1 if an image is labelled forged")
	command.MarkFlagsMutuallyExclusive("json", "csv")
	return command
}

func (c *classifyCommand) run(command *cobra.Command, paths []string) (err error) {
	ctx, stdout, stderr := command.Context(), command.OutOrStdout(), command.ErrOrStderr()
	if c.modelPath == "" || len(paths) == 0 {
		return errors.New("name a model and some images, as in: pentimento classify --model photos.model photo.jpg")
	}
	if c.model, err = classifier.Load(c.modelPath); err != nil {
		return err
	}
	if paths, err = expandStandardInput(paths, command.InOrStdin()); err != nil {
		return err
	}
	inputs, skipped, err := batch.List(ctx, paths, batch.ListOptions{})
	if err != nil {
		return err
	}
	if err := c.classify(command, inputs); err != nil {
		return err
	}
	if c.json || c.csv {
		stdout = stderr
	}
	fmt.Fprintf(stdout, "\n%s: %d labelled forged, %d could not be classified. %s skipped.\n%s",
		report.Count(len(inputs), "image"), c.forged, c.failed, report.Count(skipped, "other file"), trust(c.model.HeldOut))
	switch {
	case c.failed > 0:
		return errIncomplete
	case c.fail && c.forged > 0:
		return errFlagged
	}
	return nil
}

func (c *classifyCommand) classify(command *cobra.Command, inputs []batch.Input) (err error) {
	progress := report.NewProgress(command.ErrOrStderr(), "Classifying", len(inputs))
	defer progress.Close()
	if c.show, err = c.printer(progress.Above(command.OutOrStdout())); err != nil {
		return err
	}
	return c.model.Features.DescribeAll(command.Context(), inputs, func(i int, descriptors bggmm.Samples, fault error) error {
		next := classification{Path: inputs[i].Path, BetterThanChance: c.model.HeldOut.BetterThanChance}
		if progress.Step(); fault != nil {
			next.Error = fault.Error()
			c.failed++
		} else {
			c.sets = append(c.sets, descriptors)
		}
		if c.waiting = append(c.waiting, next); len(c.waiting) == classifiedTogether || i == len(inputs)-1 {
			return c.flush()
		}
		return nil
	})
}

func (c *classifyCommand) flush() error {
	predictions, err := c.model.Classifier.Predict(c.sets...)
	if err != nil {
		return err
	}
	for _, image := range c.waiting {
		if image.Error == "" {
			c.label(&image, predictions[0])
			predictions = predictions[1:]
		}
		if err := c.show(image); err != nil {
			return err
		}
	}
	c.waiting, c.sets = nil, nil
	return nil
}

func (c *classifyCommand) label(image *classification, p hybrid.Prediction) {
	image.Label, image.Probability, image.Decision = "untouched", &p.Probability, &p.Decision
	if p.Decision > 0 {
		image.Label = "forged"
		c.forged++
	}
}

func (c *classifyCommand) printer(w io.Writer) (func(classification) error, error) {
	switch {
	case c.json:
		return func(image classification) error { return json.NewEncoder(w).Encode(image) }, nil
	case c.csv:
		table, err := report.NewTable(w, "path", "label", "probability", "better_than_chance", "error")
		return func(image classification) error {
			probability := ""
			if image.Probability != nil {
				probability = fmt.Sprintf("%.4f", *image.Probability)
			}
			return table.Row(image.Path, image.Label, probability, strconv.FormatBool(image.BetterThanChance), image.Error)
		}, err
	}
	return func(image classification) (err error) {
		if image.Error != "" {
			_, err = fmt.Fprintf(w, "%-15s %s\n", "error", report.Printable(image.Path+": "+image.Error))
		} else {
			_, err = fmt.Fprintf(w, "%-9s %.2f  %s\n", image.Label, *image.Probability, report.Printable(image.Path))
		}
		return err
	}, nil
}
