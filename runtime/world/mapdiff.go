package world

// MapEdit is one difference between an old map and a new one.
type MapEdit[K, V any] struct {
	Kind  EditKind
	Key   K
	Value V // the new value, or the one that is removed
}

// DiffMap returns the edits that turn old into cur, one for each key that was inserted, removed or set to another
// value. It suits a user interface that updates its rows from a [Channel.Watch] callback. Like the keys of a map, the
// edits are in no particular order, except that the removals come first.
func DiffMap[K, V comparable](old, cur map[K]V) []MapEdit[K, V] {
	var edits []MapEdit[K, V]
	for key, value := range old {
		if _, isKept := cur[key]; !isKept {
			edits = append(edits, MapEdit[K, V]{Kind: EditRemove, Key: key, Value: value})
		}
	}
	for key, value := range cur {
		oldValue, existed := old[key]
		switch {
		case !existed:
			edits = append(edits, MapEdit[K, V]{Kind: EditInsert, Key: key, Value: value})
		case oldValue != value:
			edits = append(edits, MapEdit[K, V]{Kind: EditSet, Key: key, Value: value})
		}
	}
	return edits
}
