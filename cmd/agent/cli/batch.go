package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"
	"golang.org/x/sync/semaphore"

	"github.com/goagent/go-agent/internal/text"
	"github.com/goagent/go-agent/tools"
)

const (
	maxBatchJobs = 256
	// batchAhead is how many results may wait behind a slow call, beyond those running.
	batchAhead = 128
)

type batchFlags struct {
	on, overlap bool
	jobs        int
}

func (f *batchFlags) register(set *pflag.FlagSet) {
	set.BoolVar(&f.on, "batch", false, `read calls from stdin, one {"name": …, "arguments": {…}} a line; with NAME, just the arguments`)
	set.IntVarP(&f.jobs, "jobs", "j", 8, "in a batch, run up to `N` read-only calls at once")
	set.BoolVar(&f.overlap, "overlap", false, "in a batch, let calls that are not read-only overlap too")
}

// A batch runs the calls of a stream of JSON Lines.
type batch struct {
	batchFlags
	registry *tools.Registry
	tool     string // if set, each line is just arguments
	slots    *semaphore.Weighted
}

func (a *app) runBatch(ctx context.Context, f batchFlags, args []string) (err error) {
	b := &batch{batchFlags: f, slots: semaphore.NewWeighted(int64(f.jobs))}
	switch {
	case f.jobs < 1 || f.jobs > maxBatchJobs:
		return usageError("--jobs must be from 1 to %d", maxBatchJobs)
	case len(args) > 1 || len(args) == 1 && tools.CheckName(args[0]) != nil:
		return usageError("--batch reads standard input: agent tool run --batch [NAME] < calls.jsonl")
	case len(args) == 1:
		b.tool = args[0]
		b.registry, _, err = a.findTool(ctx, b.tool)
	default:
		b.registry, err = a.registry(ctx, true)
	}
	if err != nil {
		return err
	}
	b.registry.Allow("*") // the user wrote these calls

	bar := a.newBatchBar()
	defer bar.clear()
	ctx, cancel := context.WithCancel(ctx)
	defer func() { // the calls that are running must end their processes first
		cancel()
		_ = b.slots.Acquire(context.Background(), int64(f.jobs))
	}()
	queue := make(chan *batchCall, f.jobs+batchAhead)
	go b.dispatch(ctx, a.stdin, queue)
	if err := a.printBatch(ctx, queue, bar); err != nil {
		return err
	}
	if bar.failed > 0 {
		return fmt.Errorf("%d of %d calls failed", bar.failed, bar.done)
	}
	return nil
}

// dispatch queues each call in order and starts it when its turn comes. A call
// that may change something takes every slot, so it runs alone.
func (b *batch) dispatch(ctx context.Context, input io.Reader, queue chan<- *batchCall) {
	defer close(queue)
	for call := range readBatch(input, b.tool) {
		select {
		case queue <- call:
		case <-ctx.Done():
			return
		}
		job, err := call.prepare(b.registry)
		weight := int64(b.jobs)
		if err == nil {
			if job.Overlaps || b.overlap {
				weight = 1
			}
			if b.slots.Acquire(ctx, weight) != nil {
				err = errors.New("not run, as the batch was stopped")
			}
		}
		if err != nil {
			call.finish(tools.Failure(err))
			continue
		}
		go func() {
			defer b.slots.Release(weight)
			call.finish(job.Run(ctx))
		}()
	}
}

// printBatch writes each result once those before it are written. After an
// interrupt it still reports the calls that were queued, so that the user knows
// which ones ran.
func (a *app) printBatch(ctx context.Context, queue <-chan *batchCall, bar *batchBar) error {
	var pending []byte // written whenever there is a wait, which saves a system call a line
	flush := func() error {
		defer bar.draw()
		if len(pending) == 0 {
			return nil
		}
		bar.makeWay()
		defer func() { pending = pending[:0] }()
		return a.print(string(pending))
	}
	for {
		var call *batchCall
		select {
		case call = <-queue:
		default:
			if err := flush(); err != nil {
				return err
			}
			select {
			case call = <-queue:
			case <-ctx.Done():
			}
		}
		if call == nil {
			return errors.Join(flush(), ctx.Err())
		}
		if !call.isDone() || len(pending) > tools.MaxResult {
			if err := flush(); err != nil {
				return err
			}
		}
		<-call.done
		line, err := text.JSON(call)
		if err != nil {
			return err
		}
		pending = append(append(pending, line...), '\n')
		bar.count(call.Error != "")
	}
}
