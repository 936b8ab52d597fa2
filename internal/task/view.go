package task

// View is what a plugin holds of a task. Package policy gives it its methods.
type View struct {
	task     *Task
	sequence uint64
}

// NewView returns a view of t.
func NewView(t *Task, sequence uint64) View { return View{t, sequence} }

// Task returns the task, which is nil in the zero View.
func (v View) Task() *Task { return v.task }

// Sequence returns the number that NewView was given.
func (v View) Sequence() uint64 { return v.sequence }

// Spec returns the task's spec, or nil for the zero View.
func (v View) Spec() *Spec {
	if v.task == nil {
		return nil
	}
	return v.task.Spec
}
