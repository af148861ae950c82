package main

//go:generate go tool netgen

// Body is where an entity is, and the direction in which it looks.
//
//net:channel
type Body struct {
	Pos   [3]float64 `net:"step=0.002,min=-32768,max=32768"`
	Yaw   float64    `net:"angle=360,step=0.1"`
	Pitch float64    `net:"angle=360,min=-180,step=0.1"`
}

// Label is the ID that the trace gives an entity. It is sent once, with the spawn.
//
//net:channel ownership=observer
type Label struct{ ID int64 }

// SmoothBody is a [Body] with the tag smooth. The flag --smooth sends it in a Body's place.
//
//net:channel
type SmoothBody struct {
	Pos   [3]float64 `net:"step=0.002,min=-32768,max=32768,smooth"`
	Yaw   float64    `net:"angle=360,step=0.1,smooth"`
	Pitch float64    `net:"angle=360,min=-180,step=0.1,smooth"`
}
