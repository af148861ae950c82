package schema

import (
	"cmp"
	"go/ast"
	"slices"
)

// scanExcluded records the names of the structs that only other builds send. It does not check those structs,
// because their mistakes are reported in the builds that include them.
func (c *checker) scanExcluded() {
	var names []string
	for _, file := range c.Excluded {
		hosts := commentHosts(file)
		for _, group := range file.Comments {
			spec, ok := hosts[group].(*ast.TypeSpec)
			if !ok {
				continue
			}
			for _, comment := range group.List {
				if DeclaresStruct(comment) {
					d, _ := parseDirective(comment.Text)
					names = append(names, spec.Name.Name, cmp.Or(d.args["reply"], d.args["stream"]))
				}
			}
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" || c.structs[name] != nil })
	slices.Sort(names)
	c.pkg.ExcludedStructs = slices.Compact(names)
}

// coversLock reports whether this build includes every struct in the lock, and so can be compared with the lock.
// If build constraints leave out a locked struct, coversLock also reports a mistake, unless this build sends
// nothing.
func (c *checker) coversLock(l *lock) bool {
	covers := true
	for _, locked := range l.structs {
		if !slices.Contains(c.pkg.ExcludedStructs, locked.name) {
			continue
		}
		covers = false
		if len(c.pkg.Structs) > 0 {
			c.report(locked.pos, "%s is released, and build constraints leave it out of this build; "+
				"run netgen with the tags or the platform that include it, or move it to a file that has no constraint",
				locked.name)
		}
	}
	return covers
}
