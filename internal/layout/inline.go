package layout

// MaxInline is the most bytes or elements in an inline string or slice.
const MaxInline = 255

// NewInline returns the struct in which a string or a slice is stored in lanes. The struct has a field Len, and an
// array Items with room for the longest value. For a slice, Len is 0 for nil and otherwise the length plus one.
func NewInline(declared *Node) *Node {
	length := &Node{Name: "Len", Selector: ".Len", Kind: Int, Type: "uint16", Bounded: true, Owner: declared.Owner}
	items := &Node{Name: "Items", Selector: ".Items", Kind: Array, Len: declared.Len, Elem: declared.Elem}
	length.Span = uint64(declared.Len) + 1
	if declared.Kind == String {
		length.Span--
		items.Elem = new(FullRange(Int, "uint8"))
		items.Elem.Owner = declared.Owner
	}
	return &Node{Kind: Struct, Inline: declared.Kind, Fields: []*Node{length, items}}
}

// Inlined returns the declared string or slice, if n stores one in lanes and has no other conversion left to apply.
func (n *Node) Inlined() *Node {
	if n.Conversion == nil {
		return nil
	}
	return n.Conversion.Inlined
}

// isValidInline reports whether a struct from an untrusted source has the form that [NewInline] gives.
func (n *Node) isValidInline() bool {
	isOneWord := func(part *Node) bool { return part != nil && part.Kind == Int && !part.Wide() }
	if len(n.Fields) != 2 || !isOneWord(n.Fields[0]) || n.Fields[1] == nil || n.Fields[1].Kind != Array {
		return false
	}
	return n.Inline == Slice || n.Inline == String && isOneWord(n.Fields[1].Elem)
}

// inline prints an inline string or slice as the game sees it.
func (p *Printer) inline(n *Node) {
	length, items := int64(p.takeWord(n.Fields[0])), n.Fields[1]
	if n.Inline == String {
		text := make([]byte, items.Len)
		for i := range text {
			text[i] = byte(p.takeWord(items.Elem))
		}
		p.work += int64(len(text))
		p.text(string(text[:min(length, int64(len(text)))]))
		return
	}

	count := int(min(max(length-1, 0), int64(items.Len)))
	printElement := func(int) { p.fromLanes(items.Elem) }
	if length == 0 {
		p.raw("null")
	} else {
		p.list("[]", count, printElement)
	}
	// Printing the unused elements is the way to pass over their lanes.
	end := len(p.out)
	p.list("[]", items.Len-count, printElement)
	p.out = p.out[:end]
}
