// Package wire holds the bit streams, quantisers and strict text forms that generated codecs call.
//
// A game needs only the error values, [FieldError] and the [Codec] interface. Everything else is for
// generated code and the runtime, and a game should not call it. docs/wire.md describes the format.
package wire

// Generated code refers to one of these constants, so that it fails to compile against a runtime that is too old.
const (
	// SupportsGeneratorV1 shows that this runtime supports generated code that declares its own codec methods.
	SupportsGeneratorV1 = true
	// SupportsGeneratorV2 shows that this runtime supports generated code that uses [FixedCodec] or [TryGrid].
	SupportsGeneratorV2 = true
)
