package main

import (
	"context"
	"path/filepath"

	"github.com/pentimento/pentimento/bggmm"
	"github.com/pentimento/pentimento/hybrid"
	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/classifier"
	"github.com/pentimento/pentimento/outlier"
)

// job is one feature, as the arguments of a command and as a call.
type job struct {
	name    string
	args    []string
	library func() error
}

// jobs are in an order in which classify finds the model of train.
func jobs(parts, photos *imageSet, folder string) []job {
	ctx, model := context.Background(), filepath.Join(folder, "photos.model")
	find := func(images *imageSet, opts outlier.Options) func() error {
		return func() error {
			_, err := outlier.Find(ctx, images.collection(), opts, func(r outlier.Result) error { return r.Err })
			return err
		}
	}
	return []job{
		{"`outliers`, aligned", []string{"outliers", "--json", parts.folder}, find(parts, outlier.Options{})},
		{"`outliers`, unrelated", []string{"outliers", "--json", photos.folder}, find(photos, outlier.Options{})},
		{"`embed`", []string{"embed", parts.folder}, func() error {
			return outlier.Embed(ctx, parts.collection(), outlier.EmbedOptions{}, func(e outlier.Embedding) error { return e.Err })
		}},
		{"`restore`", []string{"restore", "--out", filepath.Join(folder, "repaired"), parts.folder}, find(parts, outlier.Options{Restore: true})},
		{"`train`", []string{"train", "--out", model, photos.folder}, func() error { return train(ctx, photos) }},
		{"`classify`", []string{"classify", "--json", "--model", model, photos.folder}, func() error { return classify(ctx, model, photos) }},
	}
}

func describe(ctx context.Context, images *imageSet) (sets []bggmm.Samples, err error) {
	inputs := make([]batch.Input, len(images.paths))
	for i, path := range images.paths {
		inputs[i] = batch.Input{Path: path, Named: true}
	}
	err = classifier.SURF.DescribeAll(ctx, inputs, func(_ int, set bggmm.Samples, fault error) error {
		sets = append(sets, set)
		return fault
	})
	return sets, err
}

func train(ctx context.Context, images *imageSet) error {
	sets, err := describe(ctx, images)
	if err != nil {
		return err
	}
	examples := make([]hybrid.Example, len(sets))
	for i, set := range sets {
		examples[i] = hybrid.Example{Descriptors: set, Positive: isForged(i)}
	}
	if err := classifier.GroupScenes(ctx, examples); err != nil {
		return err
	}
	_, _, err = hybrid.Train(ctx, examples, hybrid.Options{})
	return err
}

func classify(ctx context.Context, path string, images *imageSet) error {
	model, err := classifier.Load(path)
	if err != nil {
		return err
	}
	sets, err := describe(ctx, images)
	if err == nil {
		_, err = model.Classifier.Predict(sets...)
	}
	return err
}
