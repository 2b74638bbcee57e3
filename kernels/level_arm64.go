package kernels

// Levels returns the levels that this processor supports, from the slowest. Go itself needs NEON on arm64.
func Levels() []Level { return []Level{Portable, NEON} }
