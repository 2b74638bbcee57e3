package parquet

import (
	"sort"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/prune"
)

// maxIndexSize bounds a parsed index, which lives on the Go heap. A larger one is not used.
const maxIndexSize = 1 << 20

// pageLocation has a page's place in the file, and its first row within the row group.
type pageLocation struct{ offset, row int }

// pageOf returns the page that has a row.
func pageOf(pages []pageLocation, row int) int {
	return sort.Search(len(pages), func(i int) bool { return pages[i].row > row }) - 1
}

// indexReader reads a row group's page indexes. One that is absent or makes no sense is nil.
type indexReader struct {
	account *memory.Account
	source  *source
	group   rowGroup
	// failure is that of a read.
	failure error
}

func (x *indexReader) parse(offset int64, size int32, into fields) bool {
	if x.failure != nil || offset <= 0 || size <= 0 || size > maxIndexSize || offset > x.source.size-int64(size) {
		return false
	}
	var buffer memory.Buffer[byte]
	defer buffer.Free(x.account)
	if x.failure = x.source.read(buffer.Resize(x.account, int(size)), offset); x.failure != nil {
		return false
	}
	_, err := parseStruct(buffer.Slice(), into)
	return err == nil
}

// locations reads a column's offset index.
func (x *indexReader) locations(f *field) (pages []pageLocation) {
	chunk := x.group.footer.RowGroups[x.group.index].Columns[f.leaf]
	next := list(func() any {
		pages = append(pages, pageLocation{})
		return fields{1: &pages[len(pages)-1].offset, 3: &pages[len(pages)-1].row}
	})
	if !x.parse(chunk.GetOffsetIndexOffset(), chunk.GetOffsetIndexLength(), fields{1: next}) || len(pages) == 0 || pages[0].row != 0 {
		return nil
	}
	start, size, _ := x.group.extent(f)
	last := pageLocation{int(start) - 1, -1}
	for _, page := range pages {
		if page.offset <= last.offset || page.offset >= int(start+size) || page.row <= last.row || page.row >= int(x.group.rows()) {
			return nil
		}
		last = page
	}
	return pages
}

// statistics reads a column index, which describes each of the pages.
func (x *indexReader) statistics(f *field, pages []pageLocation) []prune.Statistics {
	chunk := x.group.footer.RowGroups[x.group.index].Columns[f.leaf]
	var onlyNulls []bool
	var lows, highs [][]byte
	var nulls []int
	index := fields{1: listOf(&onlyNulls), 2: listOf(&lows), 3: listOf(&highs), 5: listOf(&nulls)}
	if n := len(pages); n == 0 || !x.parse(chunk.GetColumnIndexOffset(), chunk.GetColumnIndexLength(), index) ||
		len(onlyNulls) != n || len(lows) != n || len(highs) != n {
		return nil
	}
	all, ordered := make([]prune.Statistics, len(pages)), x.group.hasOrderedBounds(f)
	for i, page := range pages {
		end := int(x.group.rows())
		if i+1 < len(pages) {
			end = pages[i+1].row
		}
		if all[i] = prune.Unknown(); len(nulls) == len(pages) {
			// Some writers mark any page for which they have no bounds as one of NULLs, so the count must agree.
			all[i].MayHaveNull, all[i].MayHaveValue = onlyNulls[i] || nulls[i] != 0, !onlyNulls[i] || nulls[i] != end-page.row
		}
		if ordered && !onlyNulls[i] {
			f.bound(&all[i], lows[i], highs[i])
		}
	}
	return all
}
