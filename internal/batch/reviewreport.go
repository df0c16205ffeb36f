package batch

import (
	"context"
	"slices"

	"github.com/pentimento/pentimento/internal/report"
	"github.com/pentimento/pentimento/internal/report/casefile"
)

// WriteReport writes the case report into a folder.
func (r *Review) WriteReport(ctx context.Context, folder string, survey casefile.Survey, budget *Budget) error {
	collection := casefile.Collection{
		Survey: survey, Reserve: budget.Reserve, Open: r.reopen,
		Records: func(yield func(report.OutlierRecord, error) bool) {
			for _, record := range r.records {
				if !yield(record, nil) {
					return
				}
			}
		},
	}
	return replaceReport(ctx, folder, casefile.CollectionTitle, collection.Write)
}

func (r *Review) reopen(ctx context.Context, record report.OutlierRecord) (content, heat []byte, err error) {
	if record.Map != nil {
		heat = report.MaskPNG(record.Map)
	}
	source := r.sources[slices.IndexFunc(r.sources, func(s Source) bool { return s.Path == record.Path })]
	content, err = source.Read(ctx)
	return content, heat, err
}
