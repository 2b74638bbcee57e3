package cuda

import (
	"errors"
	"runtime"
)

const (
	streamNonBlocking = 1
	// A copy is staged in parts, so that the bus carries one while the host fills the next.
	stagedPart = 256 << 10
)

// Stream is a queue of work on one device, and owns what is allocated through it. One goroutine may
// use it at a time.
//
// The first failure sticks: later calls do nothing, and Wait reports it.
type Stream struct {
	device  *Device
	driver  *Driver
	context uintptr
	handle  uintptr
	err     error

	// Uploaded and Downloaded count bytes, until the caller resets them.
	Uploaded, Downloaded int

	allocations Allocations
	// Queued copies use staging up to staged. Wait ends each download, by copying its second slice to its first.
	staging   []byte
	staged    int
	downloads [][2][]byte
}

// NewStream opens a stream on the device's primary context. Every copy goes through staging, which is
// pinned until the stream closes, and must lie outside the Go heap.
func (d *Device) NewStream(staging []byte) (*Stream, error) {
	context, err := d.enter()
	if err != nil {
		return nil, err
	}
	s := &Stream{device: d, driver: d.driver, context: context, allocations: Allocations{}}
	s.do("cuStreamCreate", func() result { return s.driver.streamCreate(&s.handle, streamNonBlocking) })
	if !s.do("cuMemHostRegister", func() result { return s.driver.memHostRegister(&staging[0], uint64(len(staging)), 0) }) {
		_ = s.Close()
		return nil, s.err
	}
	s.staging = staging
	return s, nil
}

// call makes the context current first, as a context belongs to a thread and a goroutine has none of its own.
func (s *Stream) call(name string, function func() result) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := s.driver.check("cuCtxSetCurrent", s.driver.ctxSetCurrent(s.context)); err != nil {
		return err
	}
	return s.driver.check(name, function())
}

func (s *Stream) do(name string, function func() result) bool {
	if s.err == nil {
		s.err = s.call(name, function)
	}
	return s.err == nil
}

// Err returns the first failure so far, without waiting for queued work.
func (s *Stream) Err() error { return s.err }

// Fail stops the stream for a cause of the caller's, unless the cause is nil or the stream has stopped already.
func (s *Stream) Fail(cause error) {
	if s.err == nil {
		s.err = cause
	}
}

// stage returns room for at least a part of so many bytes.
func (s *Stream) stage(size int) []byte {
	size = min(size, stagedPart, len(s.staging))
	if s.staged+size > len(s.staging) {
		_ = s.Wait()
	}
	part := s.staging[s.staged:][:size]
	s.staged += size
	return part
}

// Upload queues a copy. The bytes may change as soon as it returns.
func (s *Stream) Upload(to Pointer, from []byte) {
	s.Uploaded += len(from)
	for len(from) > 0 && s.err == nil {
		part := s.stage(len(from))
		copy(part, from)
		s.do("cuMemcpyHtoDAsync", func() result { return s.driver.memcpyHtoDAsync(to, &part[0], uint64(len(part)), s.handle) })
		to, from = to+Pointer(len(part)), from[len(part):]
	}
}

// Download queues a copy, which is complete once Wait has succeeded.
func (s *Stream) Download(to []byte, from Pointer) {
	s.Downloaded += len(to)
	for len(to) > 0 && s.err == nil {
		part := s.stage(len(to))
		s.do("cuMemcpyDtoHAsync", func() result { return s.driver.memcpyDtoHAsync(&part[0], from, uint64(len(part)), s.handle) })
		s.downloads = append(s.downloads, [2][]byte{to, part})
		to, from = to[len(part):], from+Pointer(len(part))
	}
}

// Fill queues the setting of bytes on the device.
func (s *Stream) Fill(pointer Pointer, value byte, size int) {
	if size > 0 {
		s.do("cuMemsetD8Async", func() result { return s.driver.memsetD8Async(pointer, value, uint64(size), s.handle) })
	}
}

// launchExtra is the list that cuLaunchKernel takes as `extra`: tags, each followed by its value.
type launchExtra struct {
	bufferTag uintptr
	buffer    *uint64
	sizeTag   uintptr
	size      *uint64
	// The tag that ends the list is zero.
	_ uintptr
}

// Launch queues a kernel. It has at least one parameter, and each is 64 bits wide.
func (s *Stream) Launch(kernel Kernel, blocks, threads int, arguments ...uint64) {
	extra := &launchExtra{bufferTag: 1, buffer: &arguments[0], sizeTag: 2, size: new(uint64(8 * len(arguments)))}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(extra.buffer)
	pinner.Pin(extra.size)
	s.do("cuLaunchKernel", func() result {
		return s.driver.launchKernel(uintptr(kernel), uint32(blocks), 1, 1, uint32(threads), 1, 1, 0, s.handle, 0, extra)
	})
}

// Wait returns when the queued work is done.
func (s *Stream) Wait() error {
	if s.do("cuStreamSynchronize", s.synchronize) {
		for _, download := range s.downloads {
			copy(download[0], download[1])
		}
	}
	s.staged, s.downloads = 0, nil
	return s.err
}

// Settle waits for the queued work even after a failure, which Wait does not.
func (s *Stream) Settle() error { return s.call("cuStreamSynchronize", s.synchronize) }

func (s *Stream) synchronize() result { return s.driver.streamSynchronize(s.handle) }

// Close waits for the queued work and releases all that the stream owns, even after a failure.
func (s *Stream) Close() error {
	var errs []error
	if s.handle != 0 {
		for pointer := range s.allocations {
			errs = append(errs, s.free(pointer))
		}
		errs = append(errs, s.Settle(), s.call("cuStreamDestroy", func() result { return s.driver.streamDestroy(s.handle) }))
	}
	if s.staging != nil {
		errs = append(errs, s.call("cuMemHostUnregister", func() result { return s.driver.memHostUnregister(&s.staging[0]) }))
	}
	return errors.Join(append(errs, s.trimPool(), s.leaveModules())...)
}
