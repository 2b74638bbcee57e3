//go:build !amd64 && !arm64

package kernels

// Levels returns the levels that this processor supports, from the slowest.
func Levels() []Level { return []Level{Portable} }
