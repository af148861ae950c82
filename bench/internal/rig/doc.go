// Package rig runs a server and its bots as two processes, each pinned to a core of its own. It works only on Linux.
//
// A child process reports to its parent in lines of JSON on standard output. It writes one report when it is ready,
// and one more for each line that the parent writes to its standard input.
package rig
