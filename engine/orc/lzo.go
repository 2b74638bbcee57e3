package orc

// decodeLZO reads LZO1X blocks.
func decodeLZO(stored, out []byte) (int, error) {
	d := lzoDecoder{stored: stored, out: out}
	for len(d.stored) > 0 && !d.failed {
		d.block()
	}
	if d.failed {
		return 0, errCorruptChunk
	}
	return d.written, nil
}

type lzoDecoder struct {
	stored, out []byte
	written     int
	failed      bool
}

func (d *lzoDecoder) block() {
	// What the lowest instructions mean depends on how many literals came just before.
	literals := 0
	if d.stored[0] > 17 {
		literals = d.copyLiterals(d.next() - 17)
	}
	for !d.failed {
		var length, distance int
		instruction := d.next()
		// The low bits of one of a match's bytes count the literals after it.
		trailing := instruction
		switch {
		case instruction >= 64:
			length, distance = instruction>>5+1, d.next()<<3+instruction>>2&7+1
		case instruction >= 32:
			length = 2 + d.length(instruction, 31)
			trailing = d.next() | d.next()<<8
			distance = trailing>>2 + 1
		case instruction >= 16:
			length = 2 + d.length(instruction, 7)
			trailing = d.next() | d.next()<<8
			if distance = instruction&8<<11 + trailing>>2; distance == 0 {
				return
			}
			distance += 1 << 14
		case literals == 0:
			literals = d.copyLiterals(3 + d.length(instruction, 15))
			continue
		case literals < 4:
			length, distance = 2, d.next()<<2+instruction>>2+1
		default:
			length, distance = 3, d.next()<<2+instruction>>2+2049
		}
		d.copyMatch(length, distance)
		literals = d.copyLiterals(trailing & 3)
	}
}

func (d *lzoDecoder) next() int {
	if len(d.stored) == 0 {
		d.failed = true
		return 0
	}
	value := d.stored[0]
	d.stored = d.stored[1:]
	return int(value)
}

// length goes on in the following bytes if the instruction's own bits are zero.
func (d *lzoDecoder) length(instruction, mask int) int {
	if instruction&mask != 0 {
		return instruction & mask
	}
	for length := mask; !d.failed; length += 255 {
		if last := d.next(); last != 0 {
			return length + last
		}
	}
	return 0
}

func (d *lzoDecoder) copyLiterals(count int) int {
	if count > len(d.stored) || count > len(d.out)-d.written {
		d.failed = true
		return 0
	}
	d.written += copy(d.out[d.written:], d.stored[:count])
	d.stored = d.stored[count:]
	return count
}

func (d *lzoDecoder) copyMatch(length, distance int) {
	from, end := d.written-distance, d.written+length
	if from < 0 || end > len(d.out) {
		d.failed = true
		return
	}
	// A match that overlaps itself repeats a pattern, which doubles on each turn.
	for d.written < end {
		d.written += copy(d.out[d.written:end], d.out[from:d.written])
	}
}
