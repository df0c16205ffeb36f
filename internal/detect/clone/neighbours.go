package clone

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// kept is how many neighbours are kept for each descriptor. The farthest only
	// shows how near an unrelated one comes.
	kept = simd.Kept
	// A tree splits its descriptors among this many random pivots until a leaf remains.
	pivots, leafSize = 16, simd.BlockRows
	farAway          = math.MaxUint16
)

// neighbour is a descriptor's distance from another, in the high half, and its index.
// Neighbours order as numbers do, which keeps them sorted without branches.
type neighbour uint64

func (n neighbour) distance() int32 { return int32(n >> 32) }
func (n neighbour) index() int32    { return int32(n) }

// nearest lists a descriptor's nearest others, the nearest first.
type nearest [kept]neighbour

// offer adds a neighbour, unless it is in the list already.
func (n *nearest) offer(next neighbour) {
	if next != n[0] && next != n[1] && next != n[2] {
		n[0], n[1], n[2], n[3] = min(n[0], next), max(n[0], min(n[1], next)), max(n[1], min(n[2], next)), max(n[2], min(n[3], next))
	}
}

// site is where a descriptor was taken. Two that are nearer than the sum of their
// reaches describe the same thing, and are never matched.
type site struct{ x, y, reach float32 }

// forest finds near neighbours in time n log n, by comparing only the descriptors
// that share a leaf in one of a few random clustering trees (Muja and Lowe, 2012).
type forest struct {
	descriptors []uint8
	width       int
	sites       []site
	found       []nearest
}

func findNearest(ctx context.Context, descriptors []uint8, sites []site, trees int) []nearest {
	if len(sites) == 0 {
		return nil
	}
	f := forest{descriptors, len(descriptors) / len(sites), sites, make([]nearest, len(sites))}
	for i := range f.found {
		f.found[i] = nearest{farAway << 32, farAway << 32, farAway << 32, farAway << 32}
	}
	members, spare, branch := make([]int32, len(sites)), make([]int32, len(sites)), make([]uint8, len(sites))
	for tree := 0; tree < trees && ctx.Err() == nil; tree++ {
		for i := range members {
			members[i] = int32(i)
		}
		f.grow(node{members, spare, branch, uint64(tree)})
	}
	return f.found
}

// node is a part of a tree: its members, scratch space as long as they are, and a seed.
type node struct {
	members, spare []int32
	branch         []uint8
	seed           uint64
}

func (n node) part(from, to int) node {
	return node{n.members[from:to], n.spare[from:to], n.branch[from:to], n.seed*31 + uint64(to)}
}

// sharedWork is the number of descriptors that is worth spreading over cores.
const sharedWork = 2048

// grow descends from a node with a workspace of its own.
func (f *forest) grow(n node) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	f.descend(n, w)
}

func (f *forest) descend(n node, w *workspace) {
	if len(n.members) <= leafSize {
		f.compareAll(n.members, w)
		return
	}
	ends := f.split(n, &w.block)
	if len(n.members) >= sharedWork {
		parallel.For(pivots, func(b int) { f.grow(n.part(ends[b], ends[b+1])) })
		return
	}
	for b := range pivots {
		f.descend(n.part(ends[b], ends[b+1]), w)
	}
}

// split sorts the members by their nearest pivot; branch b is then ends[b] to ends[b+1].
func (f *forest) split(n node, block *simd.Block) (ends [pivots + 1]int) {
	var chosen [pivots]int32
	count, rng := min(pivots, (2*len(n.members)/leafSize+3)&^3), rand.NewPCG(n.seed, 0)
	for p := range count {
		chosen[p] = n.members[rng.Uint64()%uint64(len(n.members))]
	}
	block.Fill(f.descriptors, f.width, chosen[:count])
	block.Nearest(n.branch, f.descriptors, n.members)
	for _, b := range n.branch {
		ends[b+1]++
	}
	for b := range pivots {
		// Equal descriptors cannot be split, and any of them is as near as another.
		if ends[b+1] > len(n.members)*15/16 {
			for b := range ends {
				ends[b] = len(n.members) * min(b, count) / count
			}
			return ends
		}
	}
	for b := range pivots {
		ends[b+1] += ends[b]
	}
	next := ends
	for i, b := range n.branch {
		n.spare[next[b]] = n.members[i]
		next[b]++
	}
	copy(n.members, n.spare)
	return ends
}

func (f *forest) compareAll(members []int32, w *workspace) {
	w.block.Fill(f.descriptors, f.width, members)
	for i, member := range members {
		site := f.sites[member]
		w.block.Discs[0][i], w.block.Discs[1][i], w.block.Discs[2][i] = site.x, site.y, site.reach
	}
	w.block.Neighbours(&w.ranks)
	for i, member := range members {
		found := &f.found[member]
		for k := 0; k < kept && w.ranks[k][i] != simd.NoRank; k++ {
			rank := w.ranks[k][i]
			found.offer(neighbour(rank.Distance())<<32 | neighbour(members[rank.Row()]))
		}
	}
}

// workspace is the memory for one core's part of a tree.
type workspace struct {
	block simd.Block
	ranks [kept][leafSize]simd.Rank
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}
