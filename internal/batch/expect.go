package batch

// Expect tells SteerCollector of memory that is needed besides that of the images
// at work, until done is called. It makes nothing wait.
func (b *Budget) Expect(bytes int64) (done func()) {
	b.account(bytes)
	return func() { b.account(-bytes) }
}
