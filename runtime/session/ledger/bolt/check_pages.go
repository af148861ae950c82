package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"

	"go.etcd.io/bbolt"
)

// bbolt maps its file into memory, and trusts every offset in the file. On a damaged file it can crash with a memory
// fault, loop for ever or run out of memory, and recover catches none of these. Even Tx.Check can fail in these ways.
// So this file checks the structure of the pages with plain reads, before bbolt is allowed to use them.

// These sizes come from version 2 of bbolt's file format, which uses the byte order of the machine.
const (
	// pageHeaderSize covers a page's number (8 bytes), kind (2), count of elements (2) and count of overflow pages (4).
	pageHeaderSize = 16
	// elementSize is the size of the fixed part of an element, in both branch pages and leaf pages.
	elementSize = 16
	// bucketHeaderSize covers the root page (8 bytes) and the sequence (8) at the start of a bucket's value. If the
	// root page is zero, the bucket's only page follows the header inline.
	bucketHeaderSize = 16
)

// These values are bbolt's kinds of page.
const (
	branchPage   = 0x01
	leafPage     = 0x02
	metaPage     = 0x04
	freelistPage = 0x10
)

const (
	// bucketElement is the flag of a leaf element whose value is a nested bucket.
	bucketElement = 0x01
	// longFreelist is a special value of the count in a freelist page's header. It means that the real count is too
	// large for the header, and is the first number after the header.
	longFreelist = 0xFFFF
	// maxDepth limits the recursion of the check. It is far deeper than any real tree.
	maxDepth = 64
)

// meta is bbolt's file header. Pages 0 and 1 each hold a copy, and commits overwrite the two copies alternately.
type meta struct {
	Magic    uint32
	Version  uint32
	PageSize uint32
	Flags    uint32
	// Root is the page number of the root bucket.
	Root uint64
	// Sequence is the sequence number of the root bucket.
	Sequence uint64
	// Freelist is the page number of the list of free pages, or the largest uint64 if the list is not stored.
	Freelist uint64
	// Pages is how many pages the file has in use or on the freelist.
	Pages uint64
	// Transaction is the ID of the commit that wrote this copy.
	Transaction uint64
	// Checksum is the FNV-1a hash of the fields above.
	Checksum uint64
}

// checkFile returns an error if bbolt could not safely open the file. A missing or empty file passes.
func checkFile(path string) (err error) {
	info, err := os.Stat(path)
	isEmpty := err == nil && info.Mode().IsRegular() && info.Size() == 0
	if errors.Is(err, fs.ErrNotExist) || isEmpty {
		return nil
	}

	// In read-only mode bbolt reads only the two headers, and its file lock keeps writers out during the check.
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true, Timeout: lockTimeout})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	checker := pageChecker{file: file, pageSize: uint64(db.Info().PageSize)}
	return checker.check(uint64(size))
}

// pageChecker visits every page of a file, and checks that each page is used exactly once.
type pageChecker struct {
	file     io.ReaderAt
	pageSize uint64
	// claimed is indexed by page number. An entry is true once the page has been found in a tree or on the freelist.
	claimed []bool
}

func (c *pageChecker) check(fileSize uint64) error {
	// Both headers must be intact. If the newer header were damaged, bbolt would use the older header, and would
	// silently lose the last commit.
	newest, err := c.readMeta(0)
	if err != nil {
		return err
	}
	other, err := c.readMeta(1)
	if err != nil {
		return err
	}
	if other.Transaction > newest.Transaction {
		newest = other
	}
	if newest.Pages < 2 || newest.Pages > fileSize/c.pageSize {
		return damaged("it is cut short, to %d of its %d bytes", fileSize, newest.Pages*c.pageSize)
	}
	if newest.Freelist == math.MaxUint64 {
		// This package always stores the freelist, so another program wrote the file.
		return ErrFormat
	}

	c.claimed = make([]bool, newest.Pages)
	c.claimed[0] = true
	c.claimed[1] = true
	if err := c.checkFreelist(newest.Freelist); err != nil {
		return err
	}
	if _, err := c.checkTree(newest.Root, 0); err != nil {
		return err
	}
	if lost := slices.Index(c.claimed, false); lost >= 0 {
		return damaged("page %d is neither used nor free", lost)
	}
	return nil
}

// readMeta reads and verifies the copy of the file header that is in page 0 or page 1.
func (c *pageChecker) readMeta(number uint64) (m meta, err error) {
	page := make([]byte, pageHeaderSize+binary.Size(m))
	if _, err := c.file.ReadAt(page, int64(number*c.pageSize)); err != nil {
		return m, err
	}
	_, _ = binary.Decode(page[pageHeaderSize:], binary.NativeEndian, &m) // The page was sized to fit m.
	hash := fnv.New64a()
	_, _ = hash.Write(page[pageHeaderSize : len(page)-8]) // Writing to a hash never fails.
	metaIsValid := hash.Sum64() == m.Checksum && uint64(m.PageSize) == c.pageSize
	pageIsValid := read64(page) == number && kindOf(page) == metaPage
	if !metaIsValid || !pageIsValid {
		return m, damaged("header %d fails its checksum", number)
	}
	return m, nil
}

func read32(data []byte) uint64  { return uint64(binary.NativeEndian.Uint32(data)) }
func read64(data []byte) uint64  { return binary.NativeEndian.Uint64(data) }
func kindOf(page []byte) uint16  { return binary.NativeEndian.Uint16(page[8:]) }
func countOf(page []byte) uint64 { return uint64(binary.NativeEndian.Uint16(page[10:])) }

