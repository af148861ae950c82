package session

// follower is implemented by the [Network] of a client of package room. Such a network finds the host by itself,
// wherever the host has moved to. A guest on a follower therefore has no token to check, and searches for no successor.
type follower interface {
	// FollowRoom is told why a connection has ended. The linkLost argument says that neither end chose to end it.
	// FollowRoom returns nil if the guest should dial again, and otherwise the error that ends the session.
	FollowRoom(reason error, linkLost bool) error
}

// follow asks the network what to do after a connection has ended or failed.
func (g *guestRole) follow(network follower, reason error) {
	g.playing = false
	if err := network.FollowRoom(reason, isLinkLost(reason)); err != nil {
		g.fail(err)
		return
	}
	g.dial(g.dialledAddress)
}
