// Package pb holds the protobuf messages that the benchmarks compare netgen with.
package pb

//go:generate go run github.com/bufbuild/buf/cmd/buf@v1.75.0 generate
