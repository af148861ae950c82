package nats

import (
	"context"

	natsgo "github.com/nats-io/nats.go"

	"github.com/netgen-go/netgen/runtime/internal/natsclient"
)

// service is one process whose calls a Conn answers. The Conn's mutex guards it.
type service struct {
	subject string
	answer  func(request []byte) []byte
	// subscription belongs to the current NATS client. It is nil if that client had already closed.
	subscription *natsgo.Subscription
}

// Call implements room.Cluster.
func (c *Conn) Call(ctx context.Context, process string, request []byte) ([]byte, error) {
	reply, err := c.link.Load().client.RequestWithContext(ctx, c.subject("call."+process), request)
	if err != nil {
		return nil, err
	}
	return reply.Data, nil
}

// Serve implements room.Cluster.
func (c *Conn) Serve(process string, answer func(request []byte) []byte) (stop func()) {
	s := &service{subject: c.subject("call." + process), answer: answer}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.services[s] = true
	s.subscribe(c.link.Load().client)

	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.services, s)
		_ = s.subscription.Unsubscribe() // This fails only if the subscription has already ended.
	}
}

func (s *service) subscribe(client *natsclient.Client) {
	// Subscribe fails only if the client has closed. In that case the next client will be asked.
	s.subscription, _ = client.Subscribe(s.subject, func(request *natsgo.Msg) {
		go func() { _ = request.Respond(s.answer(request.Data)) }() // The caller notices a lost answer by its timeout.
	})
}
