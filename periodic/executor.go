package periodic

import "github.com/heddle/heddle/executor"

// Executor returns the executor that the job was started on.
func (j *Job) Executor() *executor.Executor { return j.ex }
