package orc

import (
	"bellows.dev/bellows/engine/function"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// Calendar has what only the JVM knows about time. It serves all the splits of a scan.
type Calendar struct {
	// LocalName and Local are the executor's default zone. They are needed only for timestamps.
	LocalName string
	Local     *Zone
	// Spark evaluates the three calls, which OrcCalendar.scala defines.
	Spark                             function.Spark
	ZoneCall, TimestampCall, DateCall int

	zones      map[string]*Zone
	evaluators map[int]function.Evaluator
}

var (
	booleanType = vector.Type{Kind: vector.Bool}
	longType    = vector.Type{Kind: vector.Int64}
	stringType  = vector.Type{Kind: vector.String}
)

// mostZones bounds the zones that are kept. Each stripe can name another.
const mostZones = 16

func (c *Calendar) zone(account *memory.Account, name string) *Zone {
	if name == c.LocalName {
		return c.Local
	}
	if c.zones[name] == nil {
		if c.zones == nil || len(c.zones) == mostZones {
			c.zones = map[string]*Zone{}
		}
		rules := c.ask(account, c.ZoneCall, vector.ArrayOf(longType), nil, vector.Value{Type: stringType, Text: name})
		zone, err := DecodeZone(rules.Elements().Int64)
		check(err)
		c.zones[name] = zone
	}
	return c.zones[name]
}

// timestamps returns the microseconds that Spark makes of whole seconds since 1970.
func (c *Calendar) timestamps(account *memory.Account, seconds []int64, zone string, proleptic bool) []int64 {
	flag := vector.Value{Type: booleanType}
	if proleptic {
		flag.Int = 1
	}
	return c.ask(account, c.TimestampCall, longType, seconds, vector.Value{Type: stringType, Text: zone}, flag).Int64
}

// prolepticDates returns the dates that Spark makes of those of a file in the proleptic Gregorian calendar.
func (c *Calendar) prolepticDates(account *memory.Account, days []int64) []int64 {
	return c.ask(account, c.DateCall, longType, days).Int64
}

// ask evaluates a call on each of some numbers, or once if they are nil. The result is valid until that call's next use.
func (c *Calendar) ask(account *memory.Account, call int, result vector.Type, numbers []int64, constants ...vector.Value) *vector.Vector {
	var types []vector.Type
	batch := &vector.Batch{Len: max(len(numbers), 1)}
	if numbers != nil {
		types, batch.Columns = []vector.Type{longType}, []*vector.Vector{{Type: longType, Len: len(numbers), Int64: numbers}}
	}
	for _, constant := range constants {
		storage := vector.NewStorage(account)
		defer storage.Free()
		types, batch.Columns = append(types, constant.Type), append(batch.Columns, storage.Repeat(constant, batch.Len))
	}
	if c.Spark == nil {
		damaged("its times need Spark's calendar")
	}
	if c.evaluators == nil {
		c.evaluators = map[int]function.Evaluator{}
	}
	if c.evaluators[call] == nil {
		c.evaluators[call] = c.Spark.Evaluator(call, types, result)
	}
	values, failed, err := c.evaluators[call](batch)
	if check(err); len(failed) > 0 {
		damaged("it has a date or a timestamp that is out of range")
	}
	return values
}

// oddValues are those of a batch that the JVM must convert.
type oddValues struct {
	rows   memory.Buffer[int32]
	values memory.Buffer[int64]
}

func (o *oddValues) clear(account *memory.Account) {
	o.rows.Free(account)
	o.values.Free(account)
}

func (o *oddValues) add(account *memory.Account, row int, value int64) {
	n := len(o.rows.Slice())
	o.rows.Extend(account, n+1)[n], o.values.Extend(account, n+1)[n] = int32(row), value
}
