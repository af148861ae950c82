// Package serve runs a server of rooms as a process. It has the command-line flags, opens one QUIC port and one HTTP
// port, answers checks of health and readiness, serves the inspector to the operator, and drains on SIGTERM.
//
//net:layer adapter
package serve
