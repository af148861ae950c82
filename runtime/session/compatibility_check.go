package session

import (
	"errors"

	"github.com/netgen-go/netgen/runtime/internal/hooks"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
)

// Preflight checks whether a game could join the token's session, without connecting or loading anything. It returns
// [Compatible], or else another code and a reason that is fit to show to the player. The wanted argument is the ID of
// the profile that the player is looking for, or empty to accept any profile.
func Preflight(game Game, token Token, wanted string) (state protocol.Code, reason string) {
	options := Options{WantProfile: wanted, OnError: game.Client.OnError}
	if options.OnError == nil {
		options.OnError = logError
	}
	if refusal := preflight(game, token, &options); refusal != nil {
		return refusal.Code, refusal.Reason
	}
	return Compatible, ""
}

// preflight runs the guest's compatibility checks, and returns the first refusal or nil.
func preflight(game Game, token Token, options *Options) *protocol.Refusal {
	if game.Protocol == nil {
		return refuse(protocol.Internal, "the game has no Protocol")
	}
	if refusal := token.checkComplete(); refusal != nil {
		return refusal
	}
	if refusal := token.checkProduct(game.Manifest); refusal != nil {
		return refusal
	}
	if refusal := token.checkProtocol(game); refusal != nil {
		return refusal
	}
	if refusal := token.checkManifest(game.Manifest, stampFor(game.Manifest), options.WantProfile); refusal != nil {
		return refusal
	}
	return game.checkCompatible(options, token.Manifest, game.Manifest)
}

// repeatPreflight runs the guest's compatibility checks again on the host, since the guest's token may be out of date
// or edited. It does not check the protocol, because the server's handshake does that.
func (s *Session) repeatPreflight(greeting hello) *protocol.Refusal {
	if refusal := s.token.checkProduct(greeting.Manifest); refusal != nil {
		return refusal
	}
	if refusal := s.token.checkManifest(greeting.Manifest, greeting.Stamp, greeting.WantProfile); refusal != nil {
		return refusal
	}
	return s.game.checkCompatible(&s.options, s.token.Manifest, greeting.Manifest)
}

// checkProduct refuses a guest that is running a different game from the host.
func (t Token) checkProduct(guest Manifest) *protocol.Refusal {
	if guest.Product != t.Manifest.Product {
		return refuse(InvalidToken, "this invitation is to another game, %q", t.Manifest.Product)
	}
	return nil
}

// packages identifies the version of each package in the game's protocol, including the session's own package.
func (g Game) packages() []protocol.Package {
	return hooks.PackagesOf(g.protocol())
}

// checkProtocol negotiates protocol versions in the same way as the host's handshake would.
func (t Token) checkProtocol(game Game) *protocol.Refusal {
	_, err := message.Negotiate(t.Packages, t.Oldest, message.OffersOf(game.packages()))
	refusal, _ := errors.AsType[*protocol.Refusal](err)
	if refusal != nil && refusal.Code == protocol.LayoutMismatch {
		return refuse(BuildVersionMismatch, "this session runs another build of the game: %s", refusal.Reason)
	}
	return refusal
}

// checkManifest compares a guest's build, wanted profile, mods and content with the host's.
func (t Token) checkManifest(guest Manifest, guestStamp, wantProfile string) *protocol.Refusal {
	host := t.Manifest
	hostBuild := buildID{name: host.Build, stamp: t.Stamp}
	guestBuild := buildID{name: guest.Build, stamp: guestStamp}

	switch {
	case t.ExactBuild && !guestBuild.matches(hostBuild):
		const format = "this session needs build %q of the game, and yours is %q"
		return refuse(BuildVersionMismatch, format, host.Build, guest.Build)
	case wantProfile != "" && canonicalProfileID(wantProfile) != canonicalProfileID(t.Profile):
		return refuse(ProfileMismatch, "this session is %q, and you asked for %q", t.Profile, wantProfile)
	case guest.hasMods() && !host.hasMods():
		return refuse(ModStateMismatch, "this session has no mods; turn yours off to join")
	case !guest.hasMods() && host.hasMods():
		return refuse(ModStateMismatch, "this session has mods; install the same ones to join")
	case host.Mods != "" && guest.Mods != host.Mods:
		return refuse(ModStateMismatch, "your mods differ from this session's; install the same ones to join")
	case host.Content != "" && guest.Content != host.Content:
		return refuse(ContentHashMismatch, "your game's files differ from this session's; update or repair them")
	default:
		return nil
	}
}

// checkCompatible runs [Game.Compatible], if the game has set it, and turns an error or a panic into a refusal.
func (g Game) checkCompatible(options *Options, host, guest Manifest) *protocol.Refusal {
	if g.Compatible == nil {
		return nil
	}
	var err error
	returned := options.runCallback("Game.Compatible", func() { err = g.Compatible(host, guest) })
	if !returned {
		return refuse(protocol.Internal, "the game could not check whether it can play in this session")
	}
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*protocol.Refusal](err); ok {
		return refusal
	}
	return refuse(BuildVersionMismatch, "%v", err)
}
