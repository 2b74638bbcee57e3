package kernels

// blockRows is the unit of the assembly's work. It takes whole blocks, and its twin takes the rest.
const blockRows = 64

// variants holds one kernel's code for each level. bind_amd64.go and bind_arm64.go fill in the assembly.
type variants[F any] [len(levelNames)]F

func portable[F any](twin F) variants[F] { return variants[F]{twin, twin, twin, twin} }

// blocks returns how many of n rows lie in whole blocks.
func blocks(n int) int { return n &^ (blockRows - 1) }

func words(rows int) int { return (rows + 63) / 64 }

// first returns n elements. Unlike s[:n], it panics rather than reach into spare capacity.
func first[T any](s []T, n int) []T { return s[:n:len(s)] }

// mapRows runs a kernel that has one output for each input.
func mapRows[In, Out any](kernel *variants[func(a []In, out []Out)], a []In, out []Out) {
	out, whole := first(out, len(a)), blocks(len(a))
	kernel[current](a[:whole], out)
	kernel[Portable](a[whole:], out[whole:])
}
