package main

import (
	"io"
	"testing"
)

func TestEveryEditArrivesAndASmallOneCostsLittle(t *testing.T) {
	for _, edit := range allEdits() {
		spent, done, err := measureEdit(edit, 300, 2)
		if isSmall := len(done.Snapshots[0]) == 1 && edit.name != "shuffle"; err != nil || isSmall && spent.bytes > 40 {
			t.Errorf("%s: %d bytes, %v", edit.name, spent.bytes, err)
		}
	}
}

func TestEveryChoiceIsPlayedWithNoError(t *testing.T) {
	if err := printChoices(io.Discard); err != nil {
		t.Error(err)
	}
}
