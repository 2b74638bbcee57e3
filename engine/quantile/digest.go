// Package quantile is Greenwald and Khanna's summary of a stream of doubles. It keeps the samples that
// Spark's percentile_approx keeps of the same stream, and reads and writes its bytes.
package quantile

import (
	"math"
	"slices"

	"bellows.dev/bellows/engine/memory"
)

// pendingValues is how many values wait to be inserted together.
const pendingValues = 50000

// sample stands for weight values up to its own, whose rank is uncertain by slack.
type sample struct {
	value         float64
	weight, slack int64
}

// Digest is a summary whose memory comes from an account.
type Digest struct {
	// RelativeError is the uncertainty of a rank, as a share of the count.
	RelativeError float64

	account        *memory.Account
	count          int64
	samples, spare memory.Buffer[sample]
	pending        memory.Buffer[uint64]
	bytes          memory.Buffer[byte]
}

// NewDigest returns a digest of no values.
func NewDigest(account *memory.Account) *Digest { return &Digest{account: account} }

// Size returns the bytes that the digest holds.
func (d *Digest) Size() int64 {
	return d.samples.Size() + d.spare.Size() + d.pending.Size() + d.bytes.Size()
}

// Free forgets every value, and gives the memory back to the digest's account.
func (d *Digest) Free(account *memory.Account) {
	d.count = 0
	d.samples.Free(account)
	d.spare.Free(account)
	d.pending.Free(account)
	d.bytes.Free(account)
}

// Add takes one value.
func (d *Digest) Add(x float64) {
	n := len(d.pending.Slice())
	d.pending.Extend(d.account, n+1)[n] = sortable(x)
	if n+1 == pendingValues {
		d.settle()
	}
}

// sortable returns bits that order as Java sorts doubles: -0.0 before 0.0, and NaN last.
func sortable(x float64) uint64 {
	bits := math.Float64bits(x)
	if math.IsNaN(x) {
		bits = 0x7ff8 << 48
	}
	return bits ^ (uint64(int64(bits)>>63) | 1<<63)
}

func fromSortable(bits uint64) float64 {
	return math.Float64frombits(bits ^ (uint64(^int64(bits)>>63) | 1<<63))
}

func slackOf(relativeError float64, count int64) int64 {
	return int64(2 * relativeError * float64(count))
}

// settle inserts the pending values.
func (d *Digest) settle() {
	pending, old := d.pending.Slice(), d.samples.Slice()
	if len(pending) == 0 {
		return
	}
	slices.Sort(pending)
	all := d.spare.Resize(d.account, len(old)+len(pending))[:0]
	for i, bits := range pending {
		added := sample{value: fromSortable(bits), weight: 1}
		for ; len(old) > 0 && old[0].value <= added.value; old = old[1:] {
			all = append(all, old[0])
		}
		d.count++
		// The rank of a new least or greatest value is certain.
		if len(all) > 0 && (len(old) > 0 || i < len(pending)-1) {
			added.slack = slackOf(d.RelativeError, d.count)
		}
		all = append(all, added)
	}
	d.pending.Resize(d.account, 0)
	d.thin(append(all, old...))
}

// thin keeps those of all samples that the error needs. It folds each into its successor where it can, from the end.
func (d *Digest) thin(all []sample) {
	limit, kept := 2*d.RelativeError*float64(d.count), len(all)-1
	for i := len(all) - 2; i >= 1; i-- {
		if float64(all[i].weight+all[kept].weight+all[kept].slack) < limit {
			all[kept].weight += all[i].weight
		} else {
			kept--
			all[kept] = all[i]
		}
	}
	if kept > 0 && all[0].value <= all[kept].value {
		kept--
		all[kept] = all[0]
	}
	copy(d.samples.Resize(d.account, len(all)-kept), all[kept:])
}

// Merge adds the values that the bytes of another digest stand for.
func (d *Digest) Merge(bytes []byte) error {
	other, err := Parse(bytes)
	if err != nil {
		return err
	}
	if d.settle(); d.count == 0 {
		d.RelativeError, d.count = other.relativeError, other.count
		samples := d.samples.Resize(d.account, other.Len())
		for i := range samples {
			samples[i] = other.at(i)
		}
	} else if other.count > 0 {
		d.interleave(other)
	}
	return nil
}

// interleave merges the samples in order. One that falls among the other side's takes on that side's slack.
func (d *Digest) interleave(other Summary) {
	own := d.samples.Slice()
	all := d.spare.Resize(d.account, len(own)+other.Len())[:0]
	for i, j := 0, 0; i < len(own) || j < other.Len(); {
		var next sample
		if j == other.Len() || i < len(own) && own[i].value < other.at(j).value {
			if next, i = own[i], i+1; j > 0 && j < other.Len() {
				next.slack += slackOf(other.relativeError, other.count)
			}
		} else if next, j = other.at(j), j+1; i > 0 && i < len(own) {
			next.slack += slackOf(d.RelativeError, d.count)
		}
		all = append(all, next)
	}
	d.RelativeError, d.count = max(d.RelativeError, other.relativeError), d.count+other.count
	d.thin(all)
}
