package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"go.uber.org/fx"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
	"github.com/heddle/heddle/result"
	"github.com/heddle/heddle/retry"
	"github.com/heddle/heddle/scope"
)

type order struct {
	ID       string `json:"id"`
	Customer string `json:"customer"`
	Item     string `json:"item"`
	Cents    int    `json:"cents"`
}

// orders is the handler of POST /orders.
type orders struct {
	cpu, io   *executor.Executor
	store     *store
	suppliers []supplier
	latency   time.Duration
}

type executors struct {
	fx.In
	CPU *executor.Executor
	IO  *executor.Executor `name:"io"`
}

func newOrders(ex executors, store *store, settings settings) *orders {
	return &orders{cpu: ex.CPU, io: ex.IO, store: store, suppliers: newSuppliers(), latency: settings.supplierLatency}
}

func (s *orders) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 4096)
	o := order{ID: rand.Text(), Customer: r.FormValue("customer"), Item: r.FormValue("item")}
	if o.Customer == "" || o.Item == "" {
		http.Error(w, "an order needs a customer and an item, in at most 4 KiB", http.StatusBadRequest)
		return
	}
	o, err := s.place(r.Context(), o)
	switch {
	case errors.Is(err, result.ErrRejected):
		w.Header().Set("Retry-After", "1")
		http.Error(w, "too busy; try again shortly", http.StatusServiceUnavailable)
	case errors.Is(err, errUnknownItem):
		http.Error(w, err.Error(), http.StatusNotFound)
	case err != nil:
		http.Error(w, "the order could not be priced", http.StatusBadGateway)
	default:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusAccepted)
		_ = json.NewEncoder(w).Encode(o) // the order stands even if the client has gone
	}
}

// place prices an order, and leaves the saving to a task that outlives the
// request. The key saves each customer's orders in the order of their arrival.
func (s *orders) place(ctx context.Context, o order) (order, error) {
	quotes, err := s.quotes(ctx, o.Item)
	if err != nil {
		return o, err
	}
	if err := s.screen(ctx, o); err != nil {
		return o, err
	}
	o.Cents = slices.Min(quotes)
	save := func(ctx context.Context) error { return s.save(ctx, o) }
	return o, s.io.Post(ctx, save, executor.WithName("save order"), executor.WithKey(o.Customer))
}

// quotes asks every supplier at once. The first failure cancels the others.
func (s *orders) quotes(ctx context.Context, item string) ([]int, error) {
	quotes := make([]int, len(s.suppliers))
	asking := scope.New(ctx, s.io, scope.WithName("get quotes"))
	for i, supplier := range s.suppliers {
		asking.Go(ctx, func(ctx context.Context) (err error) {
			quotes[i], err = supplier.quote(ctx, item, s.latency)
			if errors.Is(err, errUnknownItem) {
				return retry.Permanent(err)
			}
			return err
		}, executor.WithName("ask "+supplier.name), executor.WithRetry(retry.Policy{InitialDelay: 10 * time.Millisecond}))
	}
	return quotes, asking.Wait()
}

// screen stands for CPU work, such as checking the order against fraud rules.
func (s *orders) screen(ctx context.Context, o order) error {
	const rules = 20_000
	return parallel.For(ctx, s.cpu, rules, func(_ context.Context, rule int) error {
		sha256.Sum256(fmt.Append(nil, o.Customer, rule))
		return nil
	}, parallel.WithTaskOptions(executor.WithName("screen order")))
}

// save also posts the receipt. The client has its answer by now, so that waits
// for room where a request would be refused.
func (s *orders) save(ctx context.Context, o order) error {
	if err := s.store.write(ctx, "order", o); err != nil {
		return err
	}
	receipt := func(ctx context.Context) error { return s.store.write(ctx, "receipt", o) }
	return s.io.Post(ctx, receipt, executor.WithName("send receipt"), executor.WithWhenFull(executor.Block), executor.NewTrace())
}
