package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/outlier"
)

func init() { commands = append(commands, newRestoreCommand) }

type restoreCommand struct {
	collectionFlags
	out  string
	rate rate
}

func newRestoreCommand() *cobra.Command {
	var r restoreCommand
	command := &cobra.Command{
		Use:   "restore --out DIR PATH...",
		Short: "Repair occluded images from others of the same thing",
		Long: `Repair occluded images from others of the same thing.

Each image that outliers would flag for a part of it is written to DIR as a PNG, with
that part replaced by what the other images lead one to expect, and a mask beside it.
All other pixels keep their values. The new ones are a guess, and no evidence of what
was there. The images themselves are not changed.`,
		Example: `  pentimento restore --out repaired faces
  pentimento restore --reference good --out repaired photo.png`,
		Args: needsImages("restore --out repaired faces"),
		RunE: r.run,
	}
	command.Flags().StringVar(&r.out, "out", "", "write the repaired images and their masks to `DIR`")
	r.rate.addFlag(command)
	r.add(command, "learn from the good images in `DIR` instead")
	return command
}

func (r *restoreCommand) run(command *cobra.Command, paths []string) error {
	if r.out == "" {
		return errors.New("name a folder for the repaired images, as in: --out repaired")
	}
	if err := prepareFolder(r.out); err != nil {
		return err
	}
	run, err := r.open(command, paths, r.out)
	if err != nil {
		return err
	}
	ctx, stdout := command.Context(), command.OutOrStdout()
	lines, judged, repaired := run.progress.Above(stdout), 0, 0
	opts := outlier.Options{Reference: run.reference.Collection, FalseFlagRate: float64(r.rate), Restore: true}
	_, err = outlier.Find(ctx, run.images.Collection, opts, func(result outlier.Result) error {
		source := run.sources[result.Index]
		if result.Err == nil {
			judged++
		}
		if result.Repair != nil {
			file, err := batch.WriteRepair(ctx, r.out, source, result.Repair)
			if err != nil {
				return fmt.Errorf("%s: %w", report.Printable(source.Path), err)
			}
			repaired++
			fmt.Fprintf(lines, "repaired     %s -> %s\n", report.Printable(source.Path), report.Printable(file))
		} else if result.Outlier {
			fmt.Fprintf(lines, "left alone   %s: no part can be repaired (%s)\n", report.Printable(source.Path), result.Reason)
		}
		return nil
	})
	if err = run.finish(ctx, stdout, err); err != nil {
		return err
	}
	fmt.Fprintln(stdout, run.tally(judged, fmt.Sprint(repaired, " repaired")))
	return run.status()
}
