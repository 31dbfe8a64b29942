package main

import (
	"context"
	"time"

	"github.com/go-logr/logr"
)

// heartbeat stands for the operator's real work. It logs at the latest interval
// that it has received, until ctx ends.
func heartbeat(ctx context.Context, log logr.Logger, intervals <-chan time.Duration) {
	var interval time.Duration
	var ticks <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case interval = <-intervals:
			ticks = time.Tick(interval)
		case <-ticks:
			log.Info("heartbeat", "interval", interval.String())
		}
	}
}
