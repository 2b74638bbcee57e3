package function

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash/crc32"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/hash"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	// Spark's two hashes of any number of values. The seeded_ ones take a literal seed first.
	definitions["hash"] = rowHash(vector.Int32, func(args []*vector.Vector, out *vector.Vector) {
		hash.Murmur3(args, hash.Seed, out.Int32)
	})
	definitions["xxhash64"] = rowHash(vector.Int64, func(args []*vector.Vector, out *vector.Vector) {
		hash.XXHash64(args, hash.Seed, out.Int64)
	})
	definitions["seeded_hash"] = rowHash(vector.Int32, func(args []*vector.Vector, out *vector.Vector) {
		hash.Murmur3(args[1:], int32(args[0].IntAt(0)), out.Int32)
	})
	definitions["seeded_xxhash64"] = rowHash(vector.Int64, func(args []*vector.Vector, out *vector.Vector) {
		hash.XXHash64(args[1:], args[0].IntAt(0), out.Int64)
	})

	// Digests in lower-case hexadecimal. That of sha2 is NULL for a number of bits that it does not know.
	definitions["md5"] = stringFunction(func(to []byte, in *operands) []byte {
		sum := md5.Sum(in.text(0))
		return hex.AppendEncode(to, sum[:])
	}, vector.String)
	definitions["sha1"] = stringFunction(func(to []byte, in *operands) []byte {
		sum := sha1.Sum(in.text(0))
		return hex.AppendEncode(to, sum[:])
	}, vector.String)
	definitions["sha2"] = stringFunction(appendSHA2, vector.String, vector.Int32)
	definitions["crc32"] = stringMeasureFunction(func(in *operands) int64 {
		return int64(crc32.ChecksumIEEE(in.text(0)))
	}, vector.Int64, vector.String)
}

func rowHash(result vector.Kind, compute func(args []*vector.Vector, out *vector.Vector)) definition {
	return definition{arity: variadic, reaches: always, bind: func(e *expr.Expr) kernel {
		if e.Type.Kind != result {
			return nil
		}
		return func(c *call) *vector.Vector {
			out := c.out.Reset(c.Type, c.rows)
			compute(c.args, out)
			return out
		}
	}}
}

func appendSHA2(to []byte, in *operands) []byte {
	switch in.number(1) {
	case 224:
		sum := sha256.Sum224(in.text(0))
		return hex.AppendEncode(to, sum[:])
	case 0, 256:
		sum := sha256.Sum256(in.text(0))
		return hex.AppendEncode(to, sum[:])
	case 384:
		sum := sha512.Sum384(in.text(0))
		return hex.AppendEncode(to, sum[:])
	case 512:
		sum := sha512.Sum512(in.text(0))
		return hex.AppendEncode(to, sum[:])
	}
	return in.null()
}
