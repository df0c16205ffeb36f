// Package jpeggrid finds areas in which the trace of an earlier JPEG compression
// is missing or displaced.
//
// JPEG rounds each cosine coefficient of each 8 × 8 block to a multiple of a step.
// Once decoded, the coefficients still lie on that lattice, give or take the noise
// of what came later: rounding to bytes, or a lighter compression. Pixels that
// were painted or moved do not.
//
//  1. origin.go finds where the blocks began, since a crop moves them.
//  2. comb.go estimates a frequency's step and noise, and lattice.go those of all.
//  3. odds.go turns them into the log odds that a block is off the lattice.
//  4. blocks.go applies those to every block, and excuses the clipped ones.
//  5. areas.go outlines the areas that are off, and bounds their false alarms.
//  6. likeness.go excuses what an adjustment of tones did to all blocks of a kind.
//  7. overlay.go tells captions and panels from edits to the scene.
package jpeggrid
