// Package regex matches regular expressions as java.util.regex does, on UTF-8 and without allocating.
//
// It is never approximate. Compile refuses a pattern that Java rejects, that Java's versions read differently, or whose
// groups Java does not restore when it backtracks. A Matcher gives up on a text where Java would work on halves of a
// surrogate pair or consult its own version of Unicode, and on one that takes too many steps.
//
// A pattern is parsed into a tree, which becomes a program for a backtracking machine. Each instruction knows
// the bytes at which it can succeed, so most choices that would fail are never tried.
package regex
