package schema

import (
	"fmt"
	"go/parser"
	"strings"
	"testing"
)

func TestWhatIsTooLargeToTravelGetsAWarning(t *testing.T) {
	for _, test := range []struct{ directive, fields, want string }{
		// An element of this array takes at most 13 bits, so 652 of them fill an entity's 1,060 bytes and
		// 615 a command's 1,000.
		{"channel", "X [652]uint8", ""},
		{"channel", "X [653]uint8", "A can never be put on an entity: a change could take 1062 bytes, " +
			"and a datagram has room for 1060; mark the channel reliable"},
		{"channel prediction=interpolate", "X [653]uint8", "move what needs no prediction"},
		{"channel", "X [653]uint8 `net:\"owner\"`", "can never be put on an entity"},
		{"channel reliable", "X [9000]uint8", ""},
		{"channel ownership=observer", "X [9000]uint8", ""},
		{"channel", "X [9000]uint8; Name string", ""},
		{"channel reliable", "X [200000]float64", ""},
		{"channel reliable ownership=owner", "X [200000]float64", "a client's write has room for 1048576"},
		{"rpc command", "X [615]uint8", ""},
		{"rpc command", "X [616]uint8", "A can never be attached to an entity: it could take 1002 bytes"},
		{"rpc unreliable", "X [900]uint8", ""},
		{"rpc unreliable", "X [300]int64", ""},
		{"rpc unreliable", "X []uint8 `net:\"len=9000\"`", ""},
		{"rpc unreliable", "X [1001]uint8",
			"A cannot be sent with all of its fields in use: it would take about 1001 bytes or more"},
		{"rpc unreliable", "X [300]float32", "remove unreliable"},
		{"rpc", "X [9000]uint8", ""},
		{"rpc", "X [200000]float64", "a reliable RPC has room for 1048576"},
		{"rpc reply=Huge", "X bool", "Huge cannot be sent with all of its fields in use"},
		{"sync", "X [200000]float64", ""},
	} {
		const source = "package p\n//net:%s\ntype A struct{ %s }\ntype Huge struct{ X [200000]float64 }"
		src, _ := parse("p.go", fmt.Sprintf(source, test.directive, test.fields), nil)
		pkg, problems := Check(src)
		got := ""
		for _, warning := range pkg.Warnings {
			got += warning.Message
		}
		if len(problems) > 0 || (got == "") != (test.want == "") || !strings.Contains(got, test.want) {
			t.Errorf("%s with %s: got the problems %v and the warning %q, want %q",
				test.directive, test.fields, problems, got, test.want)
		}
	}
}

func TestASparseRPCThatHasShippedGetsNoWarning(t *testing.T) {
	src, _ := parse("p.go", "package p\n//net:rpc unreliable\ntype A struct{ X [2000]uint8 }", nil)
	pkg, _ := Check(src)
	if len(pkg.Warnings) != 1 {
		t.Fatalf("before the lock: %v", pkg.Warnings)
	}
	pkg.StartMajor()
	lock, err := parser.ParseFile(src.Fset, LockFile, fmt.Sprintf("package p\nvar _ = %#v", pkg.LockLines()), 0)
	if err != nil {
		t.Fatal(err)
	}
	src.Files = append(src.Files, lock)
	pkg, problems := Check(src)
	if len(problems)+len(pkg.Warnings) > 0 {
		t.Errorf("after the lock: %v %v", problems, pkg.Warnings)
	}
}
