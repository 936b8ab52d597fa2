// Package execnats runs durable tasks on NATS JetStream.
//
// Delivery is at least once: a task whose worker or server dies may run again,
// so make handlers safe to repeat.
//
// Declare a [Kind] once, [Open] a [Fleet], and post or submit from any process.
// Processes that [Fleet.Serve] the kind run its tasks on their own executor.
// With no URL the server is embedded, and keeps its data in a directory.
//
// A task's path leads through send.go, fetch.go, delivery.go and settle.go.
// layout.go says what is stored where.
package execnats
