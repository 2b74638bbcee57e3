package orc

// The kinds of stream.
const (
	presentStream    = 0
	dataStream       = 1
	lengthStream     = 2
	dictionaryStream = 3
	secondaryStream  = 5
	rowIndexStream   = 6
)

// remoteBytes is about what a remote file's streams read ahead together.
const remoteBytes = 8 << 20

// stripeStreams is what a stripe's footer says about the columns that are read.
type stripeStreams struct {
	source    *source
	columns   map[int]*storedColumn
	zone      string
	readAhead int64
}

type storedColumn struct {
	streams  [rowIndexStream + 1]extent
	encoding *encoding
}

type encoding struct {
	isDictionary, version2 bool
	dictionarySize         int
}

func readStripeFooter(source *source, scratch *stream, s stripe, columns []*column) *stripeStreams {
	footer, fits := scratch.metadata(source, s.footer)
	if !fits {
		damaged("the footer of stripe %d has more than %d bytes", s.number, largestMetadata)
	}
	streams := &stripeStreams{source: source, columns: map[int]*storedColumn{}, zone: string(footer.get(3).bytes)}
	for _, c := range columns {
		streams.columns[c.stored.id] = &storedColumn{}
	}
	if source.remote {
		streams.readAhead = int64(min(max(remoteBytes/len(columns), 256<<10), 4<<20))
	}
	// Index streams are stored before the others, wherever they are listed.
	next := s.body.start
	for _, wantsIndex := range []bool{true, false} {
		for stored := range footer.each(1) {
			kind := stored.get(1).number
			if isIndex := kind == 4 || kind >= rowIndexStream; isIndex != wantsIndex {
				continue
			}
			place := extent{next, next + stored.get(3).size()}
			if next = place.end; next > s.body.end {
				damaged("the streams of stripe %d run over its end", s.number)
			}
			if c := streams.columns[int(stored.get(2).size())]; c != nil && kind <= rowIndexStream {
				c.streams[kind] = place
			}
		}
	}
	streams.readEncodings(footer, columns)
	return streams
}

func (s *stripeStreams) readEncodings(footer message, columns []*column) {
	id := 0
	for encoded := range footer.each(2) {
		if c, kind := s.columns[id], encoded.get(1).number; c != nil && kind < 4 {
			c.encoding = &encoding{isDictionary: kind&1 != 0, version2: kind&2 != 0, dictionarySize: int(encoded.get(2).size())}
		}
		id++
	}
	for _, c := range columns {
		if e := s.columns[c.stored.id].encoding; e == nil || e.isDictionary && !c.stored.isText() {
			damaged("a stripe has no valid encoding for column %d", c.stored.id)
		}
	}
}

// prefetch spares a remote file many small requests, for the streams of the kinds from first to last.
func (s *stripeStreams) prefetch(first, last int) {
	span, needed := extent{s.source.size, 0}, int64(0)
	for _, c := range s.columns {
		for _, place := range c.streams[first : last+1] {
			if place.end > place.start {
				span, needed = extent{min(span.start, place.start), max(span.end, place.end)}, needed+place.end-place.start
			}
		}
	}
	if size := span.end - span.start; s.source.remote && size > 0 && size <= min(remoteBytes, 2*needed+1<<20) {
		s.source.read(&s.source.window, span, 0)
	}
}

func (s *stripeStreams) encoding(id int) *encoding { return s.columns[id].encoding }

func (s *stripeStreams) has(id, kind int) bool {
	place := s.columns[id].streams[kind]
	return place.end > place.start
}

// open takes a stream that the stripe lacks as an empty one.
func (s *stripeStreams) open(opened *stream, id, kind int) {
	opened.open(s.source, s.columns[id].streams[kind], s.readAhead)
}

func (s *stripeStreams) openBytes(r *byteRuns, id, kind int) {
	s.open(&r.stream, id, kind)
	r.ready = nil
}

func (s *stripeStreams) openBits(r *bitRuns, id, kind int) {
	s.openBytes(&r.bytes, id, kind)
	r.used = 0
}

func (s *stripeStreams) openIntegers(r *integerRuns, id, kind int, signed bool) {
	s.open(&r.stream, id, kind)
	r.ready, r.signed, r.version2 = nil, signed, s.encoding(id).version2
}
