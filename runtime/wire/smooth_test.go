package wire

import "testing"

func TestEachSmoothCodeIsACompletePrefixCode(t *testing.T) {
	for motion := range smoothCodes {
		for moving := range smoothCodes[motion] {
			code := &smoothCodes[motion][moving]
			share := 0
			for _, m := range listMeanings(code.moving, symbolSizesFor(motion, []int{0, 1, 1, 2, 1, 2, 2, 3}[moving])) {
				share += 1 << (maxSymbolBits - m.size())
			}
			if share != 1<<maxSymbolBits {
				t.Errorf("motion %d, lanes %03b: its symbols fill %d of %d", motion, moving, share, 1<<maxSymbolBits)
			}
		}
	}
}

func TestEveryResidualSurvivesEverySmoothCode(t *testing.T) {
	residuals := []int64{0, 1, -1, 2, -2, 3, -3, -4, 4, 7, -8, 8, 31, -64, 64, 1 << 40, -1 << 63}
	codes := []*smoothCode{nil}
	for motion := range smoothCodes {
		for moving := range smoothCodes[motion] {
			codes = append(codes, &smoothCodes[motion][moving])
		}
	}
	for i, code := range codes {
		f := Forecast{code: code}
		for _, x := range residuals {
			for _, y := range residuals {
				for _, z := range residuals {
					want := Triple{x, y, z}
					var w Writer
					w.Reserve(3 * SmoothBits(3, 64))
					w.PutSmooth(f, 3, want)
					w.PutSmoothQuat(f, want, 2, 2)
					w.PutSmoothQuat(f, want, 1, 2)
					r := ReaderOn(w.Bytes())
					plain := r.Smooth(f, 3)
					same, largest := r.SmoothQuat(f, 2)
					turned, newLargest := r.SmoothQuat(f, 2)
					if plain != want || same != want || turned != want || largest != 2 || newLargest != 1 ||
						r.Finish() != nil {
						t.Fatalf("code %d: %v came back as %v, %v and %v", i, want, plain, same, turned)
					}
				}
			}
		}
	}
}
