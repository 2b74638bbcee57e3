package orc

import (
	"errors"
	"slices"
)

// Zones are known for the seconds from 5 January 1900, when Spark has stopped rebasing, to about 2200.
const (
	firstKnownSecond = -2_208_643_200
	lastKnownSecond  = 7_250_000_000
)

// Zone is a time zone as java.util.TimeZone has it, in seconds.
type Zone struct {
	// epoch is the start of 2015 in the zone, from which timestamps are counted.
	epoch int64
	// isLocal says that it has the rules of the JVM's default zone.
	isLocal bool
	// offsets[i] holds from changes[i-1] until changes[i].
	changes, offsets []int64
}

// DecodeZone reads the epoch, 1 for a local zone or else 0, the first offset, then each change and the offset after it.
func DecodeZone(numbers []int64) (*Zone, error) {
	if len(numbers) < 3 || len(numbers)%2 == 0 {
		return nil, errors.New("a time zone's rules are incomplete")
	}
	z := &Zone{epoch: numbers[0], isLocal: numbers[1] != 0, offsets: []int64{numbers[2]}}
	for change := range slices.Chunk(numbers[3:], 2) {
		z.changes, z.offsets = append(z.changes, change[0]), append(z.offsets, change[1])
	}
	return z, nil
}

// zoneCursor remembers the span that it last looked up, since neighbouring rows tend to share one.
type zoneCursor struct {
	zone               *Zone
	start, end, offset int64
}

func (c *zoneCursor) offsetAt(second int64) int64 {
	if second < c.start || second >= c.end {
		c.moveTo(second)
	}
	return c.offset
}

func (c *zoneCursor) moveTo(second int64) {
	changes := c.zone.changes
	passed, _ := slices.BinarySearch(changes, second+1)
	c.start, c.end, c.offset = -1<<62, 1<<62, c.zone.offsets[passed]
	if passed > 0 {
		c.start = changes[passed-1]
	}
	if passed < len(changes) {
		c.end = changes[passed]
	}
}