// claim marks a page as used. It fails if the page does not exist or has been claimed already.
func (c *pageChecker) claim(number uint64) error {
	if number >= uint64(len(c.claimed)) || c.claimed[number] {
		return damaged("page %d is past the end, or is used twice", number)
	}
	c.claimed[number] = true
	return nil
}

// readPage claims a page and the overflow pages that follow it, and returns the bytes of all these pages.
func (c *pageChecker) readPage(number uint64) ([]byte, error) {
	if err := c.claim(number); err != nil {
		return nil, err
	}
	header := make([]byte, pageHeaderSize)
	if _, err := c.file.ReadAt(header, int64(number*c.pageSize)); err != nil {
		return nil, err
	}
	if read64(header) != number {
		return nil, damaged("page %d has another's number", number)
	}
	overflow := read32(header[12:])
	for i := range overflow {
		if err := c.claim(number + 1 + i); err != nil {
			return nil, err
		}
	}
	page := make([]byte, (1+overflow)*c.pageSize)
	_, err := c.file.ReadAt(page, int64(number*c.pageSize))
	return page, err
}

// checkFreelist claims the freelist's own page, and every page that the freelist lists.
func (c *pageChecker) checkFreelist(number uint64) error {
	page, err := c.readPage(number)
	if err != nil {
		return err
	}
	count := countOf(page)
	numbers := page[pageHeaderSize:]
	if count == longFreelist {
		count = read64(numbers)
		numbers = numbers[8:]
	}
	if kindOf(page) != freelistPage || count > uint64(len(numbers)/8) {
		return damaged("page %d is not a list of free pages", number)
	}
	for i := range count {
		if err := c.claim(read64(numbers[8*i:])); err != nil {
			return err
		}
	}
	return nil
}

// checkTree checks the subtree whose root is the page with the given number, and returns the first key in that page.
func (c *pageChecker) checkTree(number uint64, depth int) (first []byte, err error) {
	page, err := c.readPage(number)
	if err != nil {
		return nil, err
	}
	return c.checkNode(page, depth)
}

// checkNode is like checkTree, but takes the bytes of the root page. The page may be the inline page of a bucket.
func (c *pageChecker) checkNode(page []byte, depth int) (first []byte, err error) {
	elements, ok := parseElements(page)
	if !ok || depth > maxDepth {
		return nil, damaged("a page of records is out of shape")
	}
	for _, e := range elements {
		if err := c.checkElement(e, kindOf(page), depth+1); err != nil {
			return nil, err
		}
	}
	if len(elements) == 0 {
		return nil, nil
	}
	return elements[0].key, nil
}

// checkElement checks what an element points to: the child page of a branch element, or the bucket in a leaf element.
// The kind argument says whether the element is in a branch page or a leaf page.
func (c *pageChecker) checkElement(e element, kind uint16, depth int) (err error) {
	switch {
	case kind == branchPage:
		first, err := c.checkTree(e.child, depth)
		if err == nil && !bytes.Equal(first, e.key) {
			err = damaged("page %d does not start where its parent says", e.child)
		}
		return err
	case e.flags == 0:
		// The element is a plain key and value, with nothing below it.
	case e.flags != bucketElement || len(e.value) < bucketHeaderSize:
		err = damaged("a bucket is out of shape")
	case read64(e.value) == 0:
		_, err = c.checkNode(e.value[bucketHeaderSize:], depth)
	default:
		_, err = c.checkTree(read64(e.value), depth)
	}
	return err
}

// element is one entry in a branch page or a leaf page.
type element struct {
	key []byte
	// child is set in a branch element. It is the number of the child page, whose first key equals this element's key.
	child uint64
	// value is set in a leaf element. It is a record's value or a nested bucket.
	value []byte
	// flags is set in a leaf element. It is bucketElement if value is a nested bucket, and otherwise zero.
	flags uint64
}

// parseElements returns the elements of a branch page or a leaf page. It reports false unless the keys are in ascending
// order, and the keys and values lie end to end inside the page, which is how bbolt writes them.
func parseElements(page []byte) (elements []element, ok bool) {
	if len(page) < pageHeaderSize {
		return nil, false
	}
	kind := kindOf(page)
	count := countOf(page)
	size := uint64(len(page))
	// next is the offset in the page at which the next element's key must start.
	next := pageHeaderSize + count*elementSize
	isNode := kind == leafPage || kind == branchPage && count > 0
	if next > size || !isNode {
		return nil, false
	}

	for i := range count {
		at := pageHeaderSize + i*elementSize
		fields := page[at:]
		var e element
		var offset, keySize, valueSize uint64
		if kind == branchPage {
			offset = read32(fields)
			keySize = read32(fields[4:])
			e.child = read64(fields[8:])
		} else {
			e.flags = read32(fields)
			offset = read32(fields[4:])
			keySize = read32(fields[8:])
			valueSize = read32(fields[12:])
		}
		if at+offset != next || keySize == 0 || next+keySize+valueSize > size {
			return nil, false
		}

		e.key = page[next:][:keySize]
		e.value = page[next+keySize:][:valueSize]
		next += keySize + valueSize
		if i > 0 && bytes.Compare(elements[i-1].key, e.key) >= 0 {
			return nil, false
		}
		elements = append(elements, e)
	}

	// A page with a count of zero must be blank after its header. If a first element is there, damage has zeroed the
	// count.
	countWasZeroed := count == 0 && size >= pageHeaderSize+elementSize && read64(page[pageHeaderSize:]) != 0
	return elements, !countWasZeroed
}
