package nats

import natsgo "github.com/nats-io/nats.go"

// worldSubject prefixes a subject with the name of its world.
func worldSubject(world, subject string) string { return "netgen." + world + "." + subject }

// Publish sends a message, which may be lost.
func (c *Conn) Publish(subject string, message []byte) {
	c.writes.addUnlessFull(func() {
		_ = c.link.Load().client.Publish(worldSubject(c.options.World, subject), message)
	})
}

// subscription remembers a subject and its handler, so that the Conn can subscribe again when it replaces its NATS
// client. Only the writer goroutine uses it.
type subscription struct {
	subject string
	handle  natsgo.MsgHandler
	// current is the NATS client's own subscription. It is nil if that client had already closed when the Conn tried to
	// subscribe.
	current *natsgo.Subscription
}

// Subscribe makes Poll call the receive function with each message on a subject, until cancel is called.
func (c *Conn) Subscribe(subject string, receive func([]byte)) (cancel func()) {
	cancelled := false // Only the goroutine that calls Poll uses this variable.
	handle := func(message *natsgo.Msg) {
		c.callbacks.addUnlessFull(func() {
			if !cancelled {
				receive(message.Data)
			}
		})
	}
	s := &subscription{subject: worldSubject(c.options.World, subject), handle: handle}
	c.writes.add(func() {
		c.subscriptions[s] = true
		c.activate(s)
	})
	return func() {
		cancelled = true
		c.writes.add(func() {
			delete(c.subscriptions, s)
			_ = s.current.Unsubscribe() // This fails only if the subscription has already ended.
		})
	}
}

// activate subscribes with the current NATS client, unless the subscription is active already.
func (c *Conn) activate(s *subscription) {
	if !s.current.IsValid() {
		// Subscribe fails only if the client has closed. In that case resubscribe will ask the next client.
		s.current, _ = c.link.Load().client.Subscribe(s.subject, s.handle)
	}
}

// resubscribe moves the subscriptions to a new NATS client.
func (c *Conn) resubscribe() {
	for s := range c.subscriptions {
		c.activate(s)
	}
}
