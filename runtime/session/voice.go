package session

import "github.com/netgen-go/netgen/runtime/world"

// MaxVoiceFrame is the most bytes in a frame of voice.
const MaxVoiceFrame = 900

// Voice is one frame of another player's voice. Frames can be lost, and can arrive out of order.
type Voice struct {
	// From is the player who spoke.
	From world.Peer
	// Sequence rises by one with each frame that the speaker sends, so a listener can put frames back in order.
	Sequence uint16
	// Frame holds the bytes that the speaker passed to [Session.Speak].
	Frame []byte `net:"len=900"`
}

// Speak sends one frame of voice to the host, which relays the frame to the players that [Options.Hears] allows.
// A frame has at most [MaxVoiceFrame] bytes, and a player may send at most 100 frames a second.
func (s *Session) Speak(frame []byte) error {
	s.voiceSequence++
	return speechRPC.Send(s.World(), speech{Sequence: s.voiceSequence, Frame: frame})
}

// handleVoice passes every voice frame that is relayed to this world on to [Options.OnVoice].
func (s *Session) handleVoice(w *world.World) {
	relayedRPC.Handle(w, func(_ world.Call, message relayed) {
		if s.options.OnVoice != nil {
			s.options.OnVoice(message.Voice)
		}
	})
}

// relayVoice forwards a speaker's frame to every other present player who may hear the speaker.
func (h *hostRole) relayVoice(call world.Call, message speech) {
	options := &h.session.options
	if options.Hears == nil || h.provisional {
		return
	}
	voice := Voice{From: call.From, Sequence: message.Sequence, Frame: message.Frame}
	for _, member := range h.roster().Members {
		if member.Peer == call.From || member.Away {
			continue
		}
		hears := false
		options.runCallback("Hears", func() { hears = options.Hears(h.world, call.From, member.Peer) })
		if hears {
			// Voice is unreliable, so a frame that does not fit the listener's queue is simply lost.
			_ = relayedRPC.Send(h.world, relayed{Voice: voice}, member.Peer)
		}
	}
}
