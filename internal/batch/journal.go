package batch

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/pentimento/pentimento/internal/atomicfile"
	"github.com/pentimento/pentimento/internal/report"
)

// journal is results.jsonl, the only record of what is done. A file's lines are
// appended together and say how many they are, so whatever a crash leaves of them
// is either whole or seen not to be. In memory there is only where they lie.
type journal struct {
	path  string
	file  *os.File
	spans map[key]span
	size  int64
	// untidy says that the file holds lines that are in no span, or are to be rewritten.
	untidy bool
	// adjust is applied to each record that was stored before the file is next tidied.
	adjust func(*report.Record)
}

type span struct{ offset, length int64 }

// openJournal reads what is stored and tidies it. adjust may be nil.
func openJournal(path string, adjust func(*report.Record)) (*journal, error) {
	j := &journal{path: path, spans: map[key]span{}, adjust: adjust, untidy: adjust != nil}
	if err := j.reopen(); err != nil {
		return nil, err
	}
	err := j.index()
	if err == nil {
		err = j.tidy()
	}
	if err != nil {
		return nil, errors.Join(err, j.file.Close())
	}
	return j, nil
}

func (j *journal) reopen() (err error) {
	j.file, err = os.OpenFile(j.path, os.O_RDWR|os.O_CREATE, 0o666)
	return err
}

func (j *journal) index() error {
	var (
		source     string
		start, end int64
		count      int
	)
	for line, err := range lines(j.file) {
		if err != nil {
			return err
		}
		offset := j.size
		j.size += int64(len(line))
		record, err := j.parse(line)
		if err != nil || record.Path == "" || line[len(line)-1] != '\n' {
			count = 0
			continue
		}
		if count == 0 || record.Source() != source {
			source, start, count = record.Source(), offset, 0
		}
		if count++; count < record.Parts {
			continue
		}
		k := keyOf(source)
		if _, twice := j.spans[k]; twice || start != end {
			j.untidy = true
		}
		j.spans[k], end, count = span{start, j.size - start}, j.size, 0
	}
	// What a crash left at the end is cut off, which needs no room on a full disk.
	j.size = end
	return j.file.Truncate(end)
}

func (j *journal) parse(line []byte) (report.Record, error) {
	record, err := report.ParseRecord(line)
	if j.adjust != nil {
		j.adjust(&record)
	}
	return record, err
}

// stored returns the records of a file, or none. It is safe for concurrent use.
func (j *journal) stored(path string) (records []report.Record, err error) {
	if s, ok := j.spans[keyOf(path)]; ok {
		return j.read(s)
	}
	return nil, nil
}

func (j *journal) read(s span) (records []report.Record, err error) {
	text := make([]byte, s.length)
	if _, err := j.file.ReadAt(text, s.offset); err != nil {
		return nil, err
	}
	for line := range bytes.Lines(text) {
		record, err := j.parse(line)
		if err != nil {
			return nil, fmt.Errorf("%s was changed during the run: %w", j.path, err)
		}
		records = append(records, record)
	}
	return records, nil
}

// forget drops a file's records at the next tidy.
func (j *journal) forget(path string) {
	delete(j.spans, keyOf(path))
	j.untidy = true
}

// tidy rewrites the file with nothing but its spans.
func (j *journal) tidy() error {
	if !j.untidy {
		return nil
	}
	order := slices.SortedFunc(maps.Keys(j.spans), func(a, b key) int { return cmp.Compare(j.spans[a].offset, j.spans[b].offset) })
	j.size = 0
	err := atomicfile.Write(j.path, func(w io.Writer) error {
		for _, k := range order {
			records, err := j.read(j.spans[k])
			if err != nil {
				return err
			}
			n, err := w.Write(encodeLines(records))
			if err != nil {
				return err
			}
			j.spans[k] = span{j.size, int64(n)}
			j.size += int64(n)
		}
		// Windows replaces no file that is open.
		return j.file.Close()
	})
	if err != nil {
		return err
	}
	j.untidy, j.adjust = false, nil
	return j.reopen()
}

// add appends the records of one file, whole or not at all.
func (j *journal) add(records []report.Record) error {
	text := encodeLines(records)
	if _, err := j.file.WriteAt(text, j.size); err != nil {
		// If this fails too, the next run cuts the piece off.
		_ = j.file.Truncate(j.size)
		return fmt.Errorf("cannot add to %s: %w", filepath.Base(j.path), err)
	}
	j.size += int64(len(text))
	return nil
}

// records yields all that is stored.
func (j *journal) records(yield func(report.Record, error) bool) {
	for line, err := range lines(j.file) {
		var record report.Record
		if err == nil {
			record, err = j.parse(line)
		}
		if !yield(record, err) || err != nil {
			return
		}
	}
}

func (j *journal) close() error { return errors.Join(j.file.Sync(), j.file.Close()) }

func encodeLines(records []report.Record) []byte {
	var text bytes.Buffer
	for _, record := range records {
		if err := record.WriteJSON(&text); err != nil {
			// JSON cannot hold a score that is not a number.
			failure := report.Failure(record.Path, err)
			failure.Place = record.Place
			_ = failure.WriteJSON(&text)
		}
	}
	return text.Bytes()
}

// lines yields a file's lines with their ends. The last may have none.
func lines(file io.ReaderAt) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(io.NewSectionReader(file, 0, math.MaxInt64), 1<<16)
		for {
			line, err := reader.ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				yield(nil, err)
				return
			}
			if len(line) == 0 || !yield(line, nil) {
				return
			}
		}
	}
}
