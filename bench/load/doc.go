// Command load finds the most players that a server holds on one core, at 60 commands and 20 snapshots a second for
// each player, without missing a tick. The server and its bots are two processes on a core each, which connect on
// loopback with the QUIC transport's defaults. The command works only on Linux.
package main
