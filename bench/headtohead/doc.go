// Command headtohead measures what one player costs a server, in CPU time and in bytes on the wire. It plays the same
// game on netgen and on Colyseus, and compares both with a floor that only moves encrypted UDP packets.
//
// The game is package match: matches of ten players, with 60 inputs and 20 snapshots a second. Each server and its bots
// are two processes on a core each, in a private network namespace. CPU time and packets are counted from outside
// those processes. The command works only on Linux, and needs Node 22 or later for Colyseus.
package main
