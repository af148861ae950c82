package clientgen

import "testing"

func TestCamelCase(t *testing.T) {
	for name, want := range map[string]string{
		"X": "x", "ID": "id", "IDs": "ids", "IDsSeen": "idsSeen", "GoldLeft": "goldLeft", "URLPath": "urlPath",
		"PlayerID": "playerID", "HP2": "hp2", "UIState": "uiState", "DBase": "dBase",
		"Été": "été", "embedded": "embedded",
	} {
		if got := CamelCase(name); got != want {
			t.Errorf("CamelCase(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestSplitTypeName(t *testing.T) {
	packageName, identifier := splitTypeName("geo.Box[[]other.pair[int32, string]]")
	if packageName != "geo" || identifier != "BoxPairInt32String" {
		t.Errorf("got %q and %q", packageName, identifier)
	}
}
