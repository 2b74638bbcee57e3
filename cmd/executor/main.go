// Command bellows-executor is the engine. The Spark plugin starts one as a child of each executor.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"bellows.dev/bellows/engine/device"
	"bellows.dev/bellows/engine/memory"
	"bellows.dev/bellows/engine/server"
	"bellows.dev/bellows/kernels"
)

var (
	socket    = flag.String("socket", "", "the Unix socket to listen on")
	budget    = flag.Int64("memory", 1<<30, "the most bytes that the whole process may use")
	simd      = flag.String("simd", "auto", "auto, avx512, avx2, neon or portable")
	driver    = flag.String("cuda-library", "libcuda.so.1", "the CUDA driver library")
	nvrtc     = flag.String("nvrtc-library", "libnvrtc.so.13", "the NVRTC library")
	cache     = flag.String("kernel-cache", "auto", "the folder that keeps compiled kernels, auto for one in the user's cache, or off")
	gpuMemory = flag.Int64("gpu-memory", 0, "the most bytes to allocate on each GPU, or 0 for no limit")
	doctor    = flag.Bool("doctor", false, "check the driver, NVRTC and each GPU, and exit")
	describe  = flag.Bool("describe", false, "print the build, the SIMD level and the GPUs at the addresses that follow, as JSON, and exit")
)

func main() {
	flag.Parse()
	logger := log.New(os.Stderr, "bellows-executor: ", 0)
	if err := run(logger); err != nil {
		logger.Fatal(err)
	}
}

func run(logger *log.Logger) error {
	gpus, err := gpuConfig()
	if err != nil {
		return err
	}
	if *doctor {
		gpus.KernelCache = ""
		if !device.NewRuntime(gpus).Diagnose(os.Stdout) {
			os.Exit(1)
		}
		return nil
	}
	if err := kernels.SetLevel(*simd); err != nil {
		return err
	}
	if *describe {
		return writeDescription(os.Stdout, device.NewRuntime(gpus), flag.Args())
	}
	if *socket == "" {
		return errors.New("--socket is required; the Spark plugin starts this program, see `bellows conf`")
	}
	runtimeBytes, poolBytes, err := memory.SplitBudget(*budget)
	if err != nil {
		return err
	}
	debug.SetMemoryLimit(runtimeBytes)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: *socket})
	if err != nil {
		return err
	}
	// Standard input ends when the JVM does, however it goes.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		listener.Close()
	}()
	logger.Printf("started, SIMD level %v", kernels.CurrentLevel())
	fmt.Println("ready")
	return (&server.Server{Pool: memory.NewPool(poolBytes), GPUs: device.NewRuntime(gpus), Log: logger}).Serve(listener)
}

func gpuConfig() (device.Config, error) {
	// The agent sets it where the pod has a share of a GPU.
	limit, err := strconv.ParseInt(cmp.Or(os.Getenv("BELLOWS_GPU_MEMORY_LIMIT"), "0"), 10, 64)
	if err != nil {
		return device.Config{}, fmt.Errorf("BELLOWS_GPU_MEMORY_LIMIT is not a number of bytes: %w", err)
	}
	if limit <= 0 || *gpuMemory > 0 && *gpuMemory < limit {
		limit = *gpuMemory
	}
	program, err := os.Executable()
	return device.Config{
		DriverLibrary: *driver, NVRTCLibrary: shipped(program, *nvrtc), KernelCache: kernelCache(*cache), MemoryLimit: limit, Log: os.Stderr,
	}, err
}

func kernelCache(setting string) string {
	switch strings.ToLower(setting) {
	case "off":
		return ""
	case "auto":
		folder, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		return filepath.Join(folder, "bellows", "kernels")
	}
	return setting
}

// shipped prefers a library of this name in the installation's lib folder to the system's.
func shipped(program, library string) string {
	path := filepath.Join(filepath.Dir(program), "..", "lib", library)
	if _, err := os.Stat(path); err != nil || library != filepath.Base(library) {
		return library
	}
	return path
}
