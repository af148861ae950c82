//go:build linux

package main

import (
	"encoding/binary"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// packetStart returns an IPv4 header of the given size, and then two ports.
func packetStart(headerSize, totalSize int, protocol byte, from, to uint16) []byte {
	packet := make([]byte, headerSize)
	packet[0] = 4<<4 | byte(headerSize/4)
	binary.BigEndian.PutUint16(packet[2:], uint16(totalSize))
	packet[9] = protocol
	packet = binary.BigEndian.AppendUint16(packet, from)
	return binary.BigEndian.AppendUint16(packet, to)
}

func TestTrafficCountsWholePacketsByDirection(t *testing.T) {
	var got traffic
	got.add(packetStart(20, 92, unix.IPPROTO_UDP, serverPort, 40000))
	got.add(packetStart(20, 66, unix.IPPROTO_UDP, 40000, serverPort))
	got.add(packetStart(24, 1500, unix.IPPROTO_TCP, 40000, serverPort))

	// None of these is the server's.
	got.add(packetStart(20, 100, unix.IPPROTO_UDP, 40000, 40001))
	got.add(packetStart(20, 100, unix.IPPROTO_ICMP, serverPort, serverPort))
	got.add(packetStart(20, 100, unix.IPPROTO_UDP, serverPort, 40000)[:22])
	got.add(nil)

	want := traffic{down: flow{packets: 1, bytes: 92}, up: flow{packets: 2, bytes: 1566}}
	if got != want {
		t.Errorf("counted %+v, want %+v", got, want)
	}
}

func TestTheFloorOpensOnlyWhatItSealed(t *testing.T) {
	c, err := newFloorCipher()
	if err != nil {
		t.Fatal(err)
	}
	packet := c.seal(make([]byte, floorBuffer), 7, snapshotSize)
	if want := floorHeader + snapshotSize + c.aead.Overhead(); len(packet) != want {
		t.Errorf("the packet has %d bytes, want %d", len(packet), want)
	}
	if bot, err := c.open(packet); bot != 7 || err != nil {
		t.Errorf("opened a packet of bot %d, %v", bot, err)
	}
	packet = c.seal(packet, 7, snapshotSize)
	packet[floorHeader]++
	if _, err := c.open(packet); err == nil {
		t.Error("opened a changed packet")
	}
}

func TestResultsAreComparedWithColyseusIfItRan(t *testing.T) {
	netgen := result{Name: "netgen", title: "netgen", CPUMicroseconds: 1000, DownBytes: 2000, UpBytes: 4000}
	colyseus := result{Name: colyseusName, CPUMicroseconds: 4000, DownBytes: 5000, UpBytes: 3000}
	for want, results := range map[string][]result{
		"netgen 1000 0.25 2000 (0) 4000 (0) 0.75": {netgen, colyseus},
		"netgen 1000 - 2000 (0) 4000 (0) -":       {netgen},
	} {
		compareWithColyseus(results)
		var table strings.Builder
		if err := printTable(&table, results); err != nil {
			t.Fatal(err)
		}
		if words := strings.Join(strings.Fields(table.String()), " "); !strings.Contains(words, want) {
			t.Errorf("the table lacks %q:\n%s", want, &table)
		}
	}
}
