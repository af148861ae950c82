// Package steer is the command that the load test's bots send.
package steer

//go:generate go tool netgen

// Steer is a shooter's usual input.
//
//net:rpc command
type Steer struct {
	Forward, Right float32 `net:"step=0.01,min=-1,max=1"`
	Yaw, Pitch     float32 `net:"angle=360,step=0.1"`
	Buttons        uint8
	// Tick shows the server whether it came in time.
	Tick uint16
}
