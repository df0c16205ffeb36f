package parallel

import (
	"runtime"
	"slices"
	"testing"
	"time"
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

func TestACoreThatFallsIdleJoinsALoop(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	defer Occupy()()
	releaseOther, meeting := Occupy(), make(chan bool)
	For(3, func(i int) {
		if i == 0 {
			releaseOther()
			return
		}
		select {
		case meeting <- true:
		case <-meeting:
		case <-time.After(time.Minute):
			t.Errorf("step %d ran alone", i)
		}
	})
}

func TestAPanicReachesTheCallerAndFreesTheCores(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" || busy.Load() != 0 {
			t.Errorf("recovered %v, with %d cores still counted as busy", cause, busy.Load())
		}
	}()
	Do(func() {}, func() { panic("broken") }, func() {})
}
