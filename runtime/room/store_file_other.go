//go:build !js

package room

import (
	"errors"
	"fmt"

	"github.com/netgen-go/netgen/runtime/session/ledger/bolt"
)

func openStoreFile(path string) (closableStore, error) {
	store, err := bolt.Open(path)
	if errors.Is(err, bolt.ErrInUse) {
		return nil, fmt.Errorf("%w; two processes can share their players' data only through a Cluster", err)
	}
	if err != nil {
		return nil, err
	}
	return store, nil
}
