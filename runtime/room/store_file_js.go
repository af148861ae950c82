package room

import "errors"

func openStoreFile(string) (closableStore, error) {
	return nil, errors.New("a browser has no files, so the config needs a Store")
}
