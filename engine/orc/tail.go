package orc

import "slices"

const (
	magic = "ORC"
	// tailGuess is how much of the file's end is read at first. Most footers fit.
	tailGuess        = 16 << 10
	defaultBlockSize = 256 << 10
	// largestBlockSize is the most that a chunk's header can express.
	largestBlockSize = 1 << 23
	mostStripes      = 100_000
)

// tail is what the postscript and the footer say.
type tail struct {
	// footer has been decompressed, and stripeStatistics has not been read.
	footer           message
	stripeStatistics extent
	// groupRows is the number of rows in a row group, or 0 if there is no row index.
	groupRows int64
	// writerVersion rises as the Java writer's faults were mended. Other writers start at 6.
	writerVersion uint64
	byJava        bool
	// shortDecimals says that decimals of up to 18 digits are run-length encoded.
	shortDecimals bool
	proleptic     bool
}

// readTail also sets the source's codec. The footer stays in the stream's buffer.
func readTail(s *source, footer *stream) (t tail) {
	if s.size <= int64(len(magic)) {
		leaveToSpark("it is too short to have a footer")
	}
	end := s.read(&s.window, extent{max(0, s.size-tailGuess), s.size}, 0)
	scriptSize := int(end[len(end)-1])
	if scriptSize <= len(magic) || scriptSize >= len(end) {
		damaged("it has no postscript")
	}
	script := message(slices.Clone(end[len(end)-1-scriptSize : len(end)-1]))
	// The first writers put the mark only at the start.
	if string(script[scriptSize-len(magic):]) != magic && string(s.read(&s.window, extent{0, int64(len(magic))}, 0)) != magic {
		damaged("it is not an ORC file")
	}
	t.readPostscript(s, script)

	footerEnd := s.size - 1 - int64(scriptSize)
	footerStart := footerEnd - script.get(1).size()
	if t.stripeStatistics = (extent{footerStart - script.get(5).size(), footerStart}); t.stripeStatistics.start < 0 {
		damaged("its footer is larger than the file")
	}
	var fits bool
	if t.footer, fits = footer.metadata(s, extent{footerStart, footerEnd}); !fits {
		leaveToSpark("its footer has more than %d bytes", largestMetadata)
	}
	if _, encrypted := t.footer.find(10); encrypted {
		leaveToSpark("it has encrypted columns")
	}
	t.groupRows, t.byJava, t.proleptic = t.footer.get(8).size(), t.footer.get(9).number == 0, t.footer.get(11).number == 2
	return t
}

func (t *tail) readPostscript(s *source, script message) {
	version := script.numbers(4, len(script))
	t.shortDecimals, t.writerVersion = slices.Equal(version, []int64{1, 9999}), script.get(6).number
	if len(version) > 0 && !t.shortDecimals && !slices.Equal(version, []int64{0, 11}) && !slices.Equal(version, []int64{0, 12}) {
		leaveToSpark("its format has the version %v", version)
	}
	compression := script.get(2).number
	if compression >= uint64(len(codecs)) {
		leaveToSpark("its compression has the unknown number %d", compression)
	}
	s.codec, s.blockSize = codecs[compression], defaultBlockSize
	if size, stated := script.find(3); stated && s.codec != nil {
		if size.number > largestBlockSize {
			leaveToSpark("its blocks have %d bytes", size.number)
		}
		s.blockSize = int(size.number)
	}
}

// stripe is where one stripe's parts are.
type stripe struct {
	// number counts from the start of the file.
	number       int
	body, footer extent
	rows         int64
}

// stripesIn returns the stripes that start in a range, and the rows of the whole file.
func (t *tail) stripesIn(split extent) (stripes []stripe, rows int64) {
	var number int
	var previousEnd int64
	for information := range t.footer.each(3) {
		start := information.get(1).size()
		end := start + information.get(2).size() + information.get(3).size()
		s := stripe{number, extent{start, end}, extent{end, end + information.get(4).size()}, information.get(5).size()}
		if start < previousEnd || s.footer.end > t.stripeStatistics.start {
			damaged("stripe %d overlaps another part of it", number)
		}
		if s.rows > 0 && start >= split.start && start < split.end {
			if stripes = append(stripes, s); len(stripes) > mostStripes {
				leaveToSpark("a split has more than %d stripes", mostStripes)
			}
		}
		number, rows, previousEnd = number+1, rows+s.rows, s.footer.end
	}
	if total, stated := t.footer.find(6); stated && total.size() != rows {
		damaged("it claims %d rows, and its stripes %d", total.number, rows)
	}
	return stripes, rows
}
