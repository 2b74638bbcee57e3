package eventlog

import (
	"bufio"
	"errors"
	"io"
)

// mostStringBytes is where a string in a long line is cut. The JSON decoder holds a whole string even to skip it.
const mostStringBytes = 1 << 20

// longLine streams a line that does not fit the reader's buffer, with its strings cut.
type longLine struct {
	input *bufio.Reader
	// pending is the part of the line that has been taken from input, and err is what came with it.
	pending []byte
	err     error

	inString, escaped, dropping bool
	stringBytes, sinceEscape    int
}

func (l *longLine) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 {
		if len(l.pending) == 0 && !l.refill() {
			return 0, io.EOF
		}
		taken := l.pending[:min(len(p), len(l.pending))]
		l.pending = l.pending[len(taken):]
		for _, c := range taken {
			if l.keeps(c) {
				p[n] = c
				n++
			}
		}
	}
	return n, nil
}

func (l *longLine) refill() bool {
	if !errors.Is(l.err, bufio.ErrBufferFull) {
		return false
	}
	l.pending, l.err = l.input.ReadSlice('\n')
	return true
}

// finish skips to the end of the line, and returns the input's error if the line has no end.
func (l *longLine) finish() error {
	for l.refill() {
	}
	return l.err
}

func (l *longLine) keeps(c byte) bool {
	const longestEscape = len(`\u0000`)
	if c == '"' && !l.escaped {
		l.inString, l.dropping, l.stringBytes = !l.inString, false, 0
		return true
	}
	if !l.inString {
		return true
	}
	startsEscape := c == '\\' && !l.escaped
	l.stringBytes, l.sinceEscape, l.escaped = l.stringBytes+1, l.sinceEscape+1, startsEscape
	if l.stringBytes > mostStringBytes && (startsEscape || l.sinceEscape >= longestEscape) {
		l.dropping = true
	}
	if startsEscape {
		l.sinceEscape = 0
	}
	return !l.dropping
}
