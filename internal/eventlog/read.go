package eventlog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const bufferBytes = 1 << 20

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Gaps says what could not be read of a log.
type Gaps struct {
	// Truncated is whether a file ends within an event or a compressed block.
	Truncated bool
	// Notes has a sentence for each gap, that one included.
	Notes []string
}

// Progress is told of the stored bytes as they are read.
type Progress func(bytes int)

func (p Progress) Write(read []byte) (int, error) {
	p(len(read))
	return len(read), nil
}

type reader struct {
	Gaps
	handle               func(*Event)
	progress             Progress
	lines                *bufio.Reader
	events, damagedLines int
}

// Read hands over each event, which is valid during the call. It fails only if there is no event at all.
func (l *Log) Read(progress Progress, handle func(*Event)) (Gaps, error) {
	r := reader{handle: handle, progress: progress, lines: bufio.NewReaderSize(nil, bufferBytes)}
	var firstFault error
	next := 1
	for _, p := range l.parts {
		if p.compacted {
			r.note("Spark has compacted the log up to file %d, and dropped the jobs that had finished by then.", p.index)
		} else if p.index > next {
			r.note("The rolled log lacks %d of its files before %s.", p.index-next, path.Base(p.name))
		}
		next = p.index + 1
		line, err := r.readPart(p)
		if firstFault == nil {
			firstFault = err
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			r.Truncated = true
			r.note("%s is truncated, and was read as far as line %d.", path.Base(p.name), line)
		} else if err != nil {
			r.note("%s could not be read after line %d: %v.", path.Base(p.name), line, err)
		}
	}
	switch {
	case r.events > 0 && r.damagedLines > 0:
		r.note("Lines that are no readable event were skipped: %d.", r.damagedLines)
	case r.events > 0:
	case firstFault == nil:
		return r.Gaps, fmt.Errorf("%s is no Spark event log: it has no event", l.Name)
	case errors.Is(firstFault, io.ErrUnexpectedEOF):
		return r.Gaps, fmt.Errorf("%s is no Spark event log, or is truncated before its first event", l.Name)
	case errors.Is(firstFault, errNoEvents):
		return r.Gaps, fmt.Errorf("%s is no Spark event log: %w", l.Name, firstFault)
	default:
		return r.Gaps, fmt.Errorf("%s: %w", l.Name, firstFault)
	}
	return r.Gaps, nil
}

func (r *reader) note(format string, arguments ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, arguments...))
}

// mostLinesBeforeEvents allows for a banner, and spares reading the whole of some other large file.
const mostLinesBeforeEvents = 20

var errNoEvents = errors.New(`its lines are not JSON objects with an "Event"`)

// readPart returns the number of whole lines.
func (r *reader) readPart(p part) (int, error) {
	file, err := p.open()
	if err != nil {
		return 0, err
	}
	defer file.Close()
	// A log that Spark compressed may have been gzipped afterwards.
	outer, err := decompress(io.TeeReader(file, r.progress))
	if err != nil {
		return 0, err
	}
	defer outer.Close()
	plain, err := decompress(outer)
	if err != nil {
		return 0, err
	}
	defer plain.Close()
	r.lines.Reset(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)))

	for line := 0; ; line++ {
		understood, err := r.readLine()
		switch {
		case errors.Is(err, io.EOF) && understood:
			return line, nil
		case errors.Is(err, io.EOF):
			return line, io.ErrUnexpectedEOF
		case err != nil:
			return line, err
		case !understood:
			if r.damagedLines++; r.events == 0 && r.damagedLines > mostLinesBeforeEvents {
				return line, errNoEvents
			}
		}
	}
}

// readLine returns an error, which may be io.EOF, when no line follows.
func (r *reader) readLine() (understood bool, err error) {
	var event Event
	var fault error
	text, err := r.lines.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line := longLine{input: r.lines, pending: text, err: err}
		fault = json.UnmarshalRead(&line, &event, lenient)
		err = line.finish()
	} else if len(bytes.TrimSpace(text)) == 0 {
		return true, err
	} else {
		fault = json.Unmarshal(text, &event, lenient)
	}
	if _, mistyped := errors.AsType[*json.SemanticError](fault); mistyped && event.Kind != "" && !event.Kind.isKnown() {
		// Anyone may post an event, whose fields mean something else.
		return true, err
	}
	if fault != nil || event.Kind == "" {
		return false, err
	}
	r.events++
	if event.Kind.isKnown() {
		r.handle(&event)
	}
	return true, err
}
