package kubeflags

import (
	"fmt"
	"math"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

func oneOf(allowed ...string) test {
	return func(value string) *errtypes.Finding {
		if slices.Contains(allowed, value) {
			return nil
		}
		f := invalid("it must be one of "+phrase.List(allowed, 9), "")
		switch {
		case len(allowed) == 1:
			f.Message = "it must be " + allowed[0]
		case len(allowed) > 9:
			f.Message = "that name is not known"
		}
		if near := phrase.Closest(value, allowed); near == strings.TrimSpace(value) && near != "" {
			f.Hint = "write it without spaces"
		} else if near != "" {
			f.Hint = fmt.Sprintf("did you mean %s?", near)
		}
		return f
	}
}

func required(value string) *errtypes.Finding {
	if value == "" {
		return &errtypes.Finding{Reason: errtypes.Required, Message: "it must not be empty"}
	}
	return nil
}

func between(low, high int64) test {
	return func(value string) *errtypes.Finding {
		switch n, _ := strconv.ParseInt(value, 0, 64); {
		case low <= n && n <= high:
			return nil
		case high == math.MaxInt64:
			return &errtypes.Finding{Reason: errtypes.OutOfRange, Message: fmt.Sprintf("it must be %d or more", low)}
		}
		return &errtypes.Finding{Reason: errtypes.OutOfRange, Message: fmt.Sprintf("it must be from %d to %d", low, high)}
	}
}

func atLeast(low int64) test { return between(low, math.MaxInt64) }

// port accepts a port number. The lowest is 0 where that turns the port off.
func port(lowest int64) test {
	return func(value string) *errtypes.Finding {
		f := between(lowest, 65535)(value)
		if f != nil {
			f.Reason = errtypes.InvalidPort
		}
		return f
	}
}

func fraction(most float64) test {
	return func(value string) *errtypes.Finding {
		if n, _ := strconv.ParseFloat(value, 64); n < 0 || n > most {
			return &errtypes.Finding{Reason: errtypes.OutOfRange, Message: fmt.Sprintf("it must be from 0 to %g", most)}
		}
		return nil
	}
}

func notNegative(value string) *errtypes.Finding {
	if d, _ := time.ParseDuration(value); d < 0 {
		return &errtypes.Finding{Reason: errtypes.OutOfRange, Message: "it must not be negative"}
	}
	return nil
}

func tokenLifetime(value string) *errtypes.Finding {
	if d, _ := time.ParseDuration(value); d != 0 && (d < time.Hour || d > (1<<32)*time.Second) {
		return &errtypes.Finding{Reason: errtypes.OutOfRange, Message: "it must be from one hour to 2^32 seconds"}
	}
	return nil
}

func httpsURL(value string) *errtypes.Finding {
	if u, err := url.Parse(value); value != "" && (err != nil || u.Scheme != "https") {
		return &errtypes.Finding{Reason: errtypes.InvalidURL, Message: "it must be a URL that starts with https://"}
	}
	return nil
}

func cloudProvider(builtIn ...string) test {
	return func(value string) *errtypes.Finding {
		if value != "" && value != "external" && !slices.Contains(builtIn, value) {
			return invalid("no such cloud provider is built in", "set it to external, and run the provider's cloud-controller-manager")
		}
		return nil
	}
}

func serviceRanges(value string) *errtypes.Finding {
	const fewest = 3 // bits, for eight addresses
	first, _, _ := strings.Cut(value, ",")
	if prefix, err := netip.ParsePrefix(first); err == nil && prefix.Addr().BitLen()-prefix.Bits() < fewest {
		return &errtypes.Finding{Reason: errtypes.OutOfRange, Message: "the range must hold at least 8 addresses"}
	}
	return kubevalue.DualStack(value)
}

func nodePortAddresses(value string) *errtypes.Finding {
	if value == "primary" {
		return nil
	}
	return each(kubevalue.CIDR)(value)
}

func nodePortKeyword(item string) *errtypes.Finding {
	if item == "primary" || item == "localhost" || item == "all" {
		return nil
	}
	return kubevalue.CIDR(item)
}

func authorizationModes(value string) *errtypes.Finding {
	modes := items(value)
	for i, mode := range modes {
		if slices.Contains(modes[:i], mode) {
			return &errtypes.Finding{Reason: errtypes.Duplicate, Message: "the mode is given twice", Field: mode}
		}
		if f := oneOf("Node", "RBAC", "Webhook", "ABAC", "AlwaysAllow", "AlwaysDeny")(mode); f != nil {
			return within(mode, f)
		}
	}
	return nil
}
