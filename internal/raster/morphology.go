package raster

import (
	"encoding/binary"
	"image"
)

// Dilate returns the mask grown by radius pixels along both axes, as 0 and 255.
func Dilate(mask Bytes, radius int) Bytes { return spread(normalised(mask, 0), radius) }

// Erode returns the mask shrunk by radius pixels along both axes, as 0 and 255.
// The plane's own border does not shrink it.
func Erode(mask Bytes, radius int) Bytes {
	return normalised(spread(normalised(mask, 255), radius), 255)
}

// Open returns the mask without its parts that are thinner than 2·radius + 1.
func Open(mask Bytes, radius int) Bytes { return Dilate(Erode(mask, radius), radius) }

// Close returns the mask without its gaps that are thinner than 2·radius + 1.
func Close(mask Bytes, radius int) Bytes { return Erode(Dilate(mask, radius), radius) }

// normalised returns a mask that is zero where mask is 0, and its complement elsewhere.
func normalised(mask Bytes, zero uint8) Bytes {
	out := New[uint8](mask.W, mask.H)
	for i, v := range mask.Pix {
		out.Pix[i] = uint8(-int32(v)>>8) ^ zero
	}
	return out
}

// spread dilates mask in place. Each pass doubles the reach, so the cost grows
// with the logarithm of the radius.
func spread(mask Bytes, radius int) Bytes {
	before := New[uint8](mask.W, mask.H)
	for reach := 0; reach < radius; {
		step := min(reach+1, radius-reach)
		reach += step
		copy(before.Pix, mask.Pix)
		for y := range mask.H {
			orBothWays(mask.Row(y), before.Row(y), step)
		}
		copy(before.Pix, mask.Pix)
		orBothWays(mask.Pix, before.Pix, step*mask.W)
	}
	return mask
}

func orBothWays(dst, src []uint8, shift int) {
	if shift < len(dst) {
		or(dst[shift:], src)
		or(dst[:len(dst)-shift], src[shift:])
	}
}

func or(dst, src []uint8) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		binary.NativeEndian.PutUint64(dst[i:], binary.NativeEndian.Uint64(dst[i:])|binary.NativeEndian.Uint64(src[i:]))
	}
	for ; i < len(dst); i++ {
		dst[i] |= src[i]
	}
}

// FillHoles returns the mask with the unmarked areas of at most maxArea pixels
// that it encloses marked too, as 0 and 255.
func FillHoles(mask Bytes, maxArea int) Bytes {
	out, inner := normalised(mask, 0), mask.Bounds().Inset(1)
	for _, hole := range blobs(normalised(mask, 255), 0) {
		if hole.area <= maxArea && hole.box.In(inner) {
			hole.draw(out, image.Point{})
		}
	}
	return out
}
