package a64

import "fmt"

// Label is a place to branch to.
type Label string

// NewLabel returns a label that is yet to be placed.
func NewLabel(name string) Label {
	kernel.labels++
	return Label(fmt.Sprint(name, kernel.labels))
}

// Here places the label.
func (l Label) Here() Label {
	fmt.Fprintf(&kernel.text, "\n%s:\n", l)
	return l
}

// Branch compares a with a register or a number, and then emits a branch such as "BLT".
func Branch(a R, branch string, b any, to Label) {
	Op("CMP", a, b)
	Op(branch, to)
}

// Unless skips body if the branch is taken.
func Unless(a R, branch string, b any, body func()) {
	skip := NewLabel("skip")
	Branch(a, branch, b, skip)
	Scope(body)
	skip.Here()
}

// Repeat runs body and takes step from n, until n is used up. It runs at least once.
func Repeat(n R, step int, body func()) {
	top := NewLabel("repeat").Here()
	Scope(body)
	Op("SUBS", n, n, step)
	Op("BGT", top)
}

// While runs body and takes step from n, as long as n has that much left.
func While(n R, step int, body func()) {
	Unless(n, "BLT", step, func() {
		top := NewLabel("while").Here()
		Scope(body)
		Op("SUB", n, n, step)
		Branch(n, "BGE", step, top)
	})
}
