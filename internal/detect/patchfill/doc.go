// Package patchfill finds holes that were filled with pieces of the same image, as
// content-aware fill, exemplar inpainting and clone brushes fill them.
//
// Such a fill matches other places too well, but in pieces too small for one to
// prove anything. So the matches are measured everywhere and judged together.
//
//  1. nearby.go compares every 4 px block and 8 px patch with all those within 16 px.
//  2. index.go and search.go look the patches up in an index of the whole image, then
//     merge the offsets of both searches into windows of 16, 32 and 64 px. Nothing
//     is random and nothing is iterated: each size is visited once.
//  3. features.go says for each 8 px cell how much better than chance it matches.
//  4. model.go has the network that turns a neighbourhood of cells into log odds, and
//     train.go how it learns.
//  5. holes.go outlines the holes, traces their sources and sets plain copies aside.
//
// focus.go decides where in a large photo all this is done.
package patchfill
