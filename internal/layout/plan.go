package layout

import (
	"maps"
	"slices"
	"strconv"

	"github.com/netgen-go/netgen/runtime/wire"
)

const (
	// maxUnrolled is the most values in an array whose elements are laid out one by one, like the fields
	// of a struct. An array with more values is a long array, of which a delta lists the changed elements.
	maxUnrolled = 16
	// maxDiscrete is the most lanes in one group of [Body.Discrete]. The limit lets a group's mask of changed
	// lanes be written with one call.
	maxDiscrete = 48
	// maxAbsolute is the size, in bits, up to which a changed discrete lane is sent as its new value. A larger
	// lane is sent as the difference from its old value.
	maxAbsolute = 8
)

// Plan places a struct's fields in lanes and blobs.
type Plan struct {
	// Sections lists the sections in the order in which they are stored and sent: first the public sections by
	// minor version, and then the owner-only sections.
	Sections []*Section
	// Words is the number of 32-bit words that all the lanes take.
	Words int
	// Blobs is the number of blobs.
	Blobs int
	// PublicWords is the number of words that come before the first owner-only lane.
	PublicWords int
	// PublicBlobs is the number of blobs that come before the first owner-only blob.
	PublicBlobs int
}

// Section is a set of fields that have the same visibility: a receiver gets either all of them or none of them.
type Section struct {
	Body
	// Owner is true if only the entity's owner sees the fields.
	Owner bool
	// Minor is the minor version that added the fields.
	Minor int
	// FirstBlob is the index of the section's first blob.
	FirstBlob int
	// EndBlob is the index after the section's last blob.
	EndBlob int
}

// Body is the content of a section, or of one element of a long array. A delta sends its Vectors,
// then its Discrete lanes, and then its Loops.
type Body struct {
	// Leaves is in declaration order.
	Leaves []*Leaf
	// Vectors holds the lanes of floats, in groups of up to three. Their changes are predicted from two baselines.
	Vectors [][]Lane
	// Discrete holds the lanes that are not in Vectors, in groups of up to maxDiscrete. Such a lane is sent only
	// if it has changed.
	Discrete [][]Lane
	// Loops lists the leaves that are long arrays with lanes in them.
	Loops []*Leaf
}

// Leaf is a number, a quaternion, a blob or a long array. Structs and short arrays are flattened into leaves.
type Leaf struct {
	*Node
	// Path names the leaf within the whole struct, as in "Vitals.Health".
	Path string
	// Access is the Go selectors that reach the leaf from the value of its body, or from the last of Within.
	Access string
	// Within lists the converted values of the body that the leaf is a part of, outermost first.
	Within []*Converted
	// Word is the index of the leaf's first word. Inside a long array it counts from the element's start.
	Word int
	// Blob is the index of the leaf's first blob, counted in the same way as Word.
	Blob int

	// Element is the body of each element of a long array. It is nil for any other leaf.
	Element *Body
	// ElementWords is the number of words in each element of a long array.
	ElementWords int
	// ElementBlobs is the number of blobs in each element of a long array.
	ElementBlobs int
}

// Converted is a value of a body that has a [Conversion]. Its leaves are consecutive, and are all in one section.
type Converted struct {
	*Conversion
	// Path and Access are as in [Leaf].
	Path, Access string
	// Word and Blob are as in [Leaf], and EndWord and EndBlob are the indexes after the value's last word and blob.
	Word, EndWord, Blob, EndBlob int
}

// Lane is one number of a leaf. A quaternion has four lanes: the first says which component is the
// largest, and the rest hold the other three components.
type Lane struct {
	Leaf *Leaf
	// Word is the index of the lane's first word, counted in the same way as [Leaf.Word].
	Word int
}

// Bits returns the size of a discrete lane's value.
func (l Lane) Bits() int {
	if l.Leaf.Kind == Quat {
		return 2
	}
	return l.Leaf.LaneBits()
}

// Absolute reports whether a discrete lane is sent as its new value and not as its change.
func (l Lane) Absolute() bool { return l.Bits() <= maxAbsolute }

// Flips reports whether a discrete lane can only be 0 or 1. Knowing that such a lane has changed is enough to
// know its new value, so no value is sent.
func (l Lane) Flips() bool { return l.Leaf.Kind != Quat && l.Leaf.Span == 1 && l.Leaf.Lo == 0 }

