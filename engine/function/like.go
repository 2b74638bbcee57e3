package function

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/vector"
)

func init() {
	const text = vector.String
	// A string, a literal pattern that is valid, and its escape character.
	definitions["like"] = withLiterals(bindLike, vector.Bool, text, text, text)
	// The same for any pattern, and for UTF8_LCASE. An escape before an ordinary character is rejected.
	definitions["like_column"] = freshKernel(newColumnLike, vector.Bool, text, text, text)
	// Whether a string's match with any of some literal patterns is a literal boolean, which comes before them.
	// Where none is, a NULL pattern makes the result NULL.
	definitions["like_any"] = definition{arity: variadic, literalTail: true, bind: func(e *expr.Expr) kernel {
		if len(e.Args) < 2 || !hasKinds(e, vector.Bool, append([]vector.Kind{text, vector.Bool}, slices.Repeat([]vector.Kind{text}, len(e.Args)-2)...)) {
			return nil
		}
		return bindLikeAny(e)
	}}
}

// likePattern is a pattern that is ready to match.
type likePattern struct {
	characters []rune
	// pieces is the text between the percent signs, if matching bytes gives Spark's answer.
	pieces   [][]byte
	repaired []byte
}

func newLikePattern(pattern, escape *expr.Expr) *likePattern {
	characters, byCharacter := expr.LikePattern(&expr.Expr{Args: []*expr.Expr{nil, pattern, escape}})
	if byCharacter {
		return &likePattern{characters: characters}
	}
	pieces := [][]byte{nil}
	for _, character := range characters {
		if character == expr.AnyText {
			pieces = append(pieces, nil)
		} else {
			pieces[len(pieces)-1] = utf8.AppendRune(pieces[len(pieces)-1], character)
		}
	}
	return &likePattern{pieces: pieces}
}

func (p *likePattern) matches(text []byte) bool {
	if p.pieces != nil {
		return hasPieces(text, p.pieces)
	}
	if !utf8.Valid(text) {
		p.repaired = appendRepaired(p.repaired[:0], text, true)
		text = p.repaired
	}
	return matchesWildcards(text, p.characters)
}

func bindLike(e *expr.Expr) kernel {
	pattern := newLikePattern(e.Args[1], e.Args[2])
	return stringPredicate(func(text, _ []byte) bool { return pattern.matches(text) })
}

func bindLikeAny(e *expr.Expr) kernel {
	var patterns []*likePattern
	for _, arg := range e.Args[2:] {
		if !arg.Literal.Null {
			patterns = append(patterns, newLikePattern(arg, expr.Literal(vector.Value{Text: `\`})))
		}
	}
	wanted, hasNull := e.Args[1].Literal.Int != 0, len(patterns) < len(e.Args[2:])
	return measureStrings(func(in *operands) int64 {
		found := slices.ContainsFunc(patterns, func(p *likePattern) bool { return p.matches(in.text(0)) == wanted })
		if !found && hasNull {
			in.null()
		}
		return measureOf(found)
	})
}

func newColumnLike() kernel {
	var pattern likePattern
	return measureStrings(func(in *operands) int64 {
		escape, _ := utf8.DecodeRune(in.text(2))
		escaped := false
		pattern.characters = pattern.characters[:0]
		for _, character := range string(in.javaText(1)) {
			switch {
			case escaped && character != escape && character != '%' && character != '_':
				in.reject()
			case escaped:
			case character == escape:
				escaped = true
				continue
			case character == '%':
				character = expr.AnyText
			case character == '_':
				character = expr.OneCharacter
			}
			if in.meaning == vector.Collated && character >= 'A' && character <= 'Z' {
				character += 'a' - 'A'
			}
			pattern.characters, escaped = append(pattern.characters, character), false
		}
		if escaped {
			in.reject()
		}
		if in.meaning == vector.Collated && !isASCIIText(in.text(1)) {
			in.ask()
		}
		return measureOf(pattern.matches(in.key(0)))
	})
}

// hasPieces reports whether text starts with the first piece, ends with the last, and has the others in order between.
func hasPieces(text []byte, pieces [][]byte) bool {
	last := len(pieces) - 1
	rest, found := bytes.CutPrefix(text, pieces[0])
	if last == 0 {
		return found && len(rest) == 0
	}
	for i := 1; i < last && found; i++ {
		_, rest, found = bytes.Cut(rest, pieces[i])
	}
	return found && bytes.HasSuffix(rest, pieces[last])
}

// matchesWildcards only ever needs to give more text to the last percent sign that it has passed.
func matchesWildcards(text []byte, pattern []rune) bool {
	next, afterPercent, retryAt := 0, -1, 0
	for at := 0; at < len(text); {
		character, length := utf8.DecodeRune(text[at:])
		switch {
		case next < len(pattern) && pattern[next] == expr.AnyText:
			next++
			if afterPercent, retryAt = next, at; next == len(pattern) {
				return true
			}
		case next < len(pattern) && (pattern[next] == character || pattern[next] == expr.OneCharacter):
			next, at = next+1, at+length
		case afterPercent < 0:
			return false
		default:
			retryAt += characterLength(text[retryAt])
			next, at = afterPercent, retryAt
		}
	}
	return !slices.ContainsFunc(pattern[next:], func(character rune) bool { return character != expr.AnyText })
}
