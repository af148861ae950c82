package transport_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/runtime/transport"
	"github.com/netgen-go/netgen/runtime/transport/internal/conformance"
	"github.com/netgen-go/netgen/runtime/transport/memory"
)

func TestAFallbackSaysWhyAndRepeatsWhatWasWritten(t *testing.T) {
	var closed, open memory.Listener
	cause := closed.Close()
	c := transport.Fallback{First: &closed, Second: &open, OnFallback: func(err error) { cause = err }}.Dial()
	c.Write([]byte("hello"))
	if _, err := c.Receive(); err != nil || !errors.Is(cause, net.ErrClosed) {
		t.Fatalf("got %v, because %v", err, cause)
	}
	server := open.Accept()
	server.Hangup(nil)
	if got, _ := server.Receive(); string(got) != "hello" {
		t.Errorf("the second got %q", got)
	}
	if _, err := c.Receive(); err == nil {
		t.Error("it fell back twice")
	}
}

func TestWhatWasWrittenToTheSecondArrivesBeforeTheClose(t *testing.T) {
	var closed, open memory.Listener
	closeErr := closed.Close()
	c := transport.Fallback{First: &closed, Second: &open}.Dial()
	c.Write([]byte("so "))
	_, err := c.Receive()
	c.Write([]byte("long"))
	if err := errors.Join(closeErr, err, c.Close()); err != nil {
		t.Fatal(err)
	}
	conformance.ExpectAll(t, open.Accept(), []byte("so long"), 0)
}

func TestAClosedConnectionDoesNotFallBack(t *testing.T) {
	var first, second memory.Listener
	c := transport.Fallback{First: &first, Second: &second}.Dial()
	closeErr := c.Close()
	if _, err := c.Receive(); closeErr != nil || err == nil || second.Accept() != nil {
		t.Errorf("got %v, %v, or the second was dialled", closeErr, err)
	}
}

func TestAPanicInOnFallbackIsLogged(t *testing.T) {
	var log conformance.Log
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(log.Logger())
	var closed, open memory.Listener
	closeErr := closed.Close()
	c := transport.Fallback{First: &closed, Second: &open, OnFallback: func(error) { panic("oops") }}.Dial()
	if _, err := c.Receive(); closeErr != nil || err != nil || open.Accept() == nil {
		t.Errorf("got %v, %v, or the second was not dialled", closeErr, err)
	}
	log.Expect(t, "panic=oops stack=", 1)
}

func TestAFallbackNeedsAFirstDialer(t *testing.T) {
	conformance.ExpectPanic(t, "a First dialer", func() { transport.Fallback{Second: &memory.Listener{}}.Dial() })
}

func TestAFallbackWithNoSecondIsItsFirst(t *testing.T) {
	var first memory.Listener
	conn := transport.Fallback{First: &first}.Dial()
	if first.Accept() == nil {
		t.Fatal("the first was not dialed")
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Receive(); err == nil {
		t.Error("the first's failure was hidden")
	}
}

func TestTheManualHasTheSupportTable(t *testing.T) {
	page, err := os.ReadFile("../../docs/transports.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range transport.SupportTable() {
		if row := fmt.Sprintf("| %s | %s | %s |", s.Name, s.Tier, s.Note); !strings.Contains(string(page), row) {
			t.Errorf("docs/transports.md lacks: %s", row)
		}
	}
	if got := transport.SupportOf(transport.NamesOf(nil)[0]); got.Tier != transport.Undeclared {
		t.Errorf("a listener of a game's own is %+v", got)
	}
}
