package orc

import (
	"bellows.dev/bellows/engine/calendar"
	"bellows.dev/bellows/engine/vector"
	"bellows.dev/bellows/kernels"
)

type dateValues struct {
	integerValues
	calendar  *Calendar
	proleptic bool
	odd       oddValues
}

func (d *dateValues) read(rows presence) *vector.Vector {
	v := d.integerValues.read(rows)
	if least, _ := kernels.BoundsInt32(v.Int32, nil); least > calendar.LastJulianDay {
		return v
	}
	defer d.odd.clear(d.account)
	for row, day := range v.Int32 {
		switch {
		case day > calendar.LastJulianDay:
		case d.proleptic:
			d.odd.add(d.account, row, int64(day))
		default:
			v.Int32[row] = calendar.RebaseJulianDays(day)
		}
	}
	// ORC takes these to the Julian calendar, and Spark back. Not all arrive where they started.
	if odd := d.odd.values.Slice(); len(odd) > 0 {
		for i, day := range d.calendar.prolepticDates(d.account, odd) {
			v.Int32[d.odd.rows.Slice()[i]] = int32(day)
		}
	}
	return v
}

// timestampValues are times on the writer's wall clock, which ORC reads as the same times in the JVM's default zone.
type timestampValues struct {
	*target
	seconds, nanos integerRuns
	calendar       *Calendar
	proleptic      bool
	zoneName       string
	writer, reader zoneCursor
	odd            oddValues
}

func (t *timestampValues) open(s *stripeStreams, id int) {
	s.openIntegers(&t.seconds, id, dataStream, true)
	s.openIntegers(&t.nanos, id, secondaryStream, false)
	// A stripe that names no zone has the one before it.
	if s.zone != "" {
		t.zoneName = s.zone
	}
	t.writer, t.reader = zoneCursor{zone: t.calendar.zone(t.account, t.zoneName)}, zoneCursor{zone: t.calendar.Local}
}

func (t *timestampValues) seek(to *positions) {
	t.seconds.seek(to)
	t.nanos.seek(to)
}

func (t *timestampValues) free() {
	t.seconds.free()
	t.nanos.free()
}

// The lowest three bits of stored nanoseconds choose a factor.
var nanoFactors = [8]int32{1, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

func (t *timestampValues) read(rows presence) *vector.Vector {
	seconds, nanos := t.seconds.take(rows.count), t.nanos.take(rows.count)
	v := t.storage.Reset(t.Type, rows.n)
	out, nanos := v.Int64[:len(seconds)], nanos[:len(seconds)]
	epoch, isLocal, last := t.writer.zone.epoch, t.writer.zone.isLocal, int64(lastKnownSecond)
	if isLocal {
		last = 1 << 43
	}
	defer t.odd.clear(t.account)
	for i, second := range seconds {
		nano := uint32(int32(nanos[i]>>3) * nanoFactors[nanos[i]&7])
		if nano >= 1e9 {
			damaged("a timestamp has %d nanoseconds", int32(nano))
		}
		// Writers round the seconds before 1970 towards zero, once there is a millisecond.
		if second += epoch; second < 0 && nano >= 1e6 {
			second--
		}
		if second < firstKnownSecond || second > last {
			t.odd.add(t.account, i, second)
			second = 0
		} else if !isLocal {
			// The reader's offset is looked up twice, in case the first moves the time across a change.
			wall := second + t.writer.offsetAt(second)
			second = wall - t.reader.offsetAt(wall-t.reader.offsetAt(second))
		}
		out[i] = second*1e6 + int64(nano/1e3)
	}
	if odd := t.odd.values.Slice(); len(odd) > 0 {
		for i, micros := range t.calendar.timestamps(t.account, odd, t.zoneName, t.proleptic) {
			out[t.odd.rows.Slice()[i]] += micros
		}
	}
	rows.spread64(v.Int64)
	return v
}
