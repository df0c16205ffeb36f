// Package batch runs a job over many files: it lists and reads them, from folders
// or S3, works on all cores within a memory budget, names what it writes, and
// keeps results so that a run can be resumed.
package batch
