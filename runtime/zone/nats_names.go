package zone

import (
	"strconv"

	"github.com/netgen-go/netgen/runtime/world"
)

const (
	// worldKey is the NATS key that holds the [record.World].
	worldKey = "world"
	// playersKey is the NATS key that holds the [record.Counter] of player numbers.
	playersKey = "players"
	// lobbyKey is the NATS key that holds the lobby's address, as plain text.
	lobbyKey = "lobby"
	// lobbySubject is the NATS subject that carries each spare's [record.Application] to the lobby.
	lobbySubject = "lobby"
)

// leaseKey returns the key that holds a zone's [record.Lease].
func leaseKey(zone uint16) string { return "lease." + strconv.Itoa(int(zone)) }

// journalLog returns the name of the log that holds a zone's journal.
func journalLog(zone uint16) string { return strconv.Itoa(int(zone)) }

// zoneSubject returns the subject that carries each [record.Message] to a zone.
func zoneSubject(zone uint16) string { return "zone." + strconv.Itoa(int(zone)) }

// spareSubject returns the subject that carries the lobby's [record.Answer] to a spare.
func spareSubject(id string) string { return "spare." + id }

// playerSubject returns the subject that carries each [record.Rumour] about a player.
func playerSubject(peer world.Peer) string { return "player." + strconv.FormatUint(uint64(peer), 10) }
