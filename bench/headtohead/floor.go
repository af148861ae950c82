//go:build linux

package main

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"net"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"

	"github.com/netgen-go/netgen/bench/internal/rig"
)

// The floor has no game and no protocol. It only encrypts and moves packets with payloads of netgen's sizes, in
// batches, once a tick. A packet is the bot's number, and then a sealed payload of zeros.
const (
	floorHeader  = 4
	snapshotSize = 44
	commandSize  = 18
	// floorBatch is the most packets that one system call reads.
	floorBatch = 256
	// floorBuffer is the size of a buffer that holds any of the floor's packets.
	floorBuffer = 128
)

// floorCipher costs what encryption costs, but keeps nothing secret: its key and its nonce are always zero.
type floorCipher struct {
	aead  cipher.AEAD
	nonce [12]byte
}

func newFloorCipher() (*floorCipher, error) {
	block, err := aes.NewCipher(make([]byte, 16))
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCM(block)
	return &floorCipher{aead: aead}, err
}

// seal builds a packet in buf, which must hold floorBuffer bytes.
func (c *floorCipher) seal(buf []byte, bot, payloadSize int) []byte {
	header := binary.BigEndian.AppendUint32(buf[:0], uint32(bot))
	payload := buf[floorHeader : floorHeader+payloadSize]
	clear(payload)
	return c.aead.Seal(header, c.nonce[:], payload, nil)
}

// open decrypts a packet in place, and returns the bot's number.
func (c *floorCipher) open(packet []byte) (bot int, err error) {
	if len(packet) < floorHeader {
		return 0, errors.New("a packet has no header")
	}
	sealed := packet[floorHeader:]
	_, err = c.aead.Open(sealed[:0], c.nonce[:], sealed, nil)
	return int(binary.BigEndian.Uint32(packet)), err
}

type floorServer struct {
	socket *ipv4.PacketConn
	cipher *floorCipher
	// inbox is the memory for one batch of received packets.
	inbox []ipv4.Message
	// outbox holds one packet for each bot that has been heard from.
	outbox []ipv4.Message
	// known says, by a bot's number, whether the bot is in outbox.
	known [maxClients]bool
}

func serveFloor(address string, _ int) error {
	socket, err := net.ListenPacket("udp4", address)
	if err != nil {
		return err
	}
	defer socket.Close()
	if err := socket.(*net.UDPConn).SetReadBuffer(4 << 20); err != nil {
		return err
	}
	s := floorServer{socket: ipv4.NewPacketConn(socket)}
	s.cipher, err = newFloorCipher()
	if err != nil {
		return err
	}
	for range floorBatch {
		s.inbox = append(s.inbox, newMessage(nil))
	}
	if err := rig.Report(address); err != nil {
		return err
	}

	start := time.Now()
	for ticks := 0; ; ticks++ {
		sleepInKernel(start.Add(time.Duration(ticks) * tick))
		err := s.receive()
		if err == nil && ticks%ticksPerSnapshot == 0 {
			err = s.send()
		}
		if err != nil {
			return err
		}
	}
}

func newMessage(to net.Addr) ipv4.Message {
	return ipv4.Message{Buffers: [][]byte{make([]byte, floorBuffer)}, Addr: to}
}

// sleepInKernel is used in place of [time.Sleep], which waits in Go's poller and so is woken by every packet.
func sleepInKernel(until time.Time) {
	for left := time.Until(until); left > 0; left = time.Until(until) {
		length := unix.NsecToTimespec(int64(left))
		_ = unix.Nanosleep(&length, nil) // the loop resumes an interrupted sleep
	}
}

// receive reads and decrypts every packet that is waiting.
func (s *floorServer) receive() error {
	for {
		count, err := s.socket.ReadBatch(s.inbox, unix.MSG_DONTWAIT)
		if errors.Is(err, unix.EAGAIN) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, m := range s.inbox[:count] {
			bot, err := s.cipher.open(m.Buffers[0][:m.N])
			if err != nil {
				return err
			}
			if !s.known[bot] {
				s.known[bot] = true
				s.outbox = append(s.outbox, newMessage(m.Addr))
			}
		}
		if count < floorBatch {
			return nil
		}
	}
}

// send encrypts and sends one packet to each bot.
func (s *floorServer) send() error {
	for _, m := range s.outbox {
		m.Buffers[0] = s.cipher.seal(m.Buffers[0], 0, snapshotSize)
	}
	for unsent := s.outbox; len(unsent) > 0; {
		count, err := s.socket.WriteBatch(unsent, 0)
		if err != nil {
			return err
		}
		unsent = unsent[count:]
	}
	return nil
}

func joinFloor(address string, bot int, onUpdate func()) (frame, error) {
	c, err := newFloorCipher()
	if err != nil {
		return nil, err
	}
	conn, err := net.Dial("udp4", address)
	if err != nil {
		return nil, err
	}
	go func() {
		buf := make([]byte, floorBuffer)
		for {
			if _, err := conn.Read(buf); err != nil {
				return
			}
			onUpdate()
		}
	}()
	packet := c.seal(make([]byte, floorBuffer), bot, commandSize)
	return func() error {
		_, err := conn.Write(packet)
		return err
	}, nil
}
