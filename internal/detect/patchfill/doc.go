// Package patchfill finds holes that were filled with pieces of the same image, as
// content-aware fill, exemplar inpainting and clone brushes fill them.
//
// Such a fill matches other places too well, but in pieces too small for one to
// prove anything. So many matches are measured and judged together: a sample of
// them everywhere, and all of them where the sample points.
//
//  1. scout.go samples the matches of each 16 px square, and focus.go picks the
//     squares that a network then finds worth a look.
//  2. nearby.go compares each 4 px block and 8 px patch there with all those within 16 px.
//  3. index.go and search.go look the patches up in an index of the whole image, then
//     merge the offsets of both searches into windows of 16, 32 and 64 px. Nothing
//     is random and nothing is iterated: each size is visited once.
//  4. survey.go says for each 8 px cell how much better than chance it matches, by the
//     yardsticks of measures.go.
//  5. model.go has the networks that turn a neighbourhood of features into log odds,
//     and train.go and lesson.go how they learn.
//  6. holes.go outlines the holes, traces their sources and sets plain copies aside.
package patchfill
