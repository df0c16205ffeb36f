// Package sift finds keypoints that follow an image through turning and scaling,
// and describes each by the gradients around it (Lowe, 2004).
//
// Keypoints are the extrema, in place and in scale, of the differences between
// Gaussian blurs that are a third of an octave apart. This version departs from
// Lowe's where that suits vector instructions and small copies:
//
//   - An octave starts at a sigma of 1, not 1.6, which gives finer keypoints
//     without enlarging the image.
//   - The blurs are made tile by tile, so they stay in the cache and their memory
//     does not grow with the image.
//   - The patch is resampled in the keypoint's own frame, so every descriptor
//     costs the same few vector operations.
//   - A gradient is shared among directions by its projections, not its angle.
//   - A descriptor holds the square roots of its histogram (Arandjelović and
//     Zisserman, 2012), as bytes.
package sift
