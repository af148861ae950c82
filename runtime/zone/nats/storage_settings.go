package nats

import (
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/netgen-go/netgen/runtime/internal/natsclient"
	"github.com/netgen-go/netgen/runtime/zone/internal/broker"
)

// shortestLeaseTTL is the time to live of the shortest lease that a lobby can be set to give.
const shortestLeaseTTL = 2 * time.Second

// bucketFault describes a setting of the bucket that would break a lease or lose a key. It returns "" if there is none.
func bucketFault(c *jetstream.StreamConfig) string {
	switch {
	case c.MaxMsgsPerSubject < 1:
		return "its history has no limit; set its history to 1"
	case c.MaxMsgsPerSubject > 1 && c.SubjectDeleteMarkerTTL > shortestLeaseTTL:
		// With a longer history, NATS raises the time to live of each key to the time to live of the markers.
		const format = "its history of %d would stretch every lease to %v; set its history to 1"
		return fmt.Sprintf(format, c.MaxMsgsPerSubject, c.SubjectDeleteMarkerTTL)
	case !c.AllowMsgTTL:
		return "its keys cannot have a time to live, which a lease needs; give it a limit marker TTL"
	case c.DiscardNewPerSubject:
		return "it refuses a new value for a key, so no lease could be renewed; turn off discard_new_per_subject"
	default:
		return natsclient.StreamFault(c)
	}
}

// journalsFault describes a setting of the journals' stream that
// would lose or refuse an entry. It returns "" if there is none.
func journalsFault(c *jetstream.StreamConfig) string {
	switch {
	case c.MaxMsgsPerSubject > 0 && !c.DiscardNewPerSubject:
		const format = "it keeps only the last %d entries of a journal; remove its max_msgs_per_subject"
		return fmt.Sprintf(format, c.MaxMsgsPerSubject)
	case c.MaxMsgSize > 0 && c.MaxMsgSize < broker.MaxValue:
		const format = "it takes entries of %d bytes, and one may have %d; remove its max_msg_size"
		return fmt.Sprintf(format, c.MaxMsgSize, broker.MaxValue)
	default:
		return natsclient.StreamFault(c)
	}
}
