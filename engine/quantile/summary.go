package quantile

import (
	"encoding/binary"
	"errors"
	"math"
)

// A digest's bytes are big-endian: a threshold, the error, the count, the number of samples, and the samples.
const (
	headerBytes       = 24
	sampleBytes       = 24
	compressThreshold = 10000
)

// ErrMalformed says that some bytes are not a digest.
var ErrMalformed = errors.New("the state of percentile_approx is malformed")

// Bytes returns the digest as Spark serializes it. They are valid until it next changes.
func (d *Digest) Bytes() []byte {
	d.settle()
	big, samples := binary.BigEndian, d.samples.Slice()
	out := big.AppendUint32(d.bytes.Resize(d.account, headerBytes+sampleBytes*len(samples))[:0], compressThreshold)
	out = big.AppendUint64(big.AppendUint64(out, math.Float64bits(d.RelativeError)), uint64(d.count))
	out = big.AppendUint32(out, uint32(len(samples)))
	for _, s := range samples {
		out = big.AppendUint64(big.AppendUint64(big.AppendUint64(out, math.Float64bits(s.value)), uint64(s.weight)), uint64(s.slack))
	}
	return out
}

// Summary is a view of a digest's bytes.
type Summary struct {
	relativeError float64
	count         int64
	samples       []byte
}

// Parse checks a digest's bytes.
func Parse(bytes []byte) (Summary, error) {
	big := binary.BigEndian
	if len(bytes) < headerBytes || len(bytes) != headerBytes+sampleBytes*int(big.Uint32(bytes[20:])) {
		return Summary{}, ErrMalformed
	}
	s := Summary{math.Float64frombits(big.Uint64(bytes[4:])), int64(big.Uint64(bytes[12:])), bytes[headerBytes:]}
	if s.count < 0 || (s.count == 0) != (s.Len() == 0) {
		return Summary{}, ErrMalformed
	}
	return s, nil
}

// Len returns the number of samples, which is zero only if no value came.
func (s Summary) Len() int { return len(s.samples) / sampleBytes }

func (s Summary) at(i int) sample {
	big, bytes := binary.BigEndian, s.samples[i*sampleBytes:]
	return sample{math.Float64frombits(big.Uint64(bytes)), int64(big.Uint64(bytes[8:])), int64(big.Uint64(bytes[16:]))}
}

// Quantile returns the first sample that is close enough to a share of the count. There must be one.
func (s Summary) Quantile(share float64) float64 {
	last := s.Len() - 1
	if share <= s.relativeError {
		return s.at(0).value
	}
	var widest, least int64
	for i := range s.Len() {
		widest = max(widest, s.at(i).weight+s.at(i).slack)
	}
	rank, tolerance := int64(math.Ceil(share*float64(s.count))), widest/2
	for i := 0; i < last && share < 1-s.relativeError; i++ {
		candidate := s.at(i)
		if least += candidate.weight; least+candidate.slack-tolerance <= rank && rank <= least+tolerance {
			return candidate.value
		}
	}
	return s.at(last).value
}
