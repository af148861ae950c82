// Package recording writes what a client receives to a file, and plays the file back through an ordinary client.
// The file includes the layouts of the game's types, so it can also be read without any of the game's code.
//
//net:layer adapter
package recording
