package eventlog

// expandLZF fills plain from an LZF block. A control byte under 32 starts a run of literals. In any other, the top three bits
// are the length of a copy, which 7 continues in the next byte, and the rest are the high bits of its distance.
func expandLZF(plain, packed []byte) ([]byte, error) {
	filled := 0
	for len(packed) > 1 {
		control := int(packed[0])
		packed = packed[1:]
		if control < 32 {
			run := control + 1
			if run > len(packed) || run > len(plain)-filled {
				return nil, errBadBlock
			}
			filled, packed = filled+copy(plain[filled:], packed[:run]), packed[run:]
			continue
		}
		length := control>>5 + 2
		if control>>5 == 7 {
			length, packed = length+int(packed[0]), packed[1:]
		}
		if len(packed) == 0 {
			return nil, errBadBlock
		}
		distance := (control&31)<<8 + int(packed[0]) + 1
		packed = packed[1:]
		if distance > filled || length > len(plain)-filled {
			return nil, errBadBlock
		}
		// A byte at a time, since a copy may overlap itself.
		for range length {
			plain[filled] = plain[filled-distance]
			filled++
		}
	}
	if len(packed) > 0 || filled != len(plain) {
		return nil, errBadBlock
	}
	return plain, nil
}
