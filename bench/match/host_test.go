package match

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

func TestAHostFillsOneMatchAfterAnother(t *testing.T) {
	const players = 2*Size + 3
	var listener memory.Listener
	host, err := NewHost(&listener, players, nil)
	if err != nil {
		t.Fatal(err)
	}
	for range players {
		c, err := client.New(Protocol, client.Config{})
		if err != nil {
			t.Fatal(err)
		}
		c.Connect(&listener)
	}
	now := time.Unix(0, 0)
	for range 60 {
		now = host.Update(now)
	}

	var got []int
	for _, s := range host {
		got = append(got, len(s.Stats().Peers))
	}
	if diff := cmp.Diff([]int{Size, Size, 3}, got); diff != "" {
		t.Errorf("players in each match (-want +got):\n%s", diff)
	}
}
