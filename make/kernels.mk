TESTS += test-arm64
LINTS += lint-arm64
GENERATORS += generate-kernels

ARM64 := GOARCH=arm64 CGO_ENABLED=0

.PHONY: bench-kernels

generate-kernels: need-go
	go run ./kernels/avx -pkg kernels -out kernels/avx_amd64.s -stubs kernels/avx_amd64.go -bind kernels/bind_amd64.go

test-arm64: need-go
	@if command -v qemu-aarch64 >/dev/null; then \
	  $(ARM64) go test -exec qemu-aarch64 ./kernels; \
	else \
	  echo "Skipped the NEON kernels' tests, which need qemu-aarch64: apt install qemu-user"; \
	fi

lint-arm64: need-go
	linter="$$(tools/fetch golangci-lint)/bin/golangci-lint"; $(ARM64) "$$linter" run ./kernels

# A row for each kernel and a column for each level. Each figure is the best of three runs.
bench-kernels: need-go
	go test -run '^$$' -bench . -benchtime 100ms -count 3 ./kernels | awk -f kernels/table.awk
