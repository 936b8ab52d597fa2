package mutate_test

// edits has, by guarantee, changes that each make one of its sentences false.
var edits = map[int][]edit{
	1: {
		{"a cancelling shutdown leaves futures pending", "executor/shutdown.go", "{ e.drop(t) }", "{}"},
		{"stats count a timeout as a cancellation", "executor/finish.go", "endings(status)", "endings(min(status, task.Cancelled))"},
		{"a task is counted before it is observed", "executor/finish.go", "defer e.settle(", "e.settle("},
		{"a refusal is not in Submitted", "executor/finish.go", "e.lobby.direct.Add(1)", "e.lobby.direct.Add(0)"},
	},
	2: {
		{"the deadline comes first before the run", "executor/ending.go", "case cancelled != nil:", "case cancelled != nil && timedOut == nil:"},
		{"cancellation comes first after the run", "executor/ending.go", "if timedOut == nil {", "if timedOut == nil || cancelled != nil {"},
		{"a wrapped context error is a failure", "executor/ending.go", "errors.Is(err, context.Canceled)", "err == context.Canceled"},
		{"late work is retried", "executor/attempt.go", "|| end.late ", ""},
	},
	3: {
		{"a detached task inherits cancellation", "executor/submit.go", " || t.Detached", ""},
		{"the deadline is not inherited", "internal/task/context.go", "deadline = Earlier(deadline, inherited)", "_ = inherited"},
		{"WithCancellation ties nothing", "internal/task/spec.go", " || o.Cancellation != nil", ""},
		{"a task has the values of the one before", "internal/task/slab.go", " || !identical(s.origin.values, ctx)", ""},
	},
	4: {
		{"only a posted task's panic is reported", "executor/finish.go", "case end.panicked:", "case end.panicked && state.Has(task.Posted):"},
		{"a shutdown that drops one task says nothing", "executor/shutdown.go", "count > 0 {", "count > 1 {"},
		{"Goexit costs a worker", "executor/loop.go", "e.release(s.place)", ""},
		{"a broken policy is not named", "executor/place.go", `fmt.Sprintf("policy %T", plugin)`, `"a plugin"`},
	},
	5: {
		{"a caller takes part with no idle place", "executor/lend.go", "v.place = e.borrow()", "if v.place = e.borrow(); v.place == nil {\nv.place = &worker{id: 1}\nv.waiter, v.lent = new(task.Task), v.place\nv.waiter.Set(task.Lending)\n}"},
		{"a waiter that has resumed does not count", "executor/places.go", "&& e.owing.Len() == 0 ", ""},
		{"a task lends its place twice", "executor/lend.go", "task.Away|task.Lending", "task.Away"},
		{"removed workers do not count after a shrink", "executor/places.go", "overfull := e.surplus > 0", "overfull := false"},
	},
	6: {
		{"a task is refused though another queue has room", "executor/room.go", "if s.bySelf {\n\t\treturn nil", "if true {\n\t\treturn nil"},
		{"shutdown does not end a blocked submission", "executor/ticket.go", "closing := e.lifetime.Done()", "var closing <-chan struct{}"},
		{"room goes to a later submitter", "executor/room.go", "own.number < next.number", "own.number > next.number"},
		{"the caller runs a keyed task", "executor/room.go", `(s.bySelf || s.task.Key != "")`, "s.bySelf"},
	},
	7: {
		{"a pinned child gets no waiter's place", "executor/want.go", "w.wishes.add(t); w.offer != nil", "w.offer != nil"},
		{"a waiter's place goes to unrelated work", "executor/stay.go", "if s.yields > 0 {", "if s.waits > 0 {"},
		{"a wait on a promise keeps the place", "internal/task/cell.go", "defer Yield(ctx)()", ""},
		{"a submitter never goes past a stalled queue", "executor/ticket.go", "if stall.isConfirmed() {", "if false {"},
		{"a cancelled dedicated task does not run", "executor/run.go", " && !t.Dedicated", ""},
	},
	8: {
		{"a wait misses the deadline of a queued task", "internal/task/ending.go", "!deadline.IsZero() {", "false {"},
		{"a cancelled task keeps its room", "executor/ticket.go", "e.startSweeping()", ""},
		{"Get outlasts a derived context", "executor/await.go", " && endsWith(ctx, waiter)", ""},
		{"a cancelled scope starts its queued members", "executor/run.go", "if t.MayBeOver() &&", "if !t.Load().Has(task.Member) &&"},
	},
	9: {
		{"a busy worker rescues nothing", "executor/steal.go", "if thief.isTimeToWatch() {", "if false {"},
		{"urgent tasks of other queues wait", "executor/steal.go", "rank < 0 || e.urgentCount.Load() > 0", "rank < 0"},
		{"a dead head hides an urgent task of another queue", "executor/take.go", "l.isInOrder(), l.head.Urgency", "l.isInOrder(), least"},
		{"an urgent task stays in the inbox", "executor/publish.go", "alike != w.cover.alike.Load()", "alike != alike"},
		{"a worker runs one of its own in 64", "executor/steal.go", "ownEvery = 32", "ownEvery = 64"},
		{"a waiter steals a pinned task", "executor/claim.go", " || from.Has(task.Pinned) && from.Worker() != id", ""},
	},
	10: {
		{"a key runs one task too many", "executor/keys.go", "len(k.holders) >= int(k.limit)", "len(k.holders) > int(k.limit)"},
		{"priorities reorder a key with a limit", "executor/keys.go", "k.starting != nil || ", ""},
		{"a key's backlog passes its bound", "executor/key.go", "int(k.waiting) < k.bound", "int(k.waiting) <= k.bound"},
		{"a key with no tasks is kept", "executor/keytable.go", "if s.more[k.name] == k {", "if false {"},
	},
	11: {
		{"Shutdown returns before the goroutines exit", "executor/shutdown.go", "\t\tbody()\n\t}()", "\t\tgo body()\n\t}()"},
		{"the drain accepts any executor's tasks", "executor/admit.go", "e.ownAncestor(caller) != nil", "caller != nil"},
		{"the drain refuses AllowAfterStop", "executor/admit.go", " || s.task.AllowAfterStop", ""},
		{"running tasks' contexts do not end", "internal/task/host.go", "s.cancel(cause)", "_ = s"},
	},
	12: {
		{"a timer repeats on an idle executor", "executor/sweep.go", "if e.room.blocked.Load() > 0 {", "if true {"},
		{"a future keeps its closure", "internal/task/cell.go", "{ c.fn = nil }", "{}"},
		{"a posted task keeps its poster", "internal/task/task.go", "return from.Values()", "return from"},
		{"a burst's buffer is kept", "executor/take.go", "w.batch = nil", ""},
	},
}
