// Package conventions holds the tests of rules that apply to the whole repository: which package may import
// which, what a public package documents, and what an if or switch header may contain.
package conventions

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/netgen-go/netgen/schema"
)

// repositoryRoot is the root of the repository, relative to this package.
const repositoryRoot = "../.."

// importRule forbids some packages to depend on some others, directly or not. In both patterns,
// the path of one of netgen's own packages has no module prefix and starts with a slash.
type importRule struct {
	// from is a regular expression for the packages that the rule constrains.
	from string
	// to is a regular expression for the dependencies that are forbidden.
	to string
	// reason completes the message "A depends on B, but ...".
	reason string
}

// importRules returns the rules that docs/architecture.md describes.
func importRules() []importRule {
	// The path of a third-party package starts with a domain name.
	const thirdParty = `^[^/]+\.`
	return []importRule{
		{
			from:   `^/runtime/(wire|protocol|world|server|client|transport|transport/memory)$`,
			to:     thirdParty,
			reason: "the core uses the standard library alone",
		},
		{
			from:   `^/runtime/(wire|protocol|world|server|client)$`,
			to:     `^(net|os/exec|crypto/tls)$`,
			reason: "the cores do no I/O",
		},
		{
			from:   `^/runtime/(wire|protocol)$`,
			to:     `^/`,
			reason: "wire and protocol import nothing of netgen's",
		},
		{
			from:   `^/runtime/transport$`,
			to:     `^/(internal|runtime/(wire|world|server|client|internal|transport/))`,
			reason: "transport needs only protocol, which has the traffic counters that gameplay's side shares",
		},
		{
			from:   `^/runtime/world$`,
			to:     `^/runtime/(transport|server|client|nettest)`,
			reason: "gameplay code imports world",
		},
		{
			from:   `^/runtime/internal/(entity|message|rpc)$`,
			to:     `^/runtime/internal/(core|predict|interest|command|zoned|replica|replicate)$`,
			reason: "storage, formats and calls know nothing of roles",
		},
		{
			from:   `^/runtime/client$`,
			to:     `^/runtime/internal/(replicate|ingest|persist|multiconn)$`,
			reason: "a client links none of the server, and links zones only if it asks for them",
		},
		{
			from:   `^/runtime/server$`,
			to:     `^/runtime/internal/(replica|clientconn|multiconn)$`,
			reason: "a server links none of the client",
		},
		{
			from:   `^/runtime/(server|client)$`,
			to:     `^/runtime/(server|client|nettest|transport/|session|zone|room|inspect)`,
			reason: "a game links only what it imports",
		},
		{
			from:   `^/runtime/`,
			to:     `^/(schema|gen|analyzers|cmd|templates|examples)`,
			reason: "a game does not link the tools",
		},
		{
			from:   `^/cmd/netgen$`,
			to:     `^/runtime/(transport|world|server|client)|^/examples|quic`,
			reason: "the generator must build when generated code does not",
		},
		{
			from:   `^/runtime/session(/direct|/lan|/ledger(/bolt)?)?$`,
			to:     `^/runtime/session/(sign|trust|dedicated)|golang-jwt`,
			reason: "a client links no signing code",
		},
		{
			from:   `^/runtime/session/trust$`,
			to:     `^/runtime/session/sign`,
			reason: "a program that verifies signatures need not link signing code",
		},
		{
			from:   `^/runtime/session/rules$`,
			to:     `^/runtime/(transport|server|client|session$)`,
			reason: "gameplay code imports rules",
		},
		{
			from:   `^/runtime/zone(/zonetest)?$`,
			to:     `nats-io`,
			reason: "a client links no NATS",
		},
		{
			from:   `^/runtime/room(/serve|/load)?$`,
			to:     `nats-io`,
			reason: "a server of rooms that stands alone links no NATS",
		},
		{
			from:   `^/runtime/(launch|inspect|inspect/metrics)$`,
			to:     `^/runtime/room`,
			reason: "a single match links no rooms",
		},
		{
			from:   `^/runtime/(zone|room)/nats$`,
			to:     `nats-server`,
			reason: "the embedded NATS server adds 12 MB to a program",
		},
		{
			from:   `^/runtime/(launch|inspect|inspect/recording|inspect/rooms|session.*|zone|room.*|nettest)$`,
			to:     `prometheus`,
			reason: "only a game that asks for metrics links their library",
		},
		{
			from:   `^/schema$`,
			to:     `^/(gen|analyzers)|jennifer`,
			reason: "the generator and the analyzers both import schema",
		},
	}
}

// loadPackages loads every package of the main module.
func loadPackages(t *testing.T, mode packages.LoadMode) []*packages.Package {
	t.Helper()
	pkgs, err := packages.Load(&packages.Config{Dir: repositoryRoot, Mode: mode}, "./...")
	if err != nil {
		t.Fatal(err)
	}
	return pkgs
}

// shortPath returns a package's path in the form that an [importRule] matches.
func shortPath(pkg *packages.Package) string { return strings.TrimPrefix(pkg.PkgPath, schema.Module) }

func TestImportsPointOneWay(t *testing.T) {
	pkgs := loadPackages(t, packages.NeedName|packages.NeedImports|packages.NeedDeps)
	for _, rule := range importRules() {
		from := regexp.MustCompile(rule.from)
		to := regexp.MustCompile(rule.to)
		applied := false
		for _, pkg := range pkgs {
			if !from.MatchString(shortPath(pkg)) {
				continue
			}
			applied = true
			for dep := range packages.Postorder([]*packages.Package{pkg}) {
				if dep != pkg && to.MatchString(shortPath(dep)) {
					t.Errorf("%s depends on %s, but %s", shortPath(pkg), shortPath(dep), rule.reason)
				}
			}
		}
		if !applied {
			t.Errorf("no package matches %s", rule.from)
		}
	}
}

// A layer on top of the core gets into a world only through package hooks. It may also use the packages that know
// nothing of worlds: the message formats, and a few small helpers.
func TestLayersReachTheCoreOnlyThroughHooks(t *testing.T) {
	isCore := regexp.MustCompile(`^/runtime/(world|server|client|internal/[a-z]+|internal/testing/fixture)$`)
	isInternal := regexp.MustCompile(`^/runtime/internal/[a-z]+$`)
	const allowed = "hooks|status|message|fault|timeline|roster|steady|ports|addresslimit|natsclient"
	isAllowed := regexp.MustCompile(`/(` + allowed + `)$`)
	usesHooks := false
	for _, pkg := range loadPackages(t, packages.NeedName|packages.NeedImports) {
		if isCore.MatchString(shortPath(pkg)) {
			continue
		}
		for path := range pkg.Imports {
			imported := strings.TrimPrefix(path, schema.Module)
			usesHooks = usesHooks || imported == "/runtime/internal/hooks"
			if isInternal.MatchString(imported) && !isAllowed.MatchString(imported) {
				t.Errorf("%s imports %s; add what it needs to package hooks", shortPath(pkg), imported)
			}
		}
	}
	if !usesHooks {
		t.Error("no layer imports package hooks")
	}
}
