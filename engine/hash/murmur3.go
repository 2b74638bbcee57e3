package hash

import (
	"encoding/binary"

	"bellows.dev/bellows/kernels"
)

var murmur3 = algorithm[int32]{
	int32s: kernels.MurmurInt32,
	int64s: kernels.MurmurInt64,
	bytes: func(value []byte, seed int32) int32 {
		h, rest := uint32(seed), value
		for ; len(rest) >= 4; rest = rest[4:] {
			h = kernels.MurmurMix(h, binary.LittleEndian.Uint32(rest))
		}
		// Unlike the published algorithm, Spark takes each last byte as a signed word of its own.
		for _, b := range rest {
			h = kernels.MurmurMix(h, uint32(int8(b)))
		}
		return kernels.MurmurFinish(h, len(value))
	},
}

// Murmur3Int64 hashes one bigint.
func Murmur3Int64(value int64, seed int32) int32 {
	return kernels.MurmurFinish(kernels.MurmurMix(kernels.MurmurMix(uint32(seed), uint32(value)), uint32(value>>32)), 8)
}
