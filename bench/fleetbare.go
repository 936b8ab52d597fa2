package main

import (
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// bareBroker is a publish, consume and ack loop with the library's defaults. A
// message is a number: it has no envelope, no ID and no record of its ending.
// With results, the worker stores one in a second stream before it acks.
func bareBroker(results bool) broker {
	return func(t *trial, url string, body func(int)) func(int) {
		producer, worker := connectBare(t, url), connectBare(t, url)
		finish := func(msg jetstream.Msg) { t.check(msg.Ack()) }
		await := func(int) {}
		if results {
			finish, await = bareResults(t, producer, worker)
		}
		consumeBare(t, worker, "tasks", jetstream.WorkQueuePolicy, jetstream.AckExplicitPolicy, func(i int, msg jetstream.Msg) {
			body(i)
			finish(msg)
		})
		return func(i int) {
			_, err := producer.Publish(t.ctx, "tasks", strconv.AppendInt(nil, int64(i), 10))
			if t.check(err); err == nil {
				await(i)
			}
		}
	}
}

func bareResults(t *trial, producer, worker jetstream.JetStream) (finish func(jetstream.Msg), await func(int)) {
	back := make([]chan struct{}, t.ops)
	for i := range back {
		back[i] = make(chan struct{})
	}
	consumeBare(t, producer, "results", jetstream.LimitsPolicy, jetstream.AckNonePolicy, func(i int, _ jetstream.Msg) { close(back[i]) })
	return func(msg jetstream.Msg) {
		go func() {
			must(worker.Publish(t.ctx, "results", msg.Data()))
			t.check(msg.Ack())
		}()
	}, func(i int) { <-back[i] }
}

// consumeBare makes a stream with one subject, and hands its messages to each.
func consumeBare(t *trial, js jetstream.JetStream, name string, retention jetstream.RetentionPolicy, ack jetstream.AckPolicy, each func(int, jetstream.Msg)) {
	stream := must(js.CreateStream(t.ctx, jetstream.StreamConfig{Name: name, Retention: retention}))
	consumer := must(stream.CreateConsumer(t.ctx, jetstream.ConsumerConfig{Durable: name, AckPolicy: ack, MemoryStorage: ack == jetstream.AckNonePolicy}))
	consuming := must(consumer.Consume(func(msg jetstream.Msg) { each(t.value(strconv.Atoi(string(msg.Data()))), msg) }))
	t.cleanup(consuming.Stop)
}

func connectBare(t *trial, url string) jetstream.JetStream {
	conn := must(nats.Connect(url))
	t.cleanup(conn.Close)
	return must(jetstream.New(conn))
}
