// Package outlier finds the images of a collection that do not belong, and where.
// It needs no labels, no training set and no threshold.
//
// [Find] learns what is usual from a sample of the collection, or from reference
// images that are known to be good. It first works out the [Layout]. Images that
// show the same thing are moved onto a common template, and each cell is compared
// with the same place in the others: by a Gaussian over filter responses, by its
// nearest neighbour among remembered cells, and by the β map of L1-2DPPCA. Where no
// template fits, cells are compared wherever they lie. Every image is also compared
// as a whole, and checked for blur, noise, exposure, and blank or covered areas.
//
// No image is scored by a model that was fitted on it: the sample is cut into
// folds, and each is scored by a model of the others. Those held-out scores say
// what is usual for each test. An image's score is its worst test, in standard
// deviations, and the threshold follows from the rate of false flags that the
// caller accepts. Without references, suspects are left out and the fit repeated,
// so that outliers do not vouch for each other, and a long tail of scores without a
// gap counts as the collection's own variety.
package outlier
