// Package predicted defines an analyzer that checks that a //net:predicted
// function gives the same result on the server, on a client, and when a client runs
// it again.
//
// In the function and all that it calls, it reports the wall clock, global random
// numbers, map iteration, goroutines, and writes to channels that are not
// predicted. Code that runs only if IsServer is left alone, and
// //net:allow predicted REASON excuses one finding on its line.
package predicted
