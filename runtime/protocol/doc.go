// Package protocol holds the definitions that both ends of a connection share: identifiers, versions, channel
// policies, limits and result codes. It has no networking code, only code to compare and print those values.
package protocol
