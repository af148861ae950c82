package persist

import (
	"github.com/netgen-go/netgen/runtime/internal/entity"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// encodeParents returns the ID of each child and then that of its parent. The result is empty if there is no child.
func encodeParents(store *entity.Store) []byte {
	var w wire.Writer
	for e := range store.All {
		if e.Parent != nil {
			w.Count(uint64(e.ID))
			w.Count(uint64(e.Parent.ID))
		}
	}
	return w.Bytes()
}

// restoreParents links the entities as [encodeParents] found them.
func restoreParents(store *entity.Store, encoded []byte) error {
	r := wire.ReaderOn(encoded)
	for r.More() {
		child := store.Find(protocol.ID(r.Count()))
		parent := store.Find(protocol.ID(r.Count()))
		if child == nil || !child.TryLink(parent) {
			r.Fail(wire.ErrMalformed)
		}
	}
	return r.Finish()
}
