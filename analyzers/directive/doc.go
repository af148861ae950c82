// Package directive defines an analyzer that reports every //net: directive and
// net tag that the generator would refuse, and the near misses that it would not
// see at all, such as "// net:sync".
package directive
