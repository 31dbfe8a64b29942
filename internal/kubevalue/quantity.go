package kubevalue

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/lazy"
)

// An Amount is the value of a quantity.
type Amount struct {
	*big.Rat
	// plainInteger is whether Kubernetes holds it as an int64 with no fraction. It
	// does not for 1.5Gi or 1.0, although they are whole numbers.
	plainInteger bool
}

var quantityPattern = lazy.Regexp(`^([-+]?)(\d{0,500})(?:\.(\d{0,500}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d{1,9}))?$`)

// ParseQuantity reads text as Kubernetes does, which takes missing digits for 0.
func ParseQuantity(text string) (Amount, bool) {
	m := quantityPattern().FindStringSubmatch(text)
	if m == nil || text == "" {
		return Amount{}, false
	}
	sign, whole, fraction := m[1], strings.TrimLeft(m[2], "0"), m[3]
	digits := max(len(whole), 1) + len(fraction)
	var twos, tens int
	small := digits <= 18 // whether Kubernetes computes it in an int64
	switch {
	case m[4] != "":
		twos = 10 * (1 + strings.Index("KMGTPE", m[4]))
		small = fraction == "" && digits <= 14-twos*3/10
	case m[5] != "":
		tens = 3 * (strings.Index("num kMGTPE", m[5]) - 3)
	default:
		tens, _ = strconv.Atoi(m[6])
	}
	tens -= len(fraction)
	if m[2]+fraction == "" && (!small || tens < -9) {
		return Amount{}, false
	}
	const farthest = 1000 // Past this, only the sign matters.
	n, _ := new(big.Int).SetString(sign+"0"+whole+fraction, 10)
	amount := new(big.Rat).SetInt(n.Lsh(n, uint(twos)))
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(min(max(tens, -farthest), farthest)))
	amount.Mul(amount, scale)
	return Amount{amount, small && tens >= 0 && amount.Num().IsInt64()}, true
}

// Quantity judges an amount such as 500m or 1.5Gi.
func Quantity(text string) *errtypes.Finding {
	if _, ok := ParseQuantity(text); !ok {
		return IsNot(text, "a quantity", "write it like 500Mi, 2G or 250m, with no B or space")
	}
	return nil
}

// Reservation judges a quantity that may be zero, but not less.
func Reservation(text string) *errtypes.Finding {
	if q, ok := ParseQuantity(text); ok && q.Sign() < 0 {
		return outOfRange("must not be negative", "")
	}
	return Quantity(text)
}

func outOfRange(message, hint string) *errtypes.Finding {
	return &errtypes.Finding{Reason: errtypes.OutOfRange, Message: message, Hint: hint}
}
