package main

import (
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/netgen-go/netgen/bench/player"
)

// timing is one codec's cost. Every figure is for one player.
type timing struct {
	Name     string  `json:"name"`
	Bytes    float64 `json:"bytes"`
	EncodeNs float64 `json:"encode_ns"`
	DecodeNs float64 `json:"decode_ns"`
	Allocs   float64 `json:"allocs"`
}

// timeCodecs times every codec over several rounds, and reports the medians. The codecs take turns within each round,
// so that other load on the machine slows all of them equally.
func timeCodecs(w *player.Workload, rounds int) ([]timing, error) {
	codecs := w.Codecs()
	players := float64(w.Len())
	timings := make([]timing, len(codecs))
	encodes := make([][]float64, len(codecs))
	decodes := make([][]float64, len(codecs))
	for range rounds {
		for i, codec := range codecs {
			before := mallocs()
			start := time.Now()
			size, encodeErr := codec.Encode()
			middle := time.Now()
			decodeErr := codec.Decode()
			end := time.Now()
			timings[i] = timing{
				Name:   codec.Name,
				Bytes:  float64(size) / players,
				Allocs: float64(mallocs()-before) / players,
			}
			if err := errors.Join(encodeErr, decodeErr); err != nil {
				return nil, err
			}
			encodes[i] = append(encodes[i], float64(middle.Sub(start))/players)
			decodes[i] = append(decodes[i], float64(end.Sub(middle))/players)
		}
	}
	for i := range timings {
		timings[i].EncodeNs = median(encodes[i])
		timings[i].DecodeNs = median(decodes[i])
	}
	return timings, nil
}

// mallocs returns how many heap allocations the process has made.
func mallocs() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

// median sorts values in place, and returns the middle one.
func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
