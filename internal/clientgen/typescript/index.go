package typescript

import (
	"strings"

	"github.com/netgen-go/netgen/internal/clientgen"
	"github.com/netgen-go/netgen/internal/layout"
)

// export is a name that a module exports.
type export struct {
	name string
	// identity is equal for the exports of two modules if they are the same type.
	identity string
	// isType is true if the name has no value at run time.
	isType bool
}

func (m *module) exports() (exports []export) {
	for _, declaration := range m.types.Declarations {
		isType := declaration.Shape.Kind != layout.Enum
		exports = append(exports, export{name: declaration.Name, identity: declaration.Identity, isType: isType})
	}
	for _, name := range m.descriptors {
		exports = append(exports, export{name: name, identity: m.pkg.Path})
	}
	return exports
}

// indexSource returns index.ts, which exports the names of the runtime and of all the modules. A game's name hides
// the same name of the runtime's, because an export by name wins over `export *`.
func indexSource(modules []*module) []byte {
	const runtime = "./" + RuntimeFolder
	imports := []string{
		"import { compose as $compose, type Protocol as $Protocol } from " + quote(runtime+"/world/protocol.ts") + ";",
	}
	var protocols []string
	for _, m := range modules {
		if m.pkg.HasProtocol() {
			name := "$" + strings.TrimSuffix(m.fileName, ".ts") + "Protocol"
			imports = append(imports, "import { Protocol as "+name+" } from "+quote("./"+m.fileName)+";")
			protocols = append(protocols, name)
		}
	}
	exports := []string{
		"export * from " + quote(runtime+"/index.ts") + ";",
		"export * from " + quote(runtime+"/wire/time.ts") + ";",
		"export type * from " + quote(runtime+"/wire/codec.ts") + ";",
	}
	protocol := documented("All that the game sends over the network. The server must compose the same packages.",
		"export const Protocol: $Protocol = "+pure+call("$compose", protocols...)+";\n"+
			"export type Protocol = $Protocol;")
	sections := []string{
		Header,
		strings.Join(imports, "\n"),
		strings.Join(append(exports, reexports(modules)...), "\n"),
		protocol,
	}
	return []byte(strings.Join(sections, "\n\n") + "\n")
}

// reexports returns an export statement for each module. Where modules give one name different meanings, each of them
// gets its package's name in front.
func reexports(modules []*module) (statements []string) {
	meanings := map[string]map[string]bool{"Protocol": {"": true}}
	scope := clientgen.Scope{"Protocol": true}
	for _, m := range modules {
		for _, e := range m.exports() {
			if meanings[e.name] == nil {
				meanings[e.name] = map[string]bool{}
			}
			meanings[e.name][e.identity] = true
			scope[e.name] = true
		}
	}

	isExported := map[export]bool{}
	for _, m := range modules {
		var items []string
		for _, e := range m.exports() {
			if isExported[e] {
				continue
			}
			isExported[e] = true
			item := e.name
			if len(meanings[e.name]) > 1 {
				item += " as " + scope.Claim(clientgen.Capitalise(m.pkg.Identity.Name)+clientgen.Capitalise(e.name))
			}
			if e.isType {
				item = "type " + item
			}
			items = append(items, item)
		}
		statements = append(statements, "export "+object(items...)+" from "+quote("./"+m.fileName)+";")
	}
	return statements
}
