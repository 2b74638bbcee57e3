package orc

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellows.dev/bellows/engine/expr"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/vector"
)

// seeds were written by Spark, with 2100 rows of every type in row groups of 1000. The first column counts them.
func seeds() (files [][]byte) {
	for _, path := range must(filepath.Glob("testdata/*.orc")) {
		files = append(files, must(os.ReadFile(path)))
	}
	return files
}

// survive reads any bytes, whole and then with a condition that makes it seek. It returns the rows of both.
func survive(t *testing.T, data []byte) (rows int, err error) {
	request, err := requestFor(data)
	for pass := 0; err == nil && pass < 2; pass++ {
		_, err = scan(t, data, request, func(batch *vector.Batch) bool {
			for _, v := range batch.Columns {
				checkVector(t, v, batch.Len)
			}
			rows += batch.Len
			return rows < 20_000
		})
		if len(request.Columns) > 0 {
			first := request.Columns[0].Type
			request.Pruning = []*expr.Expr{expr.Call("ge", booleanType, expr.Legacy, expr.Column(0, first), expr.Literal(vector.Value{Type: first, Int: 2000}))}
		}
	}
	if err != nil && !strings.Contains(err.Error(), fileName) {
		t.Errorf("the error does not name the file: %v", err)
	}
	return rows, err
}

// checkVector checks what operators count on, also under NULLs.
func checkVector(t *testing.T, v *vector.Vector, rows int) {
	switch {
	case v.Len != rows || v.Valid != nil && len(v.Valid) != vector.Words(rows):
		t.Fatalf("a vector of %v has %d rows, not %d", v.Type, v.Len, rows)
	case v.Type.Kind == vector.Array:
		if rows = int(v.Offsets[rows]); !slices.IsSorted(v.Offsets) {
			t.Fatal("offsets fall")
		}
	case v.Type.Kind == vector.String:
		for row := range rows {
			v.StringAt(row)
		}
	case v.Type.Kind == vector.Decimal:
		for row := range rows {
			if !v.DecimalAt(row).Fits(v.Type.Precision) {
				t.Fatalf("%v does not hold %v", v.Type, v.DecimalAt(row))
			}
		}
	}
	for _, child := range v.Children {
		checkVector(t, child, rows)
	}
}

func FuzzFile(f *testing.F) {
	for _, file := range seeds() {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, data []byte) { _, _ = survive(t, data) })
}

func FuzzLZO(f *testing.F) {
	f.Add([]byte{17 + 2, 'a', 'b', 1 << 2, 0, 1, 'w', 'x', 'y', 'z', 0x64, 0, 0x20, 9, 4, 0, 0x11, 0, 0})
	f.Fuzz(func(t *testing.T, stored []byte) {
		out := make([]byte, 4096, 4096+memory.Padding)
		if size, _ := decodeLZO(stored, out); size > len(out) {
			t.Errorf("it wrote %d bytes", size)
		}
	})
}

// ORC has no checksums, so damage may go unnoticed. It must never do harm.
func TestDamagedFiles(t *testing.T) {
	random, noticed, files := rand.New(rand.NewPCG(1, 2)), 0, seeds()
	for _, intact := range files {
		if rows, err := survive(t, intact); rows != 2100+100 || err != nil {
			t.Fatalf("an intact file gave %d rows, %v", rows, err)
		}
		for range 1000 {
			data, at := slices.Clone(intact), random.IntN(len(intact))
			damages := [][]byte{{data[at] ^ 1<<random.IntN(8)}, {byte(random.Uint32())}, {0}, {0xfe, 0xff, 0xff, 0xff, 0x07}}
			copy(data[at:], damages[random.IntN(len(damages))])
			if _, err := survive(t, data); err != nil {
				noticed++
			}
			if _, err := survive(t, intact[:at]); err == nil {
				t.Fatalf("the first %d bytes of a file gave no error", at)
			}
		}
	}
	if noticed <= 200*len(files) {
		t.Errorf("only %d of %d damaged files gave an error", noticed, 1000*len(files))
	}
}
