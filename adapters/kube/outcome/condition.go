package outcome

import (
	"errors"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/clustercfg/clustercfg/errtypes"
)

// The limits of a condition, from the markers on metav1.Condition. Beyond them
// the API server refuses the whole status.
const (
	maxReason  = 1024
	maxMessage = 32768
)

var validReason = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$`)

// Condition reports err as a condition of the given type, which should be one
// for which True means healthy, such as "Ready". generation is the
// metadata.generation of the object. Store the condition with
// meta.SetStatusCondition, which sets the time.
//
// The reason is "Succeeded" if err is nil, else the reason of its first finding,
// else the name of its class. The message is that of err, cut to fit.
func Condition(conditionType string, generation int64, err error) metav1.Condition {
	condition := metav1.Condition{
		Type:               conditionType,
		Status:             metav1.ConditionTrue,
		ObservedGeneration: generation,
		Reason:             "Succeeded",
	}
	if err == nil {
		return condition
	}
	condition.Status = metav1.ConditionUnknown
	if class := errtypes.ClassOf(err); class == errtypes.Rejected || class == errtypes.Fatal {
		condition.Status = metav1.ConditionFalse
	}
	condition.Reason, condition.Message = reasonOf(err), fit(err.Error())
	return condition
}

func reasonOf(err error) string {
	var reason errtypes.Reason
	if finding, ok := errors.AsType[*errtypes.Finding](err); ok {
		reason = finding.Reason
	} else {
		reason, _ = errors.AsType[errtypes.Reason](err)
	}
	if len(reason) <= maxReason && validReason.MatchString(string(reason)) {
		return string(reason)
	}
	return errtypes.ClassOf(err).String()
}

func fit(message string) string {
	const more = "..."
	message = strings.ToValidUTF8(message, "\ufffd")
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage-len(more)], "") + more
}
