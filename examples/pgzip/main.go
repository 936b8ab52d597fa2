// Pgzip compresses standard input to standard output on all cores.
//
//	pgzip [-level N] [-workers N] < FILE > FILE.gz
//
// Each mebibyte of input becomes a gzip member of its own, and gzip -d restores
// members that follow each other. It holds two blocks for each worker at most.
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/heddle/heddle/executor"
	"github.com/heddle/heddle/parallel"
)

const blockSize = 1 << 20

func main() {
	level := flag.Int("level", 6, "from 1, the fastest, to 9, the smallest")
	workers := flag.Int("workers", 0, "how many blocks to compress at once; 0 means one for each core")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "usage: pgzip [-level N] [-workers N] < FILE > FILE.gz")
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, os.Stdin, *level, *workers); err != nil {
		fmt.Fprintln(os.Stderr, "pgzip:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, in io.Reader, level, workers int) (err error) {
	if level < gzip.BestSpeed || level > gzip.BestCompression {
		return fmt.Errorf("-level is %d; it must be from 1 to 9", level)
	}
	ex, err := executor.New(executor.Config{Workers: workers})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ex.Shutdown(ctx)) }()

	// A compressor has a megabyte of tables, so each worker keeps one.
	writers, err := executor.NewLocal(ex, func(context.Context) (*gzip.Writer, error) { return gzip.NewWriterLevel(nil, level) }, nil)
	if err != nil {
		return err
	}
	compress := func(ctx context.Context, block []byte) ([]byte, error) {
		writer, err := writers.Get(ctx)
		if err != nil {
			return nil, err
		}
		member := bytes.NewBuffer(make([]byte, 0, len(block)/3)) // about what text needs
		writer.Reset(member)
		_, err = writer.Write(block)
		err = errors.Join(err, writer.Close())
		return member.Bytes(), err
	}

	for member, err := range parallel.MapSeq(ctx, ex, blocks(in), compress, parallel.WithWindow(2*ex.Workers())) {
		if err == nil {
			_, err = out.Write(member)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// blocks yields one empty block for empty input, since a gzip file needs a member.
func blocks(in io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for first := true; ; first = false {
			block := bytes.NewBuffer(make([]byte, 0, blockSize+bytes.MinRead))
			n, err := block.ReadFrom(io.LimitReader(in, blockSize))
			if n == 0 && err == nil && !first {
				return
			}
			if !yield(block.Bytes(), err) || err != nil || n < blockSize {
				return
			}
		}
	}
}
