package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento/hybrid"
	"github.com/pentimento/pentimento/internal/classifier"
	"github.com/pentimento/pentimento/internal/evaluation"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/report"
)

func init() { commands = append(commands, newTrainCommand) }

type trainCommand struct {
	labelled
	out, level, method string
	steps              int
	json               bool
}

func newTrainCommand() *cobra.Command {
	var t trainCommand
	command := &cobra.Command{
		Use:   "train MANIFEST --out FILE",
		Short: "Fit a model to your own labelled images",
		Long: `Fit a model to your own labelled images.

` + manifestHelp + `

A model of whole images is for classify. It is tested on scenes that it was not
trained on, and train says so if it is then no better than chance. Scenes are the
manifest's groups or, without them, near-duplicate images.

` + regionHelp,
		Example: `  pentimento train labels.csv --out photos.model
  pentimento train photos --features sift --method kl --out photos.model
  pentimento train fills.csv --level region --out fills.model`,
		Args: oneManifest,
		RunE: t.run,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&t.out, "out", "", "write the model to `FILE`")
	flags.StringVar(&t.level, "level", "image", "`WHAT` the model judges: image or region")
	offer(command, "level", "image", regionLevel)
	flags.IntVar(&t.steps, "steps", 0, "for --level region: `NUMBER` of learning steps (default: by the number of images)")
	flags.StringVar(&t.method, "method", string(hybrid.Fisher), "`NAME` of the classifier: "+strings.Join(classifierMethods(), ", "))
	offer(command, "method", classifierMethods()...)
	flags.BoolVar(&t.json, "json", false, "print the held-out figures as one JSON object")
	t.addFlags(command)
	return command
}

func (t *trainCommand) run(command *cobra.Command, args []string) error {
	if t.out == "" {
		return errors.New("name the file to write the model to, as in: --out photos.model")
	}
	if err := cmp.Or(t.checkLevel(command), choose("method", &t.method, classifierMethods()...), t.check()); err != nil {
		return err
	}
	rows, err := manifest.Read(command.Context(), args[0], t.manifest)
	if err != nil {
		return err
	}
	if err := checkOutput("out", t.out, args[0], rows); err != nil {
		return err
	}
	if t.level == regionLevel {
		return t.trainOnRegions(command, rows)
	}
	return t.trainOnImages(command, rows)
}

func (t *trainCommand) trainOnImages(command *cobra.Command, rows []manifest.Row) error {
	ctx, stdout, stderr := command.Context(), command.OutOrStdout(), command.ErrOrStderr()
	examples, _, err := t.examples(ctx, rows, true, stderr)
	if err != nil {
		return err
	}
	model := classifier.Model{Features: classifier.Features(t.features)}
	var decisions []float64
	err = t.crossValidating(t.method, stderr, func(opts hybrid.Options) (err error) {
		model.Classifier, decisions, err = hybrid.Train(ctx, examples, opts)
		return err
	})
	if err != nil {
		return err
	}
	model.HeldOut = evaluation.Summarise(evaluation.Decided(examples, decisions))
	if err := model.Save(t.out); err != nil {
		return err
	}
	if t.json {
		fmt.Fprint(stderr, trust(model.HeldOut))
		err = json.NewEncoder(stdout).Encode(model.HeldOut)
	} else {
		_, err = fmt.Fprintf(stdout, "%s\n\n%s\n%s\nWrote %s.\n", heading(t.method, groupSplit, model.HeldOut), model.HeldOut.Table(), trust(model.HeldOut), report.Printable(t.out))
	}
	return cmp.Or(err, t.status(stderr))
}
