package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio"
	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/outlier"
	"github.com/pentimento/pentimento/subspace"
)

func init() { commands = append(commands, newEmbedCommand) }

type embedCommand struct {
	collectionFlags
	out, method string
	rank        int
}

func newEmbedCommand() *cobra.Command {
	var e embedCommand
	command := &cobra.Command{
		Use:   "embed PATH...",
		Short: "Write low-rank features of aligned images, as CSV or for NumPy",
		Long: `Write low-rank features of aligned images, as CSV or for NumPy.

Images are taken as grey pictures of 64 × 64. The distance between two rows is that
between the images' reconstructions, which small occlusions hardly change. Rows from two
runs can be compared only if both had the same --reference.

NAME.npy holds a matrix, and NAME.paths.csv beside it says which image each row is.`,
		Example: `  pentimento embed faces > features.csv
  pentimento embed --rank 8 --out features.npy faces`,
		Args: needsImages("embed faces"),
		RunE: e.run,
	}
	flags := command.Flags()
	flags.StringVar(&e.out, "out", "", "write to `FILE`, ending in .npy or .csv, instead of printing CSV")
	flags.IntVar(&e.rank, "rank", 14, "keep `N` components of each side, which makes N × N features")
	flags.StringVar(&e.method, "method", string(subspace.L12DPPCA), fmt.Sprintf("fit by the method `NAME`, one of %v", subspace.Methods()))
	offer(command, "method", subspace.Methods()...)
	e.add(command, "fit on the images in `DIR` instead")
	return command
}

func (e *embedCommand) run(command *cobra.Command, paths []string) error {
	ctx, stderr, ending := command.Context(), command.ErrOrStderr(), strings.ToLower(filepath.Ext(e.out))
	switch {
	case e.out != "" && ending != ".npy" && ending != ".csv":
		return errors.New("--out must end in .npy or .csv")
	case e.rank < 1 || e.rank > outlier.MaxRank:
		return fmt.Errorf("--rank must be from 1 to %d", outlier.MaxRank)
	}
	if err := choose("method", &e.method, subspace.Methods()...); err != nil {
		return err
	}
	if err := prepareFile(e.out); err != nil {
		return err
	}
	run, err := e.open(command, paths)
	if err != nil {
		return err
	}
	var table featureTable
	opts := outlier.EmbedOptions{Method: subspace.Method(e.method), Rank: e.rank, Reference: run.reference.Collection}
	err = outlier.Embed(ctx, run.images.Collection, opts, func(row outlier.Embedding) error {
		if row.Err == nil {
			table.paths, table.rows = append(table.paths, run.sources[row.Index].Path), append(table.rows, row.Features)
		}
		return nil
	})
	if err = run.finish(ctx, stderr, err); err != nil {
		return err
	}
	switch {
	case len(table.rows) == 0:
		return errIncomplete
	case e.out == "":
		err = table.writeCSV(command.OutOrStdout())
	case ending == ".csv":
		err = atomicfile.Write(e.out, table.writeCSV)
	default:
		names := featureTable{table.paths, make([][]float32, len(table.paths))}
		err = errors.Join(atomicfile.Write(e.out, table.writeNumPy), atomicfile.Write(e.out[:len(e.out)-len(ending)]+".paths.csv", names.writeCSV))
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(stderr, run.tally(len(table.rows), report.Count(len(table.rows[0]), "feature")+" each"))
	return run.status()
}

// featureTable has at least one row.
type featureTable struct {
	paths []string
	rows  [][]float32
}

func (t *featureTable) writeCSV(w io.Writer) error {
	cells := []string{"path"}
	for i := range t.rows[0] {
		cells = append(cells, "f"+strconv.Itoa(i))
	}
	table, err := report.NewTable(w, cells...)
	for k := 0; k < len(t.rows) && err == nil; k++ {
		cells[0] = t.paths[k]
		for i, v := range t.rows[k] {
			cells[1+i] = strconv.FormatFloat(float64(v), 'g', -1, 32)
		}
		err = table.Row(cells...)
	}
	return err
}

func (t *featureTable) writeNumPy(w io.Writer) error {
	matrix := mat.NewDense(len(t.rows), len(t.rows[0]), nil)
	matrix.Apply(func(i, j int, _ float64) float64 { return float64(t.rows[i][j]) }, matrix)
	return npyio.Write(w, matrix)
}
