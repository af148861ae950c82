// Command rooms measures a server of many rooms: what rooms of four cost while they play, what an idle room costs, and
// whether the cost of a join grows with the number of rooms.
//
// The game is package match. The players are in the server's own process, and connect over the memory transport, so
// no figure includes encryption or the kernel's work for packets. For rooms over QUIC, run the command load with
// --scene rooms. Each measurement has a process of its own. The command works only on Linux.
package main
