package clientconn

// startSending reports whether the client should send in this update. Call it after running the update's ticks, and
// pass the number of those ticks. It may send the commands at once.
func (s *Session) startSending(newTicks int) (isTurn bool) {
	schedule := &s.schedule
	schedule.unsentTicks += newTicks
	ticks := &s.simulation.ticks
	runLength, hasCommands := shortestRun(s.World.Commands)
	ticks.ExpectHold(schedule.longestHold(ticks.Duration(1), runLength))

	if schedule.hasRate() {
		// Send early if another update like this one would leave more commands than fit in a datagram.
		isFull := hasCommands && newTicks > 0 && schedule.unsentTicks+newTicks > runLength
		return isFull || (schedule.unsentTicks > 0 && schedule.rateAllows(s.Now))
	}
	if newTicks == 0 {
		// An acknowledgement waits for the next tick only if that tick is likely to send a datagram anyway.
		return !schedule.expectsCommands && !schedule.expectsFrames
	}
	schedule.expectsCommands = hasCommands && ticks.Synced
	if schedule.expectsCommands && !schedule.expectsFrames {
		// Nothing is likely to share the commands' datagram, so send the commands now, before the game's watchers run.
		for c := range s.Joined {
			c.sender.writeCommands()
			c.sender.endDatagram(nil)
		}
		s.takeTurn()
	}
	schedule.expectsFrames = false
	return true
}

// finishSending is the last step of an update. It sends whatever may be sent now, and ends any connection whose server
// has stopped responding.
func (s *Session) finishSending(isTurn, ticked bool) {
	for c := range s.Joined {
		c.sender.hasUrgentCalls = !s.schedule.hasRate() && c.Link.Unreliable.Len() > 0
	}
	if s.State == Connected {
		s.writes.queueAll(ticked, isTurn)
	}

	sentBefore := s.stats.BytesSent
	for c := range s.Open {
		c.sender.send(isTurn)
		c.checkAlive()
	}
	// The turn counts as used only if something was sent. Otherwise the next data can be sent without waiting.
	if isTurn && s.stats.BytesSent > sentBefore {
		s.takeTurn()
	}
}

func (s *Session) takeTurn() {
	s.schedule.takeTurn(s.Now)
	s.simulation.ticks.NoteSent()
}
