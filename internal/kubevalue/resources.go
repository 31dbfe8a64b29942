package kubevalue

import (
	"strconv"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
)

// ReservableResources returns what a kubelet can reserve for the system or for itself.
func ReservableResources() []string { return []string{"cpu", "memory", "ephemeral-storage", "pid"} }

// EvictionSignals returns the signals that an eviction threshold can be set for.
// The two of containerfs were added in 1.29.
func EvictionSignals() []string {
	return []string{
		"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree",
		"pid.available", "allocatableMemory.available", "containerfs.available", "containerfs.inodesFree",
	}
}

// WholePercentage judges the share that qosReserved takes.
func WholePercentage(text string) *errtypes.Finding {
	if n, err := strconv.Atoi(strings.TrimRight(text, "%")); err != nil || !strings.HasSuffix(text, "%") || n < 0 || n > 100 {
		return IsNot(text, "a whole percentage from 0% to 100%", "")
	}
	return nil
}

// percentage reads a text that ends in "%", with the kubelet's precision.
func percentage(text string) (fraction float32, fault *errtypes.Finding) {
	n, err := strconv.ParseFloat(strings.TrimRight(text, "%"), 32)
	if err != nil {
		return 0, IsNot(text, "a percentage", "write it like 10%, without < or a space")
	}
	return float32(n) / 100, nil
}

// Threshold judges an eviction threshold.
func Threshold(text string) *errtypes.Finding {
	if strings.HasSuffix(text, "%") {
		fraction, fault := percentage(text)
		if fraction < 0 || fraction > 1 {
			return outOfRange("must be from 0% to 100%", "")
		}
		return fault
	}
	if q, ok := ParseQuantity(text); ok && q.Sign() <= 0 {
		return outOfRange("must be more than 0", `write "0%" to turn the threshold off`)
	}
	return Quantity(text)
}

// Reclaim judges the least that an eviction must reclaim.
func Reclaim(text string) *errtypes.Finding {
	if !strings.HasSuffix(text, "%") {
		return Reservation(text)
	}
	fraction, fault := percentage(text)
	if fault == nil && fraction <= 0 {
		return outOfRange("a percentage must be more than 0%", `write "0" to reclaim nothing more`)
	}
	return fault
}

// GracePeriod judges the grace period of a soft eviction threshold.
func GracePeriod(text string) *errtypes.Finding {
	if d, _ := time.ParseDuration(text); d < 0 {
		return outOfRange("must not be negative", "")
	}
	return Duration(text)
}

// LogSize judges the size at which a container's log is rotated.
func LogSize(text string) *errtypes.Finding {
	if q, ok := ParseQuantity(text); ok && !q.plainInteger {
		return IsNot(text, "a size that the kubelet can read as a whole number of bytes", "use a smaller unit and no fraction, such as 1536Mi for 1.5Gi")
	}
	return Quantity(text)
}
