package casefile

import (
	_ "embed" // for the table of rates
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
)

//go:embed rates.csv
var ratesTable string

// rate is one row of rates.csv: so many of the images that were tried came out wrong.
type rate struct {
	Images, Mistake string
	Wrong, Tried    int
}

func (r rate) Percent() string { return fmt.Sprintf("%.1f %%", 100*float64(r.Wrong)/float64(r.Tried)) }

// ratesOf returns the rows for "scan" or "outliers". A test checks the table's form.
func ratesOf(job string) (rates []rate) {
	rows, _ := csv.NewReader(strings.NewReader(ratesTable)).ReadAll()
	for _, row := range rows {
		if row[0] == job {
			wrong, _ := strconv.Atoi(row[3])
			tried, _ := strconv.Atoi(row[4])
			rates = append(rates, rate{row[1], row[2], wrong, tried})
		}
	}
	return rates
}
