package checker

import (
	"iter"
	"maps"
	"runtime"
	"sync"
	"sync/atomic"
)

// batchBytes bounds the text that is worked on at one time, whatever the number of cores.
// So neither the memory nor the result depends on that number.
const batchBytes = 1 << 20

// batches cuts items into runs whose sizes add up to at most batchBytes. A larger item is
// a batch of its own.
func batches[T any](items []T, size func(T) int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		start, sum := 0, 0
		for i, item := range items {
			n := size(item)
			if sum += n; sum > batchBytes && i > start {
				if !yield(items[start:i]) {
					return
				}
				start, sum = i, n
			}
		}
		if start < len(items) {
			yield(items[start:])
		}
	}
}

// onAllCores returns the result of do for each item.
func onAllCores[T, R any](items []T, do func(T) R) []R {
	results := make([]R, len(items))
	var taken atomic.Int64
	work := func() {
		for i := taken.Add(1) - 1; i < int64(len(items)); i = taken.Add(1) - 1 {
			results[i] = do(items[i])
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		others.Add(1)
		go func() {
			defer others.Done()
			work()
		}()
	}
	work()
	others.Wait()
	return results
}

// fork returns a run that can work beside r. What it records is lost unless r joins it.
func (r *run) fork() *run {
	fork := newRun(r.tree, r.opts)
	fork.presumed, fork.hasPluginConfig, fork.stopped = r.presumed, r.hasPluginConfig, r.stopped
	return fork
}

// join records what a fork has recorded. The caller minds the budgets.
func (r *run) join(fork *run) {
	r.out.Merge(fork.out.Report())
	for name, found := range fork.byFile {
		if r.byFile[name] == nil {
			r.byFile[name] = found
		} else {
			r.byFile[name].Merge(found.Report())
		}
	}
	maps.Copy(r.matched, fork.matched)
	r.networks = append(r.networks, fork.networks...)
	r.cutShort = r.cutShort || fork.cutShort
}

// searchEach gives what calling search for each text in turn would give. Each text is
// first searched with a small share of the budget, and again if that was not enough.
func (r *run) searchEach(texts []*document, search func(*run, *document) []*document) (found []*document) {
	type attempt struct {
		*run
		found []*document
		used  int
	}
	// Only aliases and compression give a text more values than it has bytes.
	share := func(d *document) int { return d.src.Size() + 256 }
	for batch := range batches(texts, share) {
		if r.stopped() != nil {
			break
		}
		if len(batch) == 1 {
			found = append(found, search(r, batch[0])...)
			continue
		}
		for i, a := range onAllCores(batch, func(d *document) attempt {
			fork, start := r.fork(), budget(maxValues-share(d))
			fork.values = start
			found := search(fork, d)
			return attempt{fork, found, int(fork.values - start)}
		}) {
			if a.cutShort || a.used > 0 && !r.values.take(a.used, maxValues) {
				found = append(found, search(r, batch[i])...)
				continue
			}
			r.join(a.run)
			r.findings += a.findings
			found = append(found, a.found...)
		}
	}
	return found
}

// checkEach checks the groups. One that reads a file of another is checked by itself,
// since parsed files are not safe for concurrent use.
func (r *run) checkEach(groups []*group) {
	owners := map[*file]*group{}
	for _, g := range groups {
		for _, d := range g.documents {
			owners[d.file] = g
		}
	}
	size := func(g *group) (n int) {
		for _, d := range g.documents {
			if owners[d.file] != g || d.namedBy != nil && owners[d.namedBy.from.file] != g {
				return batchBytes + 1
			}
			n += max(d.src.Size(), d.values)
		}
		return n
	}
	for batch := range batches(groups, size) {
		if r.stopped() != nil {
			return
		}
		before := r.findings
		for _, fork := range onAllCores(batch, func(g *group) *run {
			g.run = r.fork()
			g.findings = before
			g.check()
			return g.run
		}) {
			r.join(fork)
			r.findings += fork.findings - before
		}
	}
}
