// Package load plays a game's own bots against its own server of rooms, and reports what the bots saw: how long joins
// took, round trips, missed ticks, refusals and traffic.
//
// A bot is an ordinary [room.Client] whose input comes from code. [Run] starts the bots, keeps each of them in a room
// for as long as the run lasts, and returns a [Report]. Everything in the report is measured at the bots, so the server
// needs no change. All the bots share one address, so start the server with --net-exempt for that address.
//
// Run reads the real clock and starts goroutines. It also works under testing/synctest, with package transport/memory.
//
//net:layer adapter
package load
