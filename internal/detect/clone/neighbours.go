package clone

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"sync"

	"github.com/pentimento/pentimento/internal/feature/sift"
	"github.com/pentimento/pentimento/internal/parallel"
	"github.com/pentimento/pentimento/internal/simd"
)

const (
	// kept is how many neighbours are kept for each descriptor. The farthest only
	// shows how near an unrelated one comes.
	kept = 4
	// A tree splits its descriptors among this many random pivots until a leaf remains.
	pivots, leafSize = 16, 64
	farAway          = math.MaxUint16
)

// neighbour is a descriptor's distance from another, in the high half, and its index.
// Neighbours order as numbers do, which keeps them sorted without branches.
type neighbour uint64

func (n neighbour) distance() int32 { return int32(n >> 32) }
func (n neighbour) index() int32    { return int32(n) }

// nearest lists a descriptor's nearest others, the nearest first.
type nearest [kept]neighbour

// offer adds a neighbour that is not in the list yet, and returns the distance of the farthest.
func (n *nearest) offer(index, distance int32) int32 {
	next := neighbour(distance)<<32 | neighbour(index)
	if next != n[0] && next != n[1] && next != n[2] {
		n[0], n[1], n[2], n[3] = min(n[0], next), max(n[0], min(n[1], next)), max(n[1], min(n[2], next)), max(n[2], next)
	}
	return n[kept-1].distance()
}

// site is where a descriptor was taken. Two that are nearer than the sum of their
// reaches describe the same thing, and are never matched.
type site struct{ x, y, reach float32 }

func (s site) apart(other site) bool {
	dx, dy, reach := s.x-other.x, s.y-other.y, s.reach+other.reach
	return dx*dx+dy*dy >= reach*reach
}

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
		f.descend(node{members, spare, branch, uint64(tree)})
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

func (f *forest) row(i int32) []uint8 { return f.descriptors[int(i)*f.width:][:f.width] }

// sharedWork is the number of descriptors that is worth spreading over cores.
const sharedWork = 2048

func (f *forest) descend(n node) {
	if len(n.members) <= leafSize {
		f.compareAll(n.members)
		return
	}
	ends := f.split(n)
	child := func(b int) { f.descend(n.part(ends[b], ends[b+1])) }
	if len(n.members) >= sharedWork {
		parallel.For(pivots, child)
		return
	}
	for b := range pivots {
		child(b)
	}
}

// split sorts the members by their nearest pivot; branch b is then ends[b] to ends[b+1].
func (f *forest) split(n node) (ends [pivots + 1]int) {
	var rows [pivots * sift.Size]uint8
	count, rng := min(pivots, (2*len(n.members)/leafSize+3)&^3), rand.NewPCG(n.seed, 0)
	for p := range count {
		copy(rows[p*f.width:], f.row(n.members[rng.Uint64()%uint64(len(n.members))]))
	}
	var distances [pivots]int32
	for i, member := range n.members {
		simd.ByteDistances(distances[:count], f.row(member), rows[:])
		best := int32(math.MaxInt32)
		for p, d := range distances[:count] {
			best = min(best, d*pivots+int32(p))
		}
		n.branch[i] = uint8(best & (pivots - 1))
		ends[n.branch[i]+1]++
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

func (f *forest) compareAll(members []int32) {
	leaf := leaves.Get().(*leaf)
	defer leaves.Put(leaf)
	// Gathering first lets the processor fetch many members from memory at once.
	for i, member := range members {
		copy(leaf.rows[i*f.width:], f.row(member))
		leaf.sites[i], leaf.found[i] = f.sites[member], f.found[member]
		leaf.worst[i] = leaf.found[i][kept-1].distance()
	}
	for i, a := range members {
		// Whole groups of four are quicker, and the extra distances are not read.
		simd.ByteDistances(leaf.distances[:(i+3)&^3], leaf.rows[i*f.width:][:f.width], leaf.rows[:])
		for near := simd.Below(&leaf.distances, &leaf.worst, i, leaf.worst[i]); near != 0; near &= near - 1 {
			j := bits.TrailingZeros64(near) % leafSize
			if !leaf.sites[i].apart(leaf.sites[j]) {
				continue
			}
			if d := leaf.distances[j]; d < leaf.worst[i] {
				leaf.worst[i] = leaf.found[i].offer(members[j], d)
			}
			if d := leaf.distances[j]; d < leaf.worst[j] {
				leaf.worst[j] = leaf.found[j].offer(a, d)
			}
		}
	}
	for i, member := range members {
		f.found[member] = leaf.found[i]
	}
}

// leaf holds copies of one leaf's members, side by side.
type leaf struct {
	rows             [leafSize * sift.Size]uint8
	sites            [leafSize]site
	found            [leafSize]nearest
	worst, distances [leafSize]int32
}

var leaves = sync.Pool{New: func() any { return new(leaf) }}
