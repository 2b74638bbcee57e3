package orc

import "bellows.dev/bellows/engine/prune"

const (
	// mostIndexEntries bounds the row groups times the columns of a stripe whose row index is used.
	mostIndexEntries = 1 << 18
	// mostPositions is more than any column has for a row group.
	mostPositions = 32
)

// span is a run of row groups that are read.
type span struct {
	firstGroup int
	rows       int64
	// starts has positions for each stored column, unless the span starts with the stripe.
	starts []positions
}

// spansOf returns the parts of a stripe that the row index does not rule out.
func (r *Reader) spansOf(s stripe, streams *stripeStreams) (spans []span) {
	groups, whole := r.tail.groupsIn(s.rows), []span{{rows: s.rows}}
	if groups == 1 || groups > mostIndexEntries/int64(len(r.stored)) {
		return whole
	}
	rowsOf := func(group int) int64 { return min(r.tail.groupRows, s.rows-int64(group)*r.tail.groupRows) }
	known, follows := map[*column][]prune.Statistics{}, false
	for group := range int(groups) {
		excluded := r.excludes(func(c *column) prune.Statistics {
			if _, loaded := known[c]; !loaded {
				known[c] = nil
				for i, entry := range r.rowIndex(c, streams, groups) {
					known[c] = append(known[c], r.tail.statistics(c, entry.get(2).bytes, rowsOf(i)))
				}
			}
			if known[c] == nil {
				return prune.Unknown()
			}
			return known[c][group]
		})
		if !excluded {
			if !follows {
				spans = append(spans, span{firstGroup: group})
			}
			spans[len(spans)-1].rows += rowsOf(group)
		}
		follows = !excluded
	}
	if len(spans) > 0 && spans[len(spans)-1].firstGroup > 0 && !r.findStarts(spans, streams, groups) {
		return whole
	}
	return spans
}

// findStarts returns false if a column has no index.
func (r *Reader) findStarts(spans []span, streams *stripeStreams, groups int64) bool {
	for _, c := range r.stored {
		entries := r.rowIndex(c, streams, groups)
		if entries == nil {
			return false
		}
		for i, s := range spans {
			if s.firstGroup > 0 {
				spans[i].starts = append(s.starts, entries[s.firstGroup].numbers(1, mostPositions))
			}
		}
	}
	return true
}

// rowIndex returns a column's entry for each row group, valid until the next call, or nil if it has another number.
func (r *Reader) rowIndex(c *column, streams *stripeStreams, groups int64) (entries []message) {
	streams.prefetch(rowIndexStream, rowIndexStream)
	index, fits := r.scratch.metadata(&r.source, streams.columns[c.stored.id].streams[rowIndexStream])
	if !fits {
		return nil
	}
	for entry := range index.each(1) {
		if entries = append(entries, entry); int64(len(entries)) > groups {
			break
		}
	}
	if int64(len(entries)) != groups {
		return nil
	}
	return entries
}
