package parquet

import (
	"errors"
	"testing"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/parquet/parquettest"
	"bellows.dev/bellows/engine/vector"
)

func TestCalendarOfAFile(t *testing.T) {
	const version, legacy = "org.apache.spark.version", "org.apache.spark.legacyDateTime"
	// The first is 1582-10-04 in the legacy calendar.
	stored, rebased := parquettest.Dates.With(counting(-141428), counting(-141427)), parquettest.Dates.With(counting(-141438), counting(-141427))
	for name, test := range map[string]struct {
		keys    map[string]string
		assumed Calendar
		want    parquettest.Column
	}{
		"another writer, corrected": {nil, Corrected, stored},
		"another writer, legacy":    {nil, Legacy, rebased},
		"Spark 2":                   {map[string]string{version: "2.4.8"}, Corrected, rebased},
		"Spark 4":                   {map[string]string{version: "4.1.2"}, Exception, stored},
		"Spark 4, legacy":           {map[string]string{version: "4.1.2", legacy: ""}, Corrected, rebased},
	} {
		t.Run(name, func(t *testing.T) {
			request := requestFor(stored)
			request.Calendar = test.assumed
			request.Pruning = []*expr.Expr{call("eq", expr.Column(0, stored.Type), expr.Literal(test.want.Values[0]))}
			expectFile(t, whole(parquettest.Write(parquettest.Layout{Keys: test.keys}, stored)), request, []parquettest.Column{test.want})
		})
	}
}

func TestExceptionCalendar(t *testing.T) {
	for day, isOld := range map[int64]bool{-141428: true, -141427: false} {
		c := parquettest.Dates.With(vector.Value{Int: day})
		split, request, account := whole(parquettest.Write(parquettest.Layout{}, c)), requestFor(c), testPool.NewAccount()
		request.Calendar = Exception
		reader := must(Open(account, split, request))
		handedOver := reader.NextRowGroup() != nil
		if _, err := reader.Next(); errors.Is(err, errAmbiguousTime) != isOld || reader.MayHaveAmbiguousTimes() != isOld || handedOver == isOld {
			t.Errorf("day %d gave %v", day, err)
		}
		account.Close()
	}
}
