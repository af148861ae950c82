package main

import (
	"strings"
	"testing"
)

func TestTheGameIsPlayedToItsEndOverQUIC(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	if want := "hero: {Score:40 Vitals:{Health:0 Alive:false}}"; !strings.Contains(out.String(), want) {
		t.Errorf("the output lacks %q:\n%s", want, &out)
	}
}
