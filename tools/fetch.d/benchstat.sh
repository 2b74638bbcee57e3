go_install golang.org/x/perf/cmd/benchstat@v0.0.0-20260929162123-406019bb8b68
