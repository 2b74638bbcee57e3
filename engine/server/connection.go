package server

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"time"

	"golang.org/x/sys/unix"
	"google.golang.org/protobuf/proto"

	"bellows.dev/bellows/engine/operator"
	pb "bellows.dev/bellows/proto"
)

const (
	// A plan lists its files, so it can be large, but not this large.
	maximumMessageBytes = 256 << 20
	hangUpPollInterval  = 5 * time.Millisecond
)

// connection reads and writes the packets of proto/protocol.proto. When the task has closed it, the
// error is operator.ErrCancelled.
type connection struct {
	socket *net.UnixConn
	reader *bufio.Reader
	polled time.Time
	// unread is what is left of the last message's payload.
	unread int64
}

func newConnection(socket *net.UnixConn) *connection {
	return &connection{socket: socket, reader: bufio.NewReader(socket)}
}

func gone(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", operator.ErrCancelled, err)
}

func (c *connection) send(message *pb.Message, payload []byte) error {
	message.PayloadSize = int64(len(payload))
	frame, err := proto.MarshalOptions{}.MarshalAppend(make([]byte, 4), message)
	if err != nil {
		return err
	}
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-4))
	_, err = (&net.Buffers{frame, payload}).WriteTo(c.socket)
	return gone(err)
}

// receive returns the next message. The caller then reads its payload.
func (c *connection) receive() (*pb.Message, error) {
	var length [4]byte
	if err := c.read(length[:]); err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > maximumMessageBytes {
		return nil, fmt.Errorf("a message of %d bytes is too large", size)
	}
	encoded, message := make([]byte, size), &pb.Message{}
	if err := c.read(encoded); err != nil {
		return nil, err
	}
	err := proto.Unmarshal(encoded, message)
	c.unread = message.PayloadSize
	return message, err
}

func (c *connection) ask(request *pb.Message, payload ...byte) (*pb.Message, error) {
	if err := c.send(request, payload); err != nil {
		return nil, err
	}
	reply, err := c.receive()
	if thrown := reply.GetFailure().GetTask(); err == nil && thrown != nil {
		return nil, taskError{thrown}
	}
	return reply, err
}

// taskError stands for an exception that the task has kept.
type taskError struct{ thrown *pb.TaskFailure }

func (taskError) Error() string { return "Spark could not supply the input" }

func (c *connection) read(into []byte) error {
	n, err := io.ReadFull(c.reader, into)
	c.unread -= int64(n)
	return gone(err)
}

// drain lets the task finish sending a payload that was refused. Only then does it read why.
func (c *connection) drain() {
	_, _ = io.CopyN(io.Discard, c.reader, max(c.unread, 0))
}

// hungUp notices a cancelled task while the fragment has nothing to send.
func (c *connection) hungUp() (closed bool) {
	if time.Since(c.polled) < hangUpPollInterval {
		return false
	}
	c.polled = time.Now()
	raw, err := c.socket.SyscallConn()
	if err == nil {
		err = raw.Control(func(descriptor uintptr) {
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(descriptor), Events: unix.POLLRDHUP}}, 0)
			closed = ready > 0
		})
	}
	return closed || err != nil
}
