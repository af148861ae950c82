package examples

import "fmt"

func Example_delta() {
	baseline := Hero{Score: 7, Health: 100}
	value := Hero{Score: 17, Health: 90}
	delta, err := HeroCodec.AppendDelta(nil, &baseline, &value)
	check(err)
	fmt.Printf("%08b\n", delta)
	// Output: [00101111 01011010 00001011]
}
