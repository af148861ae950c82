package examples

import "fmt"

func Example_directives() {
	before := Ship{X: 12.5, Y: 40, Heading: 359, Hull: 100}
	after := Ship{X: 12.6234, Y: 40, Heading: 361, Hull: 100, Sprite: "red.png"}
	delta, err := ShipCodec.AppendDelta(nil, &before, &after)
	check(err)

	var received Ship
	check(ShipCodec.DecodeDelta(&received, &before, delta))
	fmt.Printf("%d bytes: %+v\n", len(delta), received)
	// Output: 3 bytes: {X:12.62 Y:40 Heading:1 Hull:100 Sprite:}
}
