package classifier

import (
	"context"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/imagefile"
	"github.com/pentimento/pentimento/internal/parallel"
)

// DescribeAll describes image files on all cores, and calls emit for each in order,
// with its descriptors or what is wrong with it. It stops at emit's first error.
func (f Features) DescribeAll(ctx context.Context, inputs []batch.Input, emit func(i int, descriptors bggmm.Samples, fault error) error) error {
	type outcome struct {
		descriptors bggmm.Samples
		fault       error
	}
	budget := batch.NewBudget(0)
	return batch.Ordered(ctx, len(inputs), func(ctx context.Context, i int) outcome {
		descriptors, fault := f.describeFile(ctx, budget, inputs[i])
		return outcome{descriptors, fault}
	}, func(i int, o outcome) error { return emit(i, o.descriptors, o.fault) })
}

func (f Features) describeFile(ctx context.Context, budget *batch.Budget, in batch.Input) (none bggmm.Samples, err error) {
	data, err := in.Read(ctx)
	if err != nil {
		return none, err
	}
	header, err := imagefile.ReadHeader(data)
	if err != nil {
		return none, err
	}
	release, err := budget.Reserve(ctx, header)
	if err != nil {
		return none, err
	}
	defer release()
	defer parallel.Occupy()()
	file, err := imagefile.Decode(data)
	if err != nil {
		return none, err
	}
	return f.Describe(ctx, file.Image.Y)
}
