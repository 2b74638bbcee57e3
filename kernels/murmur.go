package kernels

import "math/bits"

var (
	murmurInt32 = portable(func(values, hashes []int32) {
		for row, value := range values {
			hashes[row] = MurmurFinish(MurmurMix(uint32(hashes[row]), uint32(value)), 4)
		}
	})
	murmurInt64 = portable(func(values []int64, hashes []int32) {
		for row, value := range values {
			hashes[row] = MurmurFinish(MurmurMix(MurmurMix(uint32(hashes[row]), uint32(value)), uint32(value>>32)), 8)
		}
	})
)

// MurmurInt32 replaces each hash by the 32-bit Murmur3 of its row's value, with that hash as the seed.
func MurmurInt32(values, hashes []int32) { mapRows(&murmurInt32, values, hashes) }

// MurmurInt64 is MurmurInt32 for values of 64 bits.
func MurmurInt64(values []int64, hashes []int32) { mapRows(&murmurInt64, values, hashes) }

// MurmurMix takes four more bytes into a hash.
func MurmurMix(h, word uint32) uint32 {
	return bits.RotateLeft32(h^bits.RotateLeft32(word*0xcc9e2d51, 15)*0x1b873593, 13)*5 + 0xe6546b64
}

// MurmurFinish ends the hash of so many bytes.
func MurmurFinish(h uint32, length int) int32 {
	h ^= uint32(length)
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return int32(h ^ h>>16)
}
