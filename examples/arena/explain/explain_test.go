package explain

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/netgen-go/netgen/runtime/protocol"
)

func TestErrorsBecomeSentencesHoweverTheyAreWrapped(t *testing.T) {
	serverFull := &protocol.Refusal{Code: protocol.ServerFull, Reason: "32 players"}
	connectionLost := fmt.Errorf("%w: %w", protocol.ConnectionLost, io.EOF)
	rateLimited := fmt.Errorf("the server refused Say: %w", &protocol.Refusal{Code: protocol.RateLimited})
	for _, test := range []struct {
		explain func(error) string
		err     error
		want    string
	}{
		{Disconnection, nil, ""},
		{Disconnection, serverFull, "The arena is full. Try again in a moment."},
		{Disconnection, connectionLost, "The connection to the server was lost."},
		{Disconnection, protocol.LayoutMismatch, "The server has another version of the game. Reload this page."},
		{Disconnection, protocol.Code("FROM_A_LATER_RELEASE"), "Something went wrong, and you have left the game."},
		{Unsent, nil, ""},
		{Unsent, rateLimited, "That was not sent, because you are sending too fast."},
		{Unsent, errors.New("no code"), "That could not be sent."},
	} {
		if got := test.explain(test.err); got != test.want {
			t.Errorf("%v: got %q, want %q", test.err, got, test.want)
		}
	}
}
