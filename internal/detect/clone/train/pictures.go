package main

import (
	"hash/fnv"
	"image"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"

	"github.com/pentimento/pentimento/internal/detect"
	"github.com/pentimento/pentimento/internal/forge"
	"github.com/pentimento/pentimento/internal/manifest"
	"github.com/pentimento/pentimento/internal/raster"
	"github.com/pentimento/pentimento/internal/simd"
)

// madePixels bounds the size of a made picture: small ones teach as much for less time.
const madePixels = 200_000

func seeded(name string, n int) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return rand.New(rand.NewPCG(hash.Sum64(), uint64(n)))
}

func chance(rng *rand.Rand, probability float64) bool { return rng.Float64() < probability }

// logBetween returns a number from low to high, evenly on a logarithmic scale.
func logBetween(rng *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, rng.Float64())
}

// variant returns another view of a photo: a part of it, perhaps smaller, mirrored or turned.
func variant(rng *rand.Rand, photo *raster.Image) *raster.Image {
	size, shrink := photo.Bounds().Size(), 1.0
	fitting := math.Sqrt(madePixels / float64(size.X*size.Y))
	switch {
	case chance(rng, 0.15):
		// A photo of many megapixels is as soft as a small one enlarged.
		shrink = logBetween(rng, 1.3, 3)
	case chance(rng, 0.6):
		shrink = logBetween(rng, min(max(fitting, 0.2), 0.75), 1)
	}
	share := min(fitting/shrink, 0.97)
	part := image.Pt(int(share*float64(size.X)), int(share*float64(size.Y)))
	m := photo.Crop(image.Rectangle{Max: part}.Add(image.Pt(rng.IntN(size.X-part.X+1), rng.IntN(size.Y-part.Y+1))))
	if shrink != 1 {
		m = resized(m, shrink)
	}
	if chance(rng, 0.15) {
		// Overexposure leaves objects on a blank sky, which are no graphics for that.
		simd.Narrow(m.Y.Pix, raster.ToFloats(m.Y).Pix, float32(logBetween(rng, 1.3, 2)), 0)
	}
	if chance(rng, 0.15) {
		for i := range m.Cb.Pix {
			m.Cb.Pix[i], m.Cr.Pix[i] = 128, 128
		}
	}
	return m
}

// resized scales as photo editors do, more sharply than raster.Resize.
func resized(m *raster.Image, factor float64) *raster.Image {
	out := raster.NewImage(int(factor*float64(m.Y.W)), int(factor*float64(m.Y.H)))
	scaler := draw.CatmullRom.NewScaler(out.Y.W, out.Y.H, m.Y.W, m.Y.H)
	// The three planes ride in the channels of an RGBA image, for which draw is fast.
	from, to := image.NewRGBA(m.Bounds()), image.NewRGBA(out.Bounds())
	for i, y := range m.Y.Pix {
		*(*[4]uint8)(from.Pix[4*i:]) = [4]uint8{y, m.Cb.Pix[i], m.Cr.Pix[i], 255}
	}
	scaler.Scale(to, to.Rect, from, from.Rect, draw.Src, nil)
	for i := range out.Y.Pix {
		out.Y.Pix[i], out.Cb.Pix[i], out.Cr.Pix[i] = to.Pix[4*i], to.Pix[4*i+1], to.Pix[4*i+2]
	}
	return out
}

// randomRecipe mixes the kinds of copy that forgers make.
func randomRecipe(rng *rand.Rand) forge.Recipe {
	r := forge.Recipe{Side: int(logBetween(rng, 20, 120)), Change: raster.Scale(1, 1), Flat: chance(rng, 0.15)}
	if chance(rng, 0.5) {
		if chance(rng, 0.55) {
			scale, stretch := logBetween(rng, 0.5, 2), 1.0
			if chance(rng, 0.5) {
				scale = logBetween(rng, 0.85, 1.18)
			}
			if chance(rng, 0.4) {
				stretch = logBetween(rng, 0.85, 1.18)
			}
			r.Change = raster.Scale(scale*stretch, scale/stretch)
		}
		if chance(rng, 0.2) {
			r.Change = r.Change.Then(raster.Scale(-1, 1))
		}
		if chance(rng, 0.55) {
			r.Change = r.Change.Then(raster.Rotation(logBetween(rng, 0.03, math.Pi) * float64(2*rng.IntN(2)-1)))
		}
		r.Interpolator = []draw.Interpolator{draw.CatmullRom, draw.CatmullRom, draw.BiLinear, draw.NearestNeighbor}[rng.IntN(4)]
	}
	r.OnGrid, r.Salient = chance(rng, 0.06), !r.Flat && chance(rng, 0.4)
	if r.Object = !r.Flat && chance(rng, 0.35); r.Object {
		r.Side += r.Side / 3
	}
	if chance(rng, 0.12) {
		r.Pastes = 2 + rng.IntN(5)
		r.Side = min(r.Side, 60)
	}
	if chance(rng, 0.12) {
		r.Brighten, r.Contrast = rng.NormFloat64()*10, rng.NormFloat64()*0.06*float64(rng.IntN(2))
	}
	if chance(rng, 0.4) {
		r.Feather = logBetween(rng, 0.4, 2.5)
	}
	return r
}

