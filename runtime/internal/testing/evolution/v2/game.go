// Package game is version 1.2 of the schema that package evolution tests.
package game

//go:generate go tool netgen

// Body gains fields in each version.
//
//net:channel
type Body struct {
	X      float32 `net:"step=0.01"`
	Secret int32   `net:"owner"`
	Y      float32 `net:"step=0.01"`
	Pin    int32   `net:"owner"`
	Z      float32 `net:"step=0.01"`
}

// Look is written by its owner.
//
//net:channel ownership=owner
type Look struct {
	Name   string
	Hat    int32
	Badges []string
}

// Order is a request.
//
//net:rpc reply=Bill
type Order struct {
	Item  int32
	Count int32
}

// Bill is the reply to an Order.
type Bill struct {
	Price int32
	Tax   int32
}

// Warn goes to clients.
//
//net:rpc to=clients
type Warn struct {
	Level  int32
	Source int32
}

// Walk is a command.
//
//net:rpc command
type Walk struct{ Speed int8 }

// Aura is new in 1.1. Its name sorts first, which renumbers the other channels.
//
//net:channel
type Aura struct{ Colour int32 }

// Alarm is new in 1.1, and renumbers the RPCs.
//
//net:rpc to=clients
type Alarm struct{ Level int32 }

// Aim is a command that is new in 1.2.
//
//net:rpc command
type Aim struct{ Angle int8 }
