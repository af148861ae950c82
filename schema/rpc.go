package schema

import (
	"cmp"
	"strconv"
)

const maxRate = 1_000_000

// parseRPC interprets the arguments of //net:rpc. It also declares the reply's struct, if there is one.
func (c *checker) parseRPC(d *directive) *RPC {
	pos := d.comment.Pos()
	rpc := &RPC{
		Command:    d.has("command"),
		Relay:      d.has("relay"),
		ToClients:  d.args["to"] == "clients",
		Unreliable: d.has("unreliable"),
		Streams:    d.has("stream"),
	}
	if rpc.Command {
		for _, arg := range []string{"to", "reply", "stream", "unreliable", "rate"} {
			if d.has(arg) && d.args[arg] != "server" {
				c.report(pos, "a command goes to the server once a tick and has no reply; remove %s, or remove command",
					arg)
			}
		}
		return rpc
	}
	if rpc.Relay {
		c.report(pos, "relay passes a command on to the other players; add command, or remove relay")
	}
	if d.has("fields") {
		c.report(pos, "fields= counts the leaves of a command; add command, or remove fields=")
	}
	if text, ok := d.args["rate"]; ok {
		var err error
		rpc.Rate, err = strconv.Atoi(text)
		if err != nil || rpc.Rate < 1 || rpc.Rate > maxRate {
			c.report(pos, "rate=%s: write a whole number of calls a second, from 1 to %d", text, maxRate)
		}
	}
	if d.has("reply") && d.has("stream") {
		c.report(pos, "a request has one reply or a stream of them; remove reply= or stream=")
	}
	if name := cmp.Or(d.args["reply"], d.args["stream"]); name != "" {
		if rpc.Unreliable {
			c.report(pos, "a request must arrive to be answered; remove unreliable")
		}
		if reply := c.declareStruct(name, pos); reply != nil {
			rpc.Reply = reply.Struct
			reply.IsMessage = true
		}
	}
	return rpc
}

// checkFieldCount checks a command against its fields= argument, if it has one.
func (c *checker) checkFieldCount(s *Struct, d *directive) {
	text, ok := d.args["fields"]
	if !ok {
		return
	}
	want, err := strconv.Atoi(text)
	if err != nil {
		c.report(d.comment.Pos(), "fields=%s: write a whole number", text)
	} else if got := s.Root.Leaves(); got != want {
		c.report(d.comment.Pos(),
			"%s has %d leaves, but fields=%d; restore the fields, or change the count here and in every sender",
			s.Name, got, want)
	}
}
