package calendar

import (
	"encoding/binary"
	"errors"
	"math"
)

// Zone has a time zone's offsets from UTC. It never changes, so goroutines may share it.
type Zone struct {
	// Offset i, in seconds, holds before change i. The last change is a sentinel that never comes.
	changes, offsets []int64
	// index has the first change that is not before each span of 2^spanBits seconds, from the first change on.
	index []int32
	// From repeatsAt on, the offsets are those of 400 years earlier.
	repeatsAt int64
}

// A span is about half a year.
const spanBits = 24

// UTC has no offset.
var UTC = FixedZone(0)

// FixedZone returns a zone that is always this many seconds ahead of UTC.
func FixedZone(offset int64) *Zone {
	return &Zone{changes: []int64{math.MaxInt64}, offsets: []int64{offset}, repeatsAt: math.MaxInt64}
}

var errZone = errors.New("the rules of a time zone are damaged")

// Bounds on what DecodeZone takes, far beyond any real zone.
const (
	farthestChange = 1 << 38
	mostRules      = 16
	ruleLength     = 5
)

// DecodeZone reads the JVM's rules, as the plugin's Zones sends them, so that both agree whatever tzdata
// the machine has. They are big-endian 64-bit integers: the first offset; the number of changes; each change's second
// and new offset; then for each yearly rule its month, day (negative from the month's end), weekday (1 is Monday,
// 0 is any), second of that day in UTC, and new offset.
func DecodeZone(encoded string) (*Zone, error) {
	numbers := make([]int64, len(encoded)/8)
	if _, err := binary.Decode([]byte(encoded), binary.BigEndian, numbers); err != nil || len(numbers) < 2 ||
		numbers[1] < 0 || numbers[1] > int64(len(numbers)-2)/2 {
		return nil, errZone
	}
	changes, rules := numbers[2:][:2*numbers[1]], numbers[2+2*numbers[1]:]
	if len(rules)%ruleLength != 0 || len(rules) > mostRules*ruleLength {
		return nil, errZone
	}
	z := &Zone{offsets: []int64{numbers[0]}, repeatsAt: math.MaxInt64}
	for ; len(changes) > 0; changes = changes[2:] {
		z.add(changes[0], changes[1])
	}
	if len(z.changes) > 0 && len(rules) > 0 {
		z.unroll(rules)
	}
	if len(z.changes) == 0 {
		return FixedZone(numbers[0]), nil
	}
	if z.changes[0] < -farthestChange || z.changes[len(z.changes)-1] > farthestChange {
		return nil, errZone
	}
	for i, change := range z.changes {
		for int64(len(z.index))<<spanBits <= change-z.changes[0] {
			z.index = append(z.index, int32(i))
		}
	}
	z.changes = append(z.changes, math.MaxInt64)
	return z, nil
}

func (z *Zone) add(second, offset int64) {
	if len(z.changes) == 0 || second > z.changes[len(z.changes)-1] {
		z.changes, z.offsets = append(z.changes, second), append(z.offsets, offset)
	}
}

// unroll applies the yearly rules for a whole cycle of the calendar, and a margin on both sides.
func (z *Zone) unroll(rules []int64) {
	first, _, _ := Civil(FloorDiv(z.changes[len(z.changes)-1], SecondsPerDay))
	z.repeatsAt = Days(first+402, 1, 1) * SecondsPerDay
	for year := first; year <= first+402; year++ {
		for rule := rules; len(rule) > 0; rule = rule[ruleLength:] {
			month, day, weekday := rule[0], rule[1], rule[2]
			days, direction := Days(year, month, day), int64(1)
			if day < 0 {
				days, direction = days+MonthLength(year, month)+1, -1
			}
			if weekday != 0 {
				days += direction * FloorMod(direction*(weekday-1-Weekday(days)), 7)
			}
			z.add(days*SecondsPerDay+rule[3], rule[4])
		}
	}
}

// period returns the number of changes up to a second, and the second itself, moved back by whole cycles if need be.
func (z *Zone) period(second int64) (int, int64) {
	if second < z.changes[0] {
		return 0, second
	}
	if second >= z.repeatsAt {
		const cycle = daysPerCycle * SecondsPerDay
		second = z.repeatsAt - cycle + (second-z.repeatsAt)%cycle
	}
	i := int(z.index[min((second-z.changes[0])>>spanBits, int64(len(z.index)-1))])
	for z.changes[i] <= second {
		i++
	}
	return i, second
}

// Offset returns how many microseconds the zone is ahead of UTC at an instant.
func (z *Zone) Offset(instant int64) int64 {
	if z.index == nil {
		return z.offsets[0] * MicrosPerSecond
	}
	i, _ := z.period(FloorDiv(instant, MicrosPerSecond))
	return z.offsets[i] * MicrosPerSecond
}

// Local returns what the zone's clocks show at an ordinary instant.
func (z *Zone) Local(instant int64) int64 { return instant + z.Offset(instant) }

// around returns the offsets before and after the change whose gap or overlap has a local time, and how far the time
// is into a gap. Elsewhere, the two offsets are equal.
func (z *Zone) around(local int64) (before, after, intoGap int64) {
	i, second := z.period(FloorDiv(local, MicrosPerSecond) - SecondsPerDay)
	second += SecondsPerDay
	for ; i < len(z.changes)-1 && second >= z.changes[i]+min(z.offsets[i], z.offsets[i+1]); i++ {
		if before, after = z.offsets[i], z.offsets[i+1]; second < z.changes[i]+max(before, after) {
			return before * MicrosPerSecond, after * MicrosPerSecond, max(second-z.changes[i]-before, 0) * MicrosPerSecond
		}
	}
	return z.offsets[i] * MicrosPerSecond, z.offsets[i] * MicrosPerSecond, 0
}

// Instant returns when the clocks show an ordinary local time. Of a time that they show twice it takes the first,
// and one that they skip moves later by the length of the gap.
func (z *Zone) Instant(local int64) int64 {
	if z.index == nil {
		return local - z.offsets[0]*MicrosPerSecond
	}
	before, _, _ := z.around(local)
	return local - before
}

// InstantKeeping is Instant, but keeps an offset for a time that the clocks show twice.
func (z *Zone) InstantKeeping(local, offset int64) int64 {
	before, after, _ := z.around(local)
	if after < before && after == offset {
		return local - after
	}
	return local - before
}

// StartOfDay returns the first instant of an ordinary date, which may be the end of a gap.
func (z *Zone) StartOfDay(days int64) int64 {
	before, _, intoGap := z.around(days * MicrosPerDay)
	return days*MicrosPerDay - before - intoGap
}