// made is a picture that the forger made, and the truth about it.
type made struct {
	subject *detect.Subject
	// families has the copies of each source.
	families [][]forge.Copy
	// undirected says that nothing in the picture shows which end is the copy.
	undirected bool
	// drawn says that it is a screen's pixels, which no camera or scanner has seen.
	drawn bool
}

// spoil forges m if asked to, and sends it on its way.
func spoil(rng *rand.Rand, m *raster.Image, forged bool) (result made) {
	if chance(rng, 0.3) {
		m = forge.Saved(m, 70+rng.IntN(28)).Image
	}
	var earlier []forge.Copy
	for n := 0; forged && n < 3 && (n == 0 || chance(rng, 0.4)); n++ {
		if copies := forge.Clone(rng, m, randomRecipe(rng), earlier...); len(copies) > 0 {
			result.families, earlier = append(result.families, copies), append(earlier, copies...)
		}
	}
	result.travel(rng, m)
	return result
}

// travel makes the subject from m as pictures are treated on their way to us.
func (d *made) travel(rng *rand.Rand, m *raster.Image) {
	if !d.drawn && chance(rng, 0.1) {
		forge.AddNoise(rng, m, logBetween(rng, 0.7, 7))
	}
	if !d.drawn && chance(rng, 0.07) {
		// Forgers soften a picture to hide their seams, and phones and editors sharpen it.
		luma := raster.ToFloats(m.Y)
		change := raster.Blur(luma, logBetween(rng, 0.6, 1.8))
		simd.Subtract(change.Pix, change.Pix, luma.Pix)
		simd.Axpy(luma.Pix, []float32{1, 1, -0.8}[rng.IntN(3)], change.Pix)
		m.Y = raster.ToBytes(luma)
	}
	if chance(rng, 0.12) || d.drawn && chance(rng, 0.2) {
		m = d.rescale(m, logBetween(rng, 0.6, 0.95))
	}
	quality := forge.Lossless
	if chance(rng, 0.7) {
		quality = 100 - int(logBetween(rng, 3, 60))
	}
	d.subject = forge.Saved(m, quality)
	// A JPEG is often saved again as a PNG, which hides its quantiser.
	if chance(rng, 0.12) {
		d.subject.JPEG = nil
	}
}

// rescale shrinks the picture, as a messenger does, and the truth with it.
func (d *made) rescale(m *raster.Image, factor float64) *raster.Image {
	small := resized(m, factor)
	shrink := raster.Shift(0.5, 0.5).Then(raster.Scale(float64(small.Y.W)/float64(m.Y.W), float64(small.Y.H)/float64(m.Y.H))).Then(raster.Shift(-0.5, -0.5))
	for _, family := range d.families {
		for i, c := range family {
			family[i] = moved(c, shrink, small.Bounds())
		}
	}
	return small
}

// moved returns the truth about a copy once m has mapped its picture into bounds.
func moved(c forge.Copy, m raster.Affine, bounds image.Rectangle) forge.Copy {
	return forge.Copy{Source: c.Source.Mapped(m, bounds), Target: c.Target.Mapped(m, bounds), Transform: m.Inverse().Then(c.Transform).Then(m)}
}

// decoyPicture returns the n-th decoy. Some of the photographed ones are forged.
func decoyPicture(n int) made {
	decoy, rng := forge.Decoys[n%len(forge.Decoys)], seeded("decoy", n)
	m := decoy.Make(rng, 320+rng.IntN(200), 260+rng.IntN(160))
	if decoy.Kind == forge.Drawn {
		return made{drawn: true}.send(rng, m, nil)
	}
	return spoil(rng, m, decoy.Kind == forge.Grainy && chance(rng, 0.3))
}

// variantPicture returns the n-th picture made from a photo. Half of them stay untouched,
// if the photo has repeats to learn from.
func variantPicture(row manifest.Row, photo *raster.Image, n, repeats int) made {
	rng := seeded(row.Set+row.Group, n)
	m := variant(rng, photo)
	if chance(rng, 0.04) {
		forge.DateStamp(rng, m)
	}
	if chance(rng, 0.1) {
		forge.Caption(rng, m)
	}
	return spoil(rng, m, n%2 == 0 || repeats < fewRepeats)
}
