package trust_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/netgen-go/netgen/runtime/session/sign"
	"github.com/netgen-go/netgen/runtime/session/trust"
)

func Example() {
	maker := sign.NewKey()
	now := time.Now()
	signed, err := maker.Sign(trust.Licence{Header: sign.Header("Friday", now, time.Hour), Slots: 16})
	if err != nil {
		panic(err)
	}
	licence, err := trust.VerifyLicence(maker.Public(), signed, "", now)
	fmt.Println(licence.Subject, licence.Slots, err)
	_, err = trust.VerifyLicence(maker.Public(), signed, "", now.Add(24*time.Hour))
	fmt.Println(errors.Is(err, trust.ErrExpired))
	// Output:
	// Friday 16 <nil>
	// true
}
