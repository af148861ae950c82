// Package game is version 1.0 of the schema that package evolution tests.
package game

//go:generate go tool netgen

// Body gains fields in each version.
//
//net:channel
type Body struct {
	X      float32 `net:"step=0.01"`
	Secret int32   `net:"owner"`
}

// Look is written by its owner.
//
//net:channel ownership=owner
type Look struct {
	Name string
}

// Order is a request.
//
//net:rpc reply=Bill
type Order struct {
	Item int32
}

// Bill is the reply to an Order.
type Bill struct {
	Price int32
}

// Warn goes to clients.
//
//net:rpc to=clients
type Warn struct{ Level int32 }

// Walk is a command.
//
//net:rpc command
type Walk struct{ Speed int8 }
