// Package wire holds the bit streams, quantisers and strict text forms that
// generated codecs call.
//
// A game needs only the error values and the [Codec] interface. Everything else
// is for generated code and the runtime, and is specified in docs/wire.md.
package wire

// SupportsGeneratorV1 is named by generated code, so that it fails to compile
// against a runtime too old for it.
const SupportsGeneratorV1 = true
