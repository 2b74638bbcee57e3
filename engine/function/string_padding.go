package function

import "bellows.dev/bellows/engine/vector"

func init() {
	const text, number = vector.String, vector.Int32
	// A string or a binary, cut or filled to a length with copies of another.
	definitions["lpad"] = stringFunction(func(to []byte, in *operands) []byte { return appendFitted(to, in, true) }, text, number, text)
	definitions["rpad"] = stringFunction(func(to []byte, in *operands) []byte { return appendFitted(to, in, false) }, text, number, text)
	// A number of copies of a string.
	definitions["repeat"] = stringFunction(func(to []byte, in *operands) []byte {
		return appendCopies(to, in, in.text(0), in.number(1))
	}, text, number)

	// A CHAR column's value as it is read: filled with spaces to a length, and never cut.
	definitions["pad"] = stringFunction(func(to []byte, in *operands) []byte {
		return appendSpaces(append(to, in.text(0)...), in.number(1)-countCharacters(in.text(0)))
	}, text, number)
	// A value as it is written to a CHAR or VARCHAR column. Only spaces may lie beyond the length.
	definitions["char_check"] = stringFunction(func(to []byte, in *operands) []byte {
		value := withinColumnLength(in)
		return appendSpaces(append(to, value...), in.number(1)-countCharacters(value))
	}, text, number)
	definitions["varchar_check"] = stringFunction(func(_ []byte, in *operands) []byte { return withinColumnLength(in) }, text, number)
}

func appendFitted(to []byte, in *operands, left bool) []byte {
	text, length, filler := in.text(0), in.number(1), in.text(2)
	count, skip := countCharacters, skipCharacters
	if in.meaning == vector.Binary {
		count = func(text []byte) int64 { return int64(len(text)) }
		skip = func(text []byte, n int64) int { return min(int(n), len(text)) }
		if length < 0 {
			return in.ask()
		}
	}
	missing, each := length-count(text), count(filler)
	if missing <= 0 || each == 0 {
		return text[:skip(text, length)]
	}
	if !left {
		to = append(to, text...)
	}
	to = append(appendCopies(to, in, filler, missing/each), filler[:skip(filler, missing%each)]...)
	if left {
		to = append(to, text...)
	}
	return to
}

func appendCopies(to []byte, in *operands, text []byte, times int64) []byte {
	added := times * int64(len(text))
	if added <= 0 {
		return to
	}
	if added > longestFilling {
		return in.ask()
	}
	start := len(to)
	to = append(to, text...)
	for end := start + int(added); len(to) < end; {
		to = append(to, to[start:start+min(len(to)-start, end-len(to))]...)
	}
	return to
}

func appendSpaces(to []byte, count int64) []byte {
	for range count {
		to = append(to, ' ')
	}
	return to
}

func withinColumnLength(in *operands) []byte {
	text := in.text(0)
	kept := skipCharacters(text, in.number(1))
	if len(trimSpaces(text[kept:], false, true)) > 0 {
		// Spark raises the error, unless a broken character hides spaces from its count.
		return in.ask()
	}
	return text[:kept]
}
