package outlier

import (
	"math"
	"math/rand/v2"

	"github.com/pentimento/pentimento/internal/dense"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	clusterCount, clusterCells, clusterRounds = 12, 12000, 4
	// clusterRidge is the least variance of a cluster, as a share of that of all cells.
	clusterRidge = 0.1
)

// clusters are Gaussians with full covariance over whitened cells, wherever they
// lie. Each comes to stand for one kind of place: a flat area, an edge, a weave.
type clusters struct {
	// Whiteners has a depth × (depth + 1) matrix for each cluster, which takes a
	// column (x, 1) to its offset from the cluster in standard deviations.
	Whiteners []simd.Matrix
	// Volumes has the log determinant of each covariance.
	Volumes []float32
}

// fitClusters alternates between giving each cell to its likeliest cluster and
// fitting the clusters to their cells.
func fitClusters(views []*view, g *gaussians) *clusters {
	count, total := clusterCount, clusterCells
	rng, raw := rand.New(rand.NewPCG(1, 4)), simd.NewMatrix(depth, total)
	for i := range total {
		features := views[i*len(views)/total].features
		cell := rng.IntN(features.Cols)
		for d := range depth {
			raw.Data[d*total+i] = features.At(d, cell)
		}
	}
	columns, rows := g.whiten(raw), simd.NewMatrix(total, depth+1)
	rows.CopyFrom(columns.T())
	c := &clusters{}
	for k := range count {
		c.add(dense.Identity(depth), rows.Row(k * total / count)[:depth])
	}
	for range clusterRounds {
		_, owners := c.nearest(columns)
		members := make([][]float32, len(c.Volumes))
		for i, owner := range owners {
			members[owner] = append(members[owner], rows.Row(i)...)
		}
		c = &clusters{}
		for _, cells := range members {
			if n := len(cells) / (depth + 1); n > depth {
				c.add(moments(simd.AsMatrix(cells, n, depth+1)))
			}
		}
	}
	return c
}

// moments returns the covariance and the mean of rows (x, 1). The covariance leans
// towards that of all cells, the more so the fewer rows there are.
func moments(rows simd.Matrix) (covariance simd.Matrix, centre []float32) {
	sums := dense.Product(rows.T(), rows)
	dense.Scale(sums.Data, 1/float32(rows.Rows))
	covariance, centre = simd.NewMatrix(depth, depth), sums.Row(depth)[:depth]
	covariance.CopyFrom(sums.Slice(0, depth, 0, depth))
	for d := range depth {
		simd.Axpy(covariance.Row(d), -centre[d], centre)
		covariance.Row(d)[d] += clusterRidge + depth/float32(rows.Rows)
	}
	return covariance, centre
}

func (c *clusters) add(covariance simd.Matrix, centre []float32) {
	inverse, whitener, volume := dense.InvertLower(dense.Cholesky(covariance)), simd.NewMatrix(depth, depth+1), 0.0
	for d := range depth {
		copy(whitener.Row(d), inverse.Row(d))
		whitener.Row(d)[depth] = -simd.Dot(inverse.Row(d), centre)
		volume -= 2 * math.Log(float64(inverse.At(d, d)))
	}
	c.Whiteners, c.Volumes = append(c.Whiteners, whitener), append(c.Volumes, float32(volume))
}

// nearest returns each cell's least Mahalanobis distance from a cluster, and its
// likeliest cluster.
func (c *clusters) nearest(whitened simd.Matrix) (distances []float32, owners []uint8) {
	const block = 128 // cells whose offsets stay in the first cache
	distances, owners = make([]float32, whitened.Cols), make([]uint8, whitened.Cols)
	dense.Fill(distances, math.MaxFloat32)
	var panel, offsets [(depth + 1) * block]float32
	var squares, costs [block]float32
	for from := 0; from < whitened.Cols; from += block {
		n := min(block, whitened.Cols-from)
		cells, out := simd.AsMatrix(panel[:], depth+1, n), simd.AsMatrix(offsets[:], depth, n)
		cells.CopyFrom(whitened.Slice(0, depth+1, from, from+n))
		dense.Fill(costs[:], math.MaxFloat32)
		for k, whitener := range c.Whiteners {
			simd.Mul(out, whitener, cells)
			clear(squares[:])
			for d := range depth {
				simd.AddProducts(squares[:n], out.Row(d), out.Row(d))
			}
			simd.KeepLeast(distances[from:from+n], squares[:])
			for i, square := range squares[:n] {
				if cost := square + c.Volumes[k]; cost < costs[i] {
					costs[i], owners[from+i] = cost, uint8(k)
				}
			}
		}
	}
	simd.Roots(distances, distances, 1)
	return distances, owners
}
