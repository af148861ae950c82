package rpc

import (
	"github.com/netgen-go/netgen/runtime/internal/erased"
	"github.com/netgen-go/netgen/runtime/internal/message"
	"github.com/netgen-go/netgen/runtime/protocol"
	"github.com/netgen-go/netgen/runtime/wire"
)

// Replies says how a method is answered.
type Replies uint8

// The ways to answer.
const (
	NoReply     Replies = iota // the method is a message
	OneReply                   // the method is a request
	ManyReplies                // the method is a stream
)

// Method describes one //net:rpc struct. It is immutable once it is in a [Group].
type Method struct {
	protocol.RPC
	Replies Replies
	// Type is the struct that the caller sends. It is nil for the built-in request for ownership.
	Type *erased.Type
	// ReplyType is the struct that comes back. It is nil if the method has no reply, or a reply with no value.
	ReplyType *erased.Type

	group *Group
	// index is the method's place in its group.
	index int
}

// String returns the method's name, after the name of its package.
func (m *Method) String() string {
	if m.group == nil {
		return m.Name
	}
	return m.group.Name + "." + m.Name
}

// Group is the methods of one Go package.
type Group struct {
	// Name is the name of the package.
	Name    string
	Methods []*Method
}

// Add makes m the group's next method.
func (g *Group) Add(m *Method) {
	m.group = g
	m.index = len(g.Methods)
	g.Methods = append(g.Methods, m)
}

// OwnershipRequest is the number of the built-in method that asks for the ownership of an entity.
const OwnershipRequest = 0

// Handler decodes and runs one call. If the call expects no reply, serving is nil.
type Handler func(from *Link, call message.Frame, serving *Serving) error

// Entry is one world's row of the dispatch table, for one method.
type Entry struct {
	*Method
	// Number is the entry's place in the dispatch table.
	Number int
	// Handler receives the method's calls. It is nil until the game handles the method.
	Handler Handler
	// Follower receives the frames of the retained log whose events are this method. It may be nil.
	Follower func(from *Link, f message.Frame) error
	// Base is the method for the base of the retained log whose events are this method. It is nil until this machine
	// has used the log.
	Base *Entry

	// callCoder and replyCoder are made when they are first needed.
	callCoder, replyCoder *Coder
}

// CallCoder returns the coder for the method's own struct.
func (e *Entry) CallCoder() *Coder {
	if e.callCoder == nil {
		e.callCoder = NewCoder(e.Type)
	}
	return e.callCoder
}

// ReplyCoder returns the coder for the method's replies.
func (e *Entry) ReplyCoder() *Coder {
	if e.replyCoder == nil {
		e.replyCoder = NewCoder(e.ReplyType)
	}
	return e.replyCoder
}

// ShapeOf returns the shape of the payload in one kind of the method's frames, or nil if the shape is not known.
func (e *Entry) ShapeOf(kind message.Kind) *wire.Shape {
	payload := e.Type
	switch {
	case kind == message.Reply:
		payload = e.ReplyType
	case kind == message.LogBase && e.Base == nil:
		payload = nil
	case kind == message.LogBase:
		payload = e.Base.Type
	}
	if payload == nil {
		return nil
	}
	return payload.Shape
}
