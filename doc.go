// Package pentimento tells whether something in a photo was cloned or painted
// out, and shows where. It does not look for splices from another photo, or for
// wholly generated images.
package pentimento
