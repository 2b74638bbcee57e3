package parquet

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/schema"
)

// find returns the child that a requested field stands for, or nil.
func (m *matcher) find(group *schema.GroupNode, column Column) (match schema.Node, err error) {
	byID := m.FieldIDs && column.ID != nil
	if byID && *column.ID < 0 {
		return nil, unsupported("column %q has a negative field id", column.Name)
	}
	for i := range group.NumFields() {
		node := group.Field(i)
		switch name := node.Name(); {
		case byID && node.FieldID() != *column.ID:
			continue
		case byID || name == column.Name:
		case !m.mayBeSame(name, column.Name):
			continue
		case lowerASCII(name) != lowerASCII(column.Name):
			// Java and Go lower some letters differently.
			return nil, unsupported("columns %q and %q differ in the case of a letter outside ASCII", name, column.Name)
		}
		if match != nil {
			return nil, unsupported("more than one column matches %q", column.Name)
		}
		match = node
	}
	return match, nil
}

// isContested reports whether the match of one requested field has the name of another. Spark then reads it
// with the other's type.
func (m *matcher) isContested(match schema.Node, columns []Column, own int) bool {
	hasName := func(other Column) bool { return m.mayBeSame(match.Name(), other.Name) }
	return slices.ContainsFunc(columns[own+1:], hasName) || !hasName(columns[own]) && slices.ContainsFunc(columns[:own], hasName)
}

func (m *matcher) mayBeSame(a, b string) bool {
	return a == b || !m.CaseSensitive && strings.EqualFold(foldable(a), foldable(b))
}

// foldable expands the one letter that Java lowers to two.
func foldable(name string) string { return strings.ReplaceAll(name, "\u0130", "i\u0307") }

func lowerASCII(name string) string {
	return strings.Map(func(letter rune) rune {
		if 'A' <= letter && letter <= 'Z' {
			return letter + 'a' - 'A'
		}
		return letter
	}, name)
}

func hasFieldIDs(node schema.Node) bool {
	if group, isGroup := node.(*schema.GroupNode); isGroup {
		for i := range group.NumFields() {
			if hasFieldIDs(group.Field(i)) {
				return true
			}
		}
	}
	return node.FieldID() >= 0
}
