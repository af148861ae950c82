package natsclient

import (
	"fmt"

	"github.com/nats-io/jwt/v2"
	natsgo "github.com/nats-io/nats.go"
)

// checkedCredentials is [natsgo.UserCredentials] with a check of the file's user JWT each time that the file is read.
// Without the check, if the NATS client cannot parse the file, it sends the whole file in place of the JWT, including
// the private key.
func checkedCredentials(path string, warn func(error)) natsgo.Option {
	return func(o *natsgo.Options) error {
		if err := natsgo.UserCredentials(path)(o); err != nil {
			return err
		}
		readUnchecked := o.UserJWT
		o.UserJWT = func() (string, error) {
			token, err := readUserJWT(readUnchecked, path)
			if err != nil {
				warn(err) // The NATS client does not report this error while it reconnects.
			}
			return token, err
		}
		_, err := readUserJWT(readUnchecked, path)
		return err
	}
}

// readUserJWT calls the read function to get the JWT from a credentials file. It returns an error if the result is not
// a user's JWT.
func readUserJWT(read natsgo.UserJWTHandler, path string) (string, error) {
	token, err := read()
	if err != nil {
		return "", err
	}
	if _, err := jwt.DecodeUserClaims(token); err != nil {
		return "", fmt.Errorf("the credentials in %s are damaged, or are not a user's: %w", path, err)
	}
	return token, nil
}
