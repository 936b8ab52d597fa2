package queue

import "github.com/heddle/heddle/internal/ring"

// FIFO runs tasks in the order they arrived, whatever their priorities.
func FIFO() Factory { return func() TaskQueue { return new(fifo) } }

// LIFO runs the newest task first, whatever the priorities. Old tasks wait for
// as long as new ones keep coming.
func LIFO() Factory { return func() TaskQueue { return new(lifo) } }

type fifo struct{ ring.Ring[Task] }

func (*fifo) String() string { return "fifo" }
func (q *fifo) Peek() Head   { return Head{Task: q.At(0), Firm: true} }
func (q *fifo) Pop() Task    { return q.PopFront() }

type lifo struct{ ring.Ring[Task] }

func (*lifo) String() string { return "lifo" }
func (q *lifo) Peek() Head   { return Head{Task: q.At(q.Len() - 1)} }
func (q *lifo) Pop() Task    { return q.PopBack() }
