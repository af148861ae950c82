// Package directive defines an analyzer that reports every //net: directive and net tag that the generator would
// refuse. It also reports mistyped directives that the generator would take for ordinary comments, such as "//
// net:sync".
package directive
