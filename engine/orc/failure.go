package orc

import (
	"fmt"

	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/parquet"
)

// failure is the panic that ends a read. Any byte of a file can be wrong, and decoders that returned
// errors would be mostly checks. It never leaves the package.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func damaged(format string, args ...any) { check(fmt.Errorf(format, args...)) }

// leaveToSpark may be called only while a split is being opened.
func leaveToSpark(format string, args ...any) {
	check(&parquet.UnsupportedError{Reason: fmt.Sprintf(format, args...)})
}

// recoverInto is deferred by exported functions.
func recoverInto(err *error, file string) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = fmt.Errorf("cannot read the ORC file %s: %w", file, cause.error)
	case *memory.Exhausted:
		*err = fmt.Errorf("cannot read the ORC file %s: %w", file, cause)
	default:
		panic(cause)
	}
}
