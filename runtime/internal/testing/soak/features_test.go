package soak

import "slices"

// feature is a kind of event that a match may leave out. Each seed plays a different subset of the features, so that
// a bug in one feature does not hide a bug in another. The text of a feature is its name for the -only flag.
type feature string

const (
	// sendIntervals adds channels that have a send interval, most of them with hidden data.
	sendIntervals feature = "intervals"
	// unsendableValues makes some lists too long to be sent.
	unsendableValues feature = "unsendable"
	// rateLimitedCalls has each player call a rate-limited RPC at half of the allowed rate.
	rateLimitedCalls feature = "rates"
	// predictedSecrets adds a channel that every client predicts and that has an owner-only field.
	predictedSecrets feature = "forall"
	// writesWhileHiding has players write to an entity just as the server hides it from them.
	writesWhileHiding feature = "edgewrites"
	// forwardClockJumps makes clocks jump far ahead.
	forwardClockJumps feature = "pauses"
	// backwardClockJumps sets clocks back.
	backwardClockJumps feature = "setbacks"
	// panickingCallbacks makes the game's callbacks panic now and then.
	panickingCallbacks feature = "panics"
	// messagesAfterChanges sends RPCs about an entity just after a change to that entity.
	messagesAfterChanges feature = "subjects"
	// finalMessages sends a message just before each kick, and just before the server closes.
	finalMessages feature = "farewells"
	// watcherChecks checks each call of a watcher against the previous call, and removes and adds the watched channel.
	watcherChecks feature = "watchers"
	// largeWorld adds entities that are so slow to encode that a join takes several snapshots.
	largeWorld feature = "ballast"
	// sendRates gives most players a SendRate.
	sendRates feature = "sendrates"
	// oldWires has some players speak wire version 1.
	oldWires feature = "wires"
	// relayedCars gives each player a car whose commands are relayed, and gives some players an InputDelay.
	relayedCars feature = "relay"
	// predictedDarts has each press of a car's horn spawn three darts, whose start and end the driver predicts.
	predictedDarts feature = "darts"
	// predictedCrates adds many bodies that every client predicts, and that sleep and wake.
	predictedCrates feature = "crates"
	// fieldKinds adds channels that have unions, converted values and inline slices, some of them hidden.
	fieldKinds feature = "kinds"
	// editedCollections adds a channel whose slices, map and string are edited a little at a time.
	editedCollections feature = "edits"
	// smoothBodies adds channels with smooth fields, one of them hidden.
	smoothBodies feature = "smooth"
	// families gives entities parents, and takes the parents away again.
	families feature = "parents"
)

func allFeatures() []feature {
	return []feature{
		sendIntervals, unsendableValues, rateLimitedCalls, predictedSecrets,
		writesWhileHiding, forwardClockJumps, backwardClockJumps, panickingCallbacks,
		messagesAfterChanges, finalMessages, watcherChecks, largeWorld, sendRates,
		oldWires, relayedCars, predictedDarts, predictedCrates, fieldKinds,
		editedCollections, smoothBodies, families,
	}
}

// chooseFeatures turns each feature on in two matches out of three, unless the -only flag decides.
func (r *run) chooseFeatures() {
	r.features = slices.DeleteFunc(allFeatures(), func(f feature) (leaveOut bool) {
		switch {
		case *only != "":
			return f != feature(*only)
		case f == largeWorld:
			// A large world is slow to play, so only one match in eight has one.
			return !r.oneIn(8)
		default:
			return r.oneIn(3)
		}
	})
}

func (r *run) has(f feature) bool { return slices.Contains(r.features, f) }

// hasCars reports whether the match has cars. Darts need them too.
func (r *run) hasCars() bool { return r.has(relayedCars) || r.has(predictedDarts) }

// ifFeature returns the choices if the match has a feature, and otherwise returns none.
func ifFeature[T any](r *run, f feature, choices ...T) []T {
	if r.has(f) {
		return choices
	}
	return nil
}
