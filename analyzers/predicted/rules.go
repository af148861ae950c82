package predicted

import (
	"go/types"
	"slices"
	"strings"

	"github.com/netgen-go/netgen/schema"
)

const worldPath = schema.Module + "/runtime/world"

// rule is a kind of hazard.
type rule uint8

const (
	none rule = iota
	clock
	random
	mapOrder
	goroutine
	write
)

// advice says what the hazard would do to a running game, and how to fix it.
func (r rule) advice() string {
	switch r {
	case clock:
		return "each machine and each replay would see another time, " +
			"and the player would be corrected again and again; count w.Tick()"
	case random:
		return "each machine and each replay would draw other numbers, " +
			"and the player would be corrected again and again; seed a generator from w.Tick() and the entity's ID"
	case mapOrder:
		return "the order differs on each run, so client and server can drift apart; range over the sorted keys"
	case goroutine:
		return "it would finish at another point on each machine, and start again on each replay; " +
			"do the work in the function"
	default:
		return "a rollback does not undo it, so each replay would apply it again; give the channel prediction=reconcile"
	}
}

// ruleOf returns the rule that a call to fn breaks, or none. It knows the functions of the standard
// library and of the runtime.
func ruleOf(fn *types.Func) rule {
	if fn.Pkg() == nil {
		return none
	}
	switch fn.FullName() {
	case "(*sync.WaitGroup).Go", worldPath + ".Go", "(*golang.org/x/sync/errgroup.Group).Go":
		return goroutine
	case "(*sync.Map).Range", "maps.All", "maps.Keys", "maps.Values":
		return mapOrder
	}
	if fn.Signature().Recv() != nil {
		return none
	}
	path := fn.Pkg().Path()
	switch {
	case isFunc(fn, "time", "Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"):
		return clock
	case path == "crypto/rand", (path == "math/rand" || path == "math/rand/v2") && !strings.HasPrefix(fn.Name(), "New"):
		return random
	default:
		return none
	}
}

// ignoresOrder reports whether a function's result does not depend on the order of the sequence it is given.
func ignoresOrder(fn types.Object) bool {
	return isFunc(fn, "slices", "Sorted", "SortedFunc") || isFunc(fn, "maps", "Collect", "Insert")
}

// sorts reports whether a function sorts its first argument in place.
func sorts(fn types.Object) bool {
	return isFunc(fn, "slices", "Sort", "SortFunc") ||
		isFunc(fn, "sort", "Ints", "Strings", "Float64s", "Slice", "Sort")
}

// isFunc reports whether an object is in the package at path and has one of the names.
func isFunc(object types.Object, path string, names ...string) bool {
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == path && slices.Contains(names, object.Name())
}
