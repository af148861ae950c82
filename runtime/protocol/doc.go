// Package protocol holds the contracts that both ends of a connection share:
// identifiers, versions, channel policy, limits and result codes. It has no
// behaviour beyond comparing and printing them.
package protocol
