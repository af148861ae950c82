package server

import (
	"github.com/netgen-go/netgen/runtime/internal/exchange"
	"github.com/netgen-go/netgen/runtime/internal/store"
	"github.com/netgen-go/netgen/runtime/wire"
)

// queueLogs gives a client what it lacks of the retained logs that it sees.
func (e *encoder) queueLogs(p *peer) {
	for slot := range p.logged.All() {
		p.logged.Remove(slot)
		v := &p.views[slot]
		had := &v.extras().logged
		for i, log := range v.entity.Logs {
			send := func(kind exchange.Kind, typ store.LogType, state *wire.State) {
				w := &e.payload
				w.Reset()
				if state != nil && p.link.Methods.Knows(typ.Entry.Number) {
					exchange.WritePayload(w, typ.Shape, state, typ.Zero, p.link.View(typ.Entry))
				}
				e.items.Push(exchange.Header{Kind: kind, Number: p.link.Methods.Theirs(log.Event.Entry.Number), About: v.entity.ID}, w.Bytes())
			}
			if i == len(*had) {
				*had = append(*had, -1)
			}
			if !p.link.Methods.Knows(log.Event.Entry.Number) {
				continue
			}
			if (*had)[i] < log.First {
				send(exchange.LogBase, log.Base, log.Start)
			}
			for at := max((*had)[i]-log.First, 0); at < len(log.Events); at++ {
				send(exchange.LogEvent, log.Event, &log.Events[at])
			}
			(*had)[i] = log.First + len(log.Events)
		}
	}
}
