package erased

// Stack holds temporary copies of values of one type, and reuses their memory. The zero Stack is empty.
type Stack struct {
	// values holds the copies, followed by spare zero values.
	values []Value
	// used is how many copies are on the stack.
	used int
}

// Push returns a copy of v. The copy's address stays valid until it is popped or the stack is cleared.
func (s *Stack) Push(t *Type, v Value) Value {
	if s.used == len(s.values) {
		s.values = append(s.values, t.NewValues(max(s.used, 1))...)
	}
	copied := s.values[s.used]
	s.used++
	t.Copy(copied, v)
	return copied
}

// Pop removes the newest copy, and assigns it to v.
func (s *Stack) Pop(t *Type, v Value) {
	t.Copy(v, s.values[s.used-1])
	s.Drop(t)
}

// Drop removes the newest copy, and clears its memory so that the stack keeps none of the game's memory alive.
func (s *Stack) Drop(t *Type) {
	s.used--
	t.Clear(s.values[s.used])
}

// Clear removes every copy.
func (s *Stack) Clear(t *Type) {
	for _, v := range s.values[:s.used] {
		t.Clear(v)
	}
	s.used = 0
}
