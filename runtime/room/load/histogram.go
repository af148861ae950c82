package load

import (
	"math"
	"time"
)

const (
	// bucketGrowth is the ratio of the upper bounds of two neighbouring buckets, and so the precision of a percentile.
	bucketGrowth = 1.01
	// bucketCount is enough buckets to reach from a microsecond to [MaxDuration].
	bucketCount = 2560
)

// histogram holds any number of durations in a fixed amount of memory.
type histogram struct {
	// buckets counts the durations. The upper bound of bucket i is bucketGrowth^i microseconds.
	buckets [bucketCount]int64
	count   int64
	longest time.Duration
}

func (h *histogram) add(d time.Duration) {
	microseconds := max(float64(d)/float64(time.Microsecond), 1)
	bucket := int(math.Ceil(math.Log(microseconds) / math.Log(bucketGrowth)))
	h.buckets[min(bucket, bucketCount-1)]++
	h.count++
	h.longest = max(h.longest, d)
}

// percentile returns the duration that a percentage of the durations do not exceed.
func (h *histogram) percentile(percent int64) time.Duration {
	rank := (h.count*percent + 99) / 100
	for i, count := range &h.buckets {
		rank -= count
		if rank <= 0 {
			return min(time.Duration(math.Pow(bucketGrowth, float64(i))*float64(time.Microsecond)), h.longest)
		}
	}
	return h.longest
}

func (h *histogram) times() Times {
	milliseconds := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	return Times{
		Count: h.count,
		P50:   milliseconds(h.percentile(50)),
		P95:   milliseconds(h.percentile(95)),
		P99:   milliseconds(h.percentile(99)),
		Max:   milliseconds(h.longest),
	}
}
