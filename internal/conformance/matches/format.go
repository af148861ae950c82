package main

// formatVersion is the version of a match's file.
const formatVersion = 1

// header is the first line of a match's file. It has the client's settings, with durations in milliseconds.
type header struct {
	Format     int    `json:"format"`
	Seed       uint64 `json:"seed"`
	Token      string `json:"token"`
	Timeout    int    `json:"timeout"`
	Delay      int    `json:"delay"`
	SendRate   int    `json:"sendRate"`
	InputDelay int    `json:"inputDelay"`
	// HasStep is false for a client that predicts nothing.
	HasStep bool `json:"hasStep"`
	// Snap is the Snap of the Hero channel's smoothing.
	Snap float64 `json:"snap"`
}

// update is each later line. It describes one call of the client's Update.
type update struct {
	// Actions lists what the player does just before the call.
	Actions []action `json:"actions,omitempty"`
	// Pad is the command that the client's Input gives each of the player's entities.
	Pad pad `json:"pad"`
	// Now is the time of the call, in milliseconds.
	Now      float64 `json:"now"`
	Received traffic `json:"received"`
	// IsCut says that the stream ends, after the bytes that are received.
	IsCut bool `json:"isCut,omitzero"`

	// The remaining fields are what the client must do, during the actions and the call.

	Sent traffic `json:"sent"`
	// Events lists the calls of watchers and handlers, in order.
	Events []row `json:"events,omitempty"`
	// Results lists the requests that have ended, in order of their numbers.
	Results []row `json:"results,omitempty"`
	// State describes the client and its world after the call.
	State []row `json:"state"`
}

// traffic is the bytes that pass one way, in base64.
type traffic struct {
	Stream    []byte   `json:"stream,omitempty"`
	Datagrams [][]byte `json:"datagrams,omitempty"`
}

type pad struct {
	Move  int8    `json:"move"`
	Aim   float32 `json:"aim"`
	Fire  bool    `json:"fire"`
	Blink bool    `json:"blink"`
}

// action is one thing that the player does. [subject.perform] defines each.
type action struct {
	Do     string `json:"do"`
	Entity uint64 `json:"entity"`
	N      int32  `json:"n"`
	// Request is the number by which a result names the request that this action makes.
	Request int `json:"request"`
}

// row is one fact. Its text must match exactly, and each of its numbers to within a thousandth.
type row struct {
	Text    string    `json:"text"`
	Numbers []float64 `json:"numbers,omitempty"`
}
