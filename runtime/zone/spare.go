package zone

import (
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/zone/internal/record"
)

const (
	// maxClockSkew is how far a server's clock may be from the lobby's clock.
	maxClockSkew = 100 * time.Millisecond
	// maxSkewedAnswers is how many of the lobby's answers must show a clock difference above maxClockSkew before the
	// server stops with an error.
	maxSkewedAnswers = 8
)

// spare is the state of a server that has no zone yet. It keeps asking the lobby for a zone until the lobby grants one.
// The lobby's answers also tell the spare whether its clock is right.
type spare struct {
	loop *updateLoop
	// application is what the spare sends to the lobby.
	application record.Application
	// applications spaces out the applications.
	applications throttle
	// skewedAnswers counts the answers in which the lobby's clock disagreed with the spare's clock.
	skewedAnswers int
	// onGrant is called when the lobby grants a zone. An error ends the server.
	onGrant func(*record.Grant) error
	// granted is true once onGrant has been called. Later answers are ignored.
	granted bool
	// unsubscribe ends the subscription to the lobby's answers.
	unsubscribe func()
}

func newSpare(loop *updateLoop, application record.Application, onGrant func(*record.Grant) error) *spare {
	s := &spare{loop: loop, application: application, onGrant: onGrant}
	s.unsubscribe = loop.broker.Subscribe(spareSubject(application.Server), s.handleAnswer)
	return s
}

func (s *spare) update() {
	if s.applications.due(s.loop.now, renewEvery) {
		s.application.Sent = s.loop.now.UnixNano()
		s.loop.broker.Publish(lobbySubject, encode(record.ApplicationCodec, s.application))
	}
}

func (s *spare) handleAnswer(message []byte) {
	if s.granted || s.loop.err != nil {
		return
	}
	answer, err := record.Decode(record.AnswerCodec, message)
	switch {
	case err != nil:
		s.loop.err = fmt.Errorf("%w: the lobby's answer: %w", ErrMismatch, err)
	case answer.Refusal != "":
		s.loop.err = fmt.Errorf("%w: %s", ErrMismatch, answer.Refusal)
	case answer.Grant != nil:
		s.granted = true
		s.loop.err = s.onGrant(answer.Grant)
	default:
		s.checkClock(time.Unix(0, answer.Sent), time.Unix(0, answer.Now))
	}
}

// checkClock compares this server's clock with the lobby's. If the clocks agree, lobbyTime lies between sentAt, when
// this server sent its application, and the present time.
func (s *spare) checkClock(sentAt, lobbyTime time.Time) {
	lobbyAhead := lobbyTime.Sub(s.loop.now)
	if lobbyAhead <= maxClockSkew && sentAt.Sub(lobbyTime) <= maxClockSkew {
		if !s.application.Checked {
			s.application.Checked = true
			s.applications.reset()
		}
		return
	}
	// Either side may have read its clock some time before it sent its message, so one answer proves nothing.
	s.skewedAnswers++
	if s.skewedAnswers == maxSkewedAnswers {
		const format = "%w: this machine's clock is about %v from the lobby's; keep both right with NTP"
		s.loop.err = fmt.Errorf(format, ErrMismatch, lobbyAhead.Abs().Round(time.Millisecond))
	}
}
