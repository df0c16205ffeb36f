package bggmm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/pentimento/pentimento/internal/parallel"
)

const (
	// samplesPerCentre bounds the subset that k-means sees. EM does the rest.
	samplesPerCentre = 256
	lloydIterations  = 10
)

// start returns the mixture that EM begins with: Gaussians on the clusters of k-means.
func start(samples Samples, g grid, opts Options, random *rand.Rand) (*Mixture, error) {
	points := subset(samples, samplesPerCentre*opts.Components, random)
	if err := checkResolved(points, g); err != nil {
		return nil, err
	}
	if opts.Start != nil {
		return &Mixture{family: opts.Family, weights: opts.Start.weights, curves: opts.Start.curves, grid: g}, nil
	}
	centres := seedCentres(points, opts.Components, random)
	if len(centres) < opts.Components {
		points = subset(samples, samples.Len(), random)
		if centres = seedCentres(points, opts.Components, random); len(centres) < opts.Components {
			return nil, fmt.Errorf("bggmm: only %d samples are distinct: ask for no more components than that", len(centres))
		}
	}
	m := &Mixture{family: opts.Family, grid: g}
	for _, cluster := range lloyd(points, centres) {
		if len(cluster) == 0 {
			continue
		}
		curves := make([]curve, len(g))
		for d, a := range g {
			mean, deviation := stat.PopMeanStdDev(column(cluster, d), nil)
			marginal := Marginal{Mean: mean, Scale: max(deviation, a.Step), Shape: 2, Support: Unbounded()}
			if opts.Bounds != nil {
				marginal.Support = opts.Bounds[d]
			} else if opts.Family == BGGMM {
				marginal.Support = a.extent()
			}
			curves[d] = marginal.prepare()
		}
		m.weights, m.curves = append(m.weights, float64(len(cluster))/float64(len(points))), append(m.curves, curves)
	}
	return m, nil
}

// subset returns up to n samples: one from each of n equal runs.
func subset(samples Samples, n int, random *rand.Rand) [][]float32 {
	points := make([][]float32, min(n, samples.Len()))
	for i := range points {
		from, to := i*samples.Len()/len(points), (i+1)*samples.Len()/len(points)
		points[i] = samples.At(from + random.IntN(to-from))
	}
	return points
}

func column(points [][]float32, d int) []float64 {
	values := make([]float64, len(points))
	for i, point := range points {
		values[i] = float64(point[d])
	}
	return values
}

// checkResolved refuses a dimension whose outliers would leave nine tenths of the
// samples on a few of the finest levels.
func checkResolved(points [][]float32, g grid) error {
	for d, a := range g {
		values := column(points, d)
		slices.Sort(values)
		bulk, span := values[len(values)-1-len(values)/20]-values[len(values)/20], a.span()
		if bulk > 0 && bulk < 4*narrowScale*(span.High-span.Low)/maxLevels {
			return fmt.Errorf("bggmm: dimension %d runs from %g to %g, but nearly all of it lies within %.3g: remove the outliers, or take logarithms", d, span.Low, span.High, bulk)
		}
	}
	return nil
}

// seedCentres is k-means++. It returns fewer than k centres if fewer points are distinct.
func seedCentres(points [][]float32, k int, random *rand.Rand) [][]float32 {
	var centres [][]float32
	nearest := slices.Repeat([]float64{math.Inf(1)}, len(points))
	cumulative := make([]float64, len(points))
	for next := random.IntN(len(points)); ; {
		centres = append(centres, slices.Clone(points[next]))
		for i, point := range points {
			distance := float64(vek32.Distance(point, points[next]))
			nearest[i] = min(nearest[i], distance*distance)
		}
		total := floats.CumSum(cumulative, nearest)[len(points)-1]
		if len(centres) == k || total == 0 {
			return centres
		}
		next, _ = slices.BinarySearch(cumulative, total*(1-random.Float64()))
	}
}

// lloyd moves the centres, and returns the points that are nearest to each.
func lloyd(points, centres [][]float32) [][][]float32 {
	owners, clusters := make([]int, len(points)), make([][][]float32, len(centres))
	for range lloydIterations {
		parallel.Ranges(len(points), samplesPerCentre, func(from, to int) {
			distances := make([]float32, len(centres))
			for i := from; i < to; i++ {
				for k, centre := range centres {
					distances[k] = vek32.Distance(points[i], centre)
				}
				owners[i] = vek32.ArgMin(distances)
			}
		})
		clear(clusters)
		for i, k := range owners {
			clusters[k] = append(clusters[k], points[i])
		}
		for k, cluster := range clusters {
			if len(cluster) > 0 {
				clear(centres[k])
				for _, point := range cluster {
					vek32.Add_Inplace(centres[k], point)
				}
				vek32.DivNumber_Inplace(centres[k], float32(len(cluster)))
			}
		}
	}
	return clusters
}