// NewPlan lays out the struct at root.
func NewPlan(root *Node) *Plan { return newPlan(root, true) }

// newPlan lays out the struct at root. A path repeats the names of all its parents, so a hostile layout
// could make the paths huge. Without paths, the time and memory are in proportion to the number of nodes.
func newPlan(root *Node, withPaths bool) *Plan {
	byMinor := map[int][]*Node{}
	for _, field := range root.Fields {
		byMinor[field.Minor] = append(byMinor[field.Minor], field)
	}
	plan := &Plan{}
	for _, owner := range []bool{false, true} {
		plan.PublicWords = plan.Words
		plan.PublicBlobs = plan.Blobs
		for _, minor := range slices.Sorted(maps.Keys(byMinor)) {
			section := &Section{Owner: owner, Minor: minor, FirstBlob: plan.Blobs}
			p := placer{body: &section.Body, owner: owner, withPaths: withPaths, words: plan.Words, blobs: plan.Blobs}
			for _, field := range byMinor[minor] {
				p.place(field, root, field.Name, field.Selector)
			}
			p.endRun()
			plan.Words = p.words
			plan.Blobs = p.blobs
			section.EndBlob = p.blobs
			if len(section.Leaves) > 0 {
				plan.Sections = append(plan.Sections, section)
			}
		}
	}
	return plan
}

// placer fills one body, with either the public leaves or the owner-only leaves.
type placer struct {
	body *Body
	// owner is true if the placer takes the owner-only leaves.
	owner bool
	// withPaths is true if each leaf is given its Path and Access.
	withPaths bool
	// words is the index of the next free word.
	words int
	// blobs is the index of the next free blob.
	blobs int
	// run holds the lanes of the latest consecutive floats, until endRun groups them into vectors.
	run []Lane
	// runParent is the struct or array that holds the floats in run.
	runParent *Node
	// within lists the converted values that are being placed, outermost first.
	within []*Converted
}

func (p *placer) place(n, parent *Node, path, access string) {
	if !p.withPaths {
		path = ""
		access = ""
	}
	switch {
	case n.Conversion != nil:
		p.placeConverted(n, parent, path, access)
	case n.Kind == Struct:
		for _, field := range n.Fields {
			p.place(field, n, Child(path, field.Name), access+field.Selector)
		}
		p.endRun()
	case n.Kind == Array && n.Leaves() == 0:
	case n.Kind == Array && n.Leaves() <= maxUnrolled:
		for i := range n.Len {
			index := "[" + strconv.Itoa(i) + "]"
			p.place(n.Elem, n, path+index, access+index)
		}
		p.endRun()
	case n.Kind == Array:
		p.placeLoop(p.newLeaf(n, path, access))
	case n.Owner == p.owner:
		p.placeLeaf(p.newLeaf(n, path, access), parent)
	}
}

func (p *placer) newLeaf(n *Node, path, access string) *Leaf {
	return &Leaf{Node: n, Path: path, Access: access, Within: slices.Clone(p.within), Word: p.words, Blob: p.blobs}
}

// placeConverted places a value exactly as if it had the type that it is converted to.
func (p *placer) placeConverted(n, parent *Node, path, access string) {
	converted := &Converted{Conversion: n.Conversion, Path: path, Access: access, Word: p.words, Blob: p.blobs}
	p.within = append(p.within, converted)
	p.place(n.Unconverted(), parent, path, "")
	p.within = p.within[:len(p.within)-1]
	converted.EndWord = p.words
	converted.EndBlob = p.blobs
}

// placeLoop places a long array, unless none of its leaves belongs in this body.
func (p *placer) placeLoop(leaf *Leaf) {
	inner := placer{body: &Body{}, owner: p.owner, withPaths: p.withPaths}
	inner.place(leaf.Elem, leaf.Node, leaf.Path+"[]", "")
	inner.endRun()
	if len(inner.body.Leaves) == 0 {
		return
	}
	p.endRun()
	leaf.Element = inner.body
	leaf.ElementWords = inner.words
	leaf.ElementBlobs = inner.blobs
	p.body.Leaves = append(p.body.Leaves, leaf)
	if inner.words > 0 {
		p.body.Loops = append(p.body.Loops, leaf)
	}
	p.words += leaf.Len * inner.words
	p.blobs += leaf.Len * inner.blobs
}

