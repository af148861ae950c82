package rig

import (
	"errors"
	"io"
	"os/exec"
	"testing"
)

func TestAChildIsPinnedAndReportsOnRequest(t *testing.T) {
	_, core, err := Cores()
	if err != nil {
		t.Skip(err)
	}
	const script = `echo '"ready"'; read -r request; grep Cpus_allowed_list /proc/self/status | cut -f2`
	child, err := Start("shell", exec.CommandContext(t.Context(), "sh", "-c", script), core)
	if err != nil {
		t.Fatal(err)
	}
	defer child.Stop()

	if got, err := Await[string](child); got != "ready" || err != nil {
		t.Fatalf("the first report is %q, %v", got, err)
	}
	if used, err := child.CPU(); used <= 0 || err != nil {
		t.Errorf("the child's CPU time is %v, %v", used, err)
	}
	if got, err := Ask[int](child); got != core || err != nil {
		t.Errorf("the child may run on core %d, %v; want only %d", got, err, core)
	}
	if _, err := Await[int](child); !errors.Is(err, io.EOF) {
		t.Errorf("a child that has ended gave %v", err)
	}
	if _, after, err := Cores(); after != core || err != nil {
		t.Errorf("the parent is left with core %d, %v", after, err)
	}
}
