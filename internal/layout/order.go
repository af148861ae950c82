package layout

import "strconv"

// Order lists the paths of the values in a body, in the order in which a delta sends them.
type Order struct {
	Vectors  [][]string `json:"vectors,omitempty"`
	Discrete [][]string `json:"discrete,omitempty"`
	Arrays   []Loop     `json:"arrays,omitempty"`
	Blobs    []string   `json:"blobs,omitempty"`
}

// Loop is the [Order] of each element of a long array.
type Loop struct {
	Path string `json:"path"`
	Len  int    `json:"len"`
	Order
}

// SectionOrder is the [Order] of one section.
type SectionOrder struct {
	Minor int  `json:"minor"`
	Owner bool `json:"owner"`
	Order
}

// Orders returns the order of each section.
func (p *Plan) Orders() []SectionOrder {
	orders := []SectionOrder{}
	for _, section := range p.Sections {
		orders = append(orders, SectionOrder{Minor: section.Minor, Owner: section.Owner, Order: section.order()})
	}
	return orders
}

func (b *Body) order() Order {
	order := Order{Vectors: laneNames(b.Vectors), Discrete: laneNames(b.Discrete), Blobs: b.blobPaths()}
	for _, leaf := range b.Loops {
		element := leaf.Element.order()
		// An element's blobs are left out here, because the section's own Blobs already lists them.
		element.Blobs = nil
		order.Arrays = append(order.Arrays, Loop{Path: leaf.Path, Len: leaf.Len, Order: element})
	}
	return order
}

// blobPaths returns the path of each blob. The blobs of a long array are listed element by element.
func (b *Body) blobPaths() (paths []string) {
	for _, leaf := range b.Leaves {
		if leaf.IsBlob() {
			paths = append(paths, leaf.Path)
		}
		if leaf.ElementBlobs == 0 {
			continue
		}
		inner := leaf.Element.blobPaths()
		for i := range leaf.Len {
			for _, path := range inner {
				paths = append(paths, leaf.Path+"["+strconv.Itoa(i)+"]"+path[len(leaf.Path+"[]"):])
			}
		}
	}
	return paths
}

func laneNames(groups [][]Lane) (names [][]string) {
	for _, group := range groups {
		var named []string
		for _, lane := range group {
			name := lane.Leaf.Path
			if lane.Leaf.Kind == Quat {
				name += "#" + strconv.Itoa(lane.Word-lane.Leaf.Word)
			}
			named = append(named, name)
		}
		names = append(names, named)
	}
	return names
}
