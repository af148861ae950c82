package model_test

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/netgen-go/netgen/internal/layout/model"
	"github.com/netgen-go/netgen/schema"
)

// documentOf returns the compact JSON of the packages that have the given source texts.
func documentOf(t *testing.T, sources ...string) string {
	t.Helper()
	var models []*model.Package
	for _, source := range sources {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "game.go", source, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files := []*ast.File{file}
		typed, err := new(types.Config).Check("example.com/"+file.Name.Name, fset, files, nil)
		if err != nil {
			t.Fatal(err)
		}
		pkg, problems := schema.Check(schema.Source{Fset: fset, Files: files, Types: typed})
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		models = append(models, pkg.Model())
	}
	text, err := json.Marshal(model.NewDocument(models...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func expectContains(t *testing.T, document string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(document, part) {
			t.Errorf("there is no %s in %s", part, document)
		}
	}
}

func TestIDsRunAcrossPackagesWhateverTheirOrder(t *testing.T) {
	const arena = `package arena
		//net:channel
		type Wall struct{}
		//net:rpc stream=Wall
		type Scan struct{}
		//net:rpc command
		type Walk struct{ X, Y int8 }`
	const chat = `package chat
		//net:channel name=Alias interval=250ms ownership=observer
		type Name struct{}
		//net:rpc to=clients rate=3
		type Line struct{}
		//net:rpc command
		type Point struct{}`

	document := documentOf(t, chat, arena)
	if reversed := documentOf(t, arena, chat); reversed != document {
		t.Errorf("the order of the packages matters:\n%s\n%s", document, reversed)
	}
	expectContains(t, document,
		`{"id":0,"name":"alias","struct":"Name"`,
		`"intervalSeconds":0.25,"reliable":false,"filtered":false,"onStream":true`,
		`{"id":0,"struct":"Walk","since":0,"relay":false,`+
			`"channelName":"command:arena.Walk","channelId":1,"textFields":2}`,
		`{"id":1,"struct":"Point","since":0,"relay":false,`+
			`"channelName":"command:chat.Point","channelId":2,"textFields":0}`,
		`{"id":3,"name":"wall","struct":"Wall"`,
		`{"id":1,"struct":"Scan","since":0,"kind":"stream","to":"server","reply":"Wall"`,
		`{"id":2,"struct":"Line","since":0,"kind":"message","to":"clients","unreliable":false,"rate":3}`,
	)
	if strings.Contains(document, "null") {
		t.Errorf("there is a null in %s", document)
	}
}

// The golden vector has the common types. These are the corners that the vector lacks.
func TestUnusualFields(t *testing.T) {
	const declarations = `package game
		type Team string
		const Red Team = "r\"d"`
	for _, test := range []struct{ typ, tag, want string }{
		{"uint64", "", `"origin":"0","min":"0","max":"18446744073709551615","bits":64,"words":2,"variable":true`},
		{"uint64", "min=18446744073709551000", `"origin":"18446744073709551000","min":"0","max":"615","bits":10`},
		{"int", "", `"scalar":"int64","lane":{"origin":"0","min":"-9223372036854775808","max":"9223372036854775807"`},
		{"int16", "min=-900,max=-10", `"origin":"-10","min":"-890","max":"0"`},
		{"float64", "max=-2", `"origin":"13835058055282163712"`},
		{"float32", "angle=360,min=-180", `"range":{"min":"-180","max":"180","wraps":true}`},
		{"Team", "enum", `"constants":[{"name":"Red","value":"r\"d"}]`},
		{"Team", "len=9,nonzero", `"goType":"Team","maxLength":9,"nonzero":true`},
		{"[]struct{}", "", `"padElements":true`},
		{"[0]bool", "", `"kind":"array","length":0`},
		{"struct{ W, X, Y, Z float64 }", "quat,snap", `12,"snap":true,"fields":[{"name":"W","axis":"W"`},
		{"[20][30]bool", "", `"element":{"words":30,"blobs":0,"leaves":[{"path":[],"word":0,"blob":0,"element":`},
	} {
		field := "F " + test.typ + " `net:\"" + test.tag + "\"`"
		expectContains(t, documentOf(t, declarations+"\n//net:sync\ntype S struct{ "+field+" }"), test.want)
	}
}

func TestTheManualHasEveryKey(t *testing.T) {
	page, err := os.ReadFile("../../../docs/layout-model.md")
	if err != nil {
		t.Fatal(err)
	}
	jsonKey := regexp.MustCompile(`json:"(\w+)`)
	for _, name := range []string{"document.go", "document_types.go", "document_delta.go"} {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range jsonKey.FindAllStringSubmatch(string(source), -1) {
			if !strings.Contains(string(page), "`"+match[1]+"`") {
				t.Errorf("docs/layout-model.md does not mention the key %s", match[1])
			}
		}
	}
}
