package parallel

import (
	"slices"
	"testing"
)

func TestNestedLoopsVisitEachIndexOnce(t *testing.T) {
	const rows = 5
	for _, n := range []int{0, 1, 7, 8, 1000} {
		visits := make([]int, rows*n)
		For(rows, func(row int) {
			Ranges(n, 7, func(from, to int) {
				for i := from; i < to; i++ {
					visits[row*n+i]++
				}
			})
		})
		if !slices.Equal(visits, slices.Repeat([]int{1}, rows*n)) {
			t.Errorf("rows of %d were visited %v times", n, visits)
		}
	}
}

func TestAPanicReachesTheCallerAndFreesTheCores(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" || busy.Load() != 0 {
			t.Errorf("recovered %v, with %d cores still counted as busy", cause, busy.Load())
		}
	}()
	Do(func() {}, func() { panic("broken") }, func() {})
}
