package rooms

import (
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/room"
)

// listState is the body of rooms.json, which holds everything that the list draws.
type listState struct {
	Process process `json:"process"`
	roomsPage
}

// process describes the server. Its fields mean the same as those of [room.Stats].
type process struct {
	ID        string `json:"id"`
	Processes int    `json:"processes"`
	Isolated  bool   `json:"isolated"`
	Draining  bool   `json:"draining"`
	Workers   int    `json:"workers"`
	// BusyShare is the share of the workers' time that ticks have recently taken. It is nil until it has been measured.
	BusyShare   *float64                 `json:"busyShare"`
	Waiting     int                      `json:"waiting"`
	Refusals    map[protocol.Code]uint64 `json:"refusals"`
	OpenClaims  int                      `json:"openClaims"`
	Saves       uint64                   `json:"saves"`
	FailedSaves uint64                   `json:"failedSaves"`
	Kinds       []room.KindStats         `json:"kinds"`
}

// roomsPage is one page of the rooms that match a search.
type roomsPage struct {
	Rooms []roomRow `json:"rooms"`
	// Total counts all the server's rooms.
	Total int `json:"total"`
	// Matches counts the rooms that match the search, on every page.
	Matches int `json:"matches"`
	// Skip counts the matches that are on earlier pages.
	Skip int `json:"skip"`
	// PageSize is the most rooms on one page.
	PageSize int `json:"pageSize"`
}

// roomRow is one row of the table of rooms.
type roomRow struct {
	room.Info
	Starting bool   `json:"starting"`
	Moves    int    `json:"moves"`
	Overruns uint64 `json:"overruns"`
	// BusySeconds is the total time that the room's ticks have taken.
	BusySeconds float64 `json:"busySeconds"`
	// BusyShare is the share of one worker's time that the room has recently taken. It is nil until it has been
	// measured.
	BusyShare *float64 `json:"busyShare"`
}

func processOf(stats room.Stats, busy *busyShares) process {
	p := process{
		ID:          stats.Process,
		Processes:   stats.Processes,
		Isolated:    stats.Isolated,
		Draining:    stats.Draining,
		Workers:     stats.Workers,
		Waiting:     stats.Waiting,
		Refusals:    stats.Refusals,
		OpenClaims:  stats.OpenClaims,
		Saves:       stats.Saves,
		FailedSaves: stats.FailedSaves,
		Kinds:       stats.Kinds,
	}
	if busy != nil {
		p.BusyShare = &busy.workers
	}
	return p
}

func rowOf(status room.Status, busy *busyShares) roomRow {
	row := roomRow{
		Info:        status.Info,
		Starting:    status.World == nil,
		Moves:       status.Moves,
		Overruns:    status.Overruns,
		BusySeconds: status.Busy.Seconds(),
	}
	if busy != nil {
		row.BusyShare = new(busy.rooms[status.Info.ID])
	}
	return row
}
