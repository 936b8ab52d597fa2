package parallel_test

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/heddle/heddle/executor"
)

// eachBlock calls visit for each block of xs, on as many workers as are free.
func eachBlock(ctx context.Context, ex *executor.Executor, xs []int, size int, visit func(b int, block []int)) error {
	var cursor atomic.Int64
	return ex.Spread(ctx, ex.Workers(), func(ctx context.Context) error {
		for ctx.Err() == nil {
			b := int(cursor.Add(1) - 1)
			if b*size >= len(xs) {
				return nil
			}
			visit(b, xs[b*size:min((b+1)*size, len(xs))])
		}
		return ctx.Err()
	})
}

// prefixSum replaces each of xs by the sum up to and including it.
func prefixSum(ctx context.Context, ex *executor.Executor, xs []int) error {
	const size = 1 << 14
	before := make([]int, len(xs)/size+2) // the sum of all that precedes a block
	err := eachBlock(ctx, ex, xs, size, func(b int, block []int) {
		for i := 1; i < len(block); i++ {
			block[i] += block[i-1]
		}
		before[b+1] = block[len(block)-1]
	})
	if err != nil {
		return err
	}
	for b := 1; b < len(before); b++ {
		before[b] += before[b-1]
	}
	return eachBlock(ctx, ex, xs, size, func(b int, block []int) {
		for i := range block {
			block[i] += before[b]
		}
	})
}

func Example_prefixSum() {
	ctx, ex, stop := exampleExecutor()
	defer stop()

	xs := make([]int, 50_000)
	for i := range xs {
		xs[i] = i + 1
	}
	err := prefixSum(ctx, ex, xs)
	fmt.Println(xs[:5], xs[len(xs)-1], err)
	// Output: [1 3 6 10 15] 1250025000 <nil>
}