func (p *placer) placeLeaf(leaf *Leaf, parent *Node) {
	p.body.Leaves = append(p.body.Leaves, leaf)
	lane := Lane{Leaf: leaf, Word: leaf.Word}
	if len(p.run) > 0 && (parent != p.runParent || !alike(leaf.Node, p.run[0].Leaf.Node)) {
		p.endRun()
	}
	switch {
	case leaf.IsBlob():
		p.blobs++
		return
	case leaf.Kind == Quat:
		if !leaf.Smooth {
			p.addDiscrete(lane) // a smooth vector carries this lane itself
		}
		components := []Lane{{leaf, p.words + 1}, {leaf, p.words + 2}, {leaf, p.words + 3}}
		p.body.Vectors = append(p.body.Vectors, components)
		p.words += 4
		return
	case leaf.Kind == Float || leaf.Kind == Grid || leaf.Kind == Angle:
		p.run = append(p.run, lane)
		p.runParent = parent
	default:
		p.addDiscrete(lane)
	}
	p.words += leaf.LaneWords()
}

// alike reports whether two floats should share a vector, because the errors in predicting them are likely to be
// of about the same size.
func alike(a, b *Node) bool {
	stepped := func(n *Node) bool { return n.Kind == Grid || n.Kind == Angle }
	if stepped(a) && stepped(b) {
		return a.Step() == b.Step() && a.Wide() == b.Wide() && a.Smooth == b.Smooth
	}
	return a.Kind == b.Kind && a.Wide() == b.Wide()
}

func (p *placer) addDiscrete(lane Lane) {
	groups := &p.body.Discrete
	if len(*groups) == 0 || len((*groups)[len(*groups)-1]) == maxDiscrete {
		*groups = append(*groups, nil)
	}
	last := &(*groups)[len(*groups)-1]
	*last = append(*last, lane)
}

// endRun groups the pending float lanes in p.run into vectors of three. If four lanes remain, they become two
// vectors of two, so that no lane is left alone.
func (p *placer) endRun() {
	for len(p.run) > 0 {
		size := min(len(p.run), 3)
		if len(p.run) == 4 {
			size = 2
		}
		p.body.Vectors = append(p.body.Vectors, p.run[:size:size])
		p.run = p.run[size:]
	}
	p.run = nil
}

// MaxBits returns the most bits that a delta can take for the plan's lanes. Blobs are not counted.
func (p *Plan) MaxBits() int {
	total := 0
	for _, section := range p.Sections {
		total += section.maxBits()
	}
	return total
}

func (b *Body) maxBits() int {
	total := 0
	for _, vector := range b.Vectors {
		widest := 0
		for _, lane := range vector {
			// A residual is the actual change minus the predicted change. The predicted change is at most
			// limits.History times the change between the baselines, so a signed residual needs up to 7 bits more
			// than the lane.
			widest = max(widest, residualBits(lane.Leaf.Node, 7))
		}
		if vector[0].Leaf.Smooth {
			// Its arithmetic has 64 bits even for a narrow lane, and a quaternion adds its first lane.
			const largestBits = 2
			if widest == 32 {
				widest += 7
			}
			total += wire.SmoothBits(len(vector), widest) + largestBits
		} else {
			total += wire.VectorBits(len(vector), widest)
		}
	}
	for _, group := range b.Discrete {
		total += 1 + len(group)
		for _, lane := range group {
			switch {
			case lane.Flips():
			case lane.Absolute():
				total += lane.Bits()
			default:
				total += wire.VectorBits(1, residualBits(lane.Leaf.Node, 1))
			}
		}
	}
	for _, loop := range b.Loops {
		// A gap of g elements takes at most 3g bits, so the gaps take at most 3 bits for each element.
		total += 1 + loop.Len*(3+loop.Element.maxBits())
	}
	return total
}

// residualBits returns the most bits that a residual takes: the size of the node's lane plus growth, but no more
// than the 32 or 64 bits in which the lane is stored.
func residualBits(n *Node, growth int) int {
	switch {
	case n.Kind == Quat:
		return n.Bits + growth
	case n.Wide():
		return min(n.LaneBits()+growth, 64)
	default:
		return min(n.LaneBits()+growth, 32)
	}
}
