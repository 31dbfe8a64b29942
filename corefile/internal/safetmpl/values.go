package safetmpl

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"github.com/clustercfg/clustercfg/corefile/internal/syntax"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/internal/hostport"
	"github.com/clustercfg/clustercfg/internal/phrase"
)

func emptyFault() error {
	return &errtypes.Finding{Reason: errtypes.Required, Message: "the value is empty", Hint: "supply it, or put the line inside {{ if }} or {{ with }}"}
}

// wordsOf returns the text of a value, or of each element of a list. There is at
// least one word, and none is empty.
func wordsOf(v any) (words []string, isList bool, err error) {
	elements, isList := elementsOf(v)
	if len(elements) == 0 {
		return nil, false, emptyFault()
	}
	for _, element := range elements {
		word, err := wordOf(element)
		if err != nil {
			return nil, false, err
		}
		words = append(words, word)
	}
	return words, isList, nil
}

func elementsOf(v any) (elements []any, isList bool) {
	list := reflect.ValueOf(v)
	_, printsItself := v.(fmt.Stringer)
	if printsItself || list.Kind() != reflect.Slice && list.Kind() != reflect.Array || list.Type().Elem().Kind() == reflect.Uint8 {
		return []any{v}, false
	}
	for i := range list.Len() {
		elements = append(elements, list.Index(i).Interface())
	}
	return elements, true
}

func wordOf(v any) (string, error) {
	text, err := textOf(v)
	if text = strings.TrimSpace(text); err == nil && text == "" {
		err = emptyFault()
	}
	if err != nil {
		return "", err
	}
	return text, syntax.ValidateText(text)
}

// textOf prints a scalar. Nil and an invalid address print as nothing.
func textOf(v any) (string, error) {
	value := reflect.ValueOf(v)
	if !value.IsValid() || (value.Kind() == reflect.Pointer || value.Kind() == reflect.Slice) && value.IsNil() {
		return "", nil
	}
	if address, ok := v.(interface{ IsValid() bool }); ok && !address.IsValid() {
		return "", nil
	}
	switch v := v.(type) {
	case fmt.Stringer:
		return v.String(), nil
	case []byte:
		return string(v), nil
	}
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && value.Elem().Kind() != reflect.Pointer && value.Elem().Kind() != reflect.Interface:
		return textOf(value.Elem().Interface())
	case value.CanFloat(): // JSON numbers, which fmt would print as 1e+06
		return strconv.FormatFloat(value.Float(), 'f', -1, value.Type().Bits()), nil
	case kind == reflect.String || kind == reflect.Bool || value.CanInt() || value.CanUint():
		return fmt.Sprint(v), nil
	}
	return "", &errtypes.Finding{Reason: errtypes.WrongType, Message: fmt.Sprintf("a %T cannot be written as a word", v), Hint: "print one of its parts, or range over it"}
}

// helpers returns the functions that text/template does not have.
func (r *run) helpers() template.FuncMap {
	funcs := r.sprig()
	maps.Copy(funcs, template.FuncMap{
		"split":    r.splitEither,
		"first":    r.first,
		"ipv4":     func(v any) ([]string, error) { return r.family(v, netip.Addr.Is4) },
		"ipv6":     func(v any) ([]string, error) { return r.family(v, netip.Addr.Is6) },
		"hostPort": hostPort,
		"include":  r.include,
	})
	return funcs
}

// strictly limits a function like fmt.Sprint to what could also be printed by
// itself. It would otherwise turn nil into the word <nil>, and a list into [a b].
func (r *run) strictly(sprint func(...any) string) func(...any) (string, error) {
	return func(args ...any) (string, error) {
		for _, arg := range args {
			text, err := textOf(arg)
			if err == nil && text == "" {
				err = emptyFault()
			}
			if err := cmp.Or(err, r.spend(len(text))); err != nil {
				return "", err
			}
		}
		return sprint(args...), nil
	}
}

// printf refuses a format that does not fit its values, which fmt marks with %!.
func (r *run) printf(format string, args ...any) (string, error) {
	const mark = "%!"
	text, err := r.strictly(func(args ...any) string { return fmt.Sprintf(format, args...) })(args...)
	if strings.Contains(text, mark) && !strings.Contains(format+fmt.Sprint(args...), mark) {
		return "", &errtypes.Finding{Reason: errtypes.WrongType, Message: "the format of printf does not match its arguments", Hint: "use one %v for each value"}
	}
	return text, cmp.Or(err, r.spend(len(text)))
}

// split returns the items of a list, or of text with commas or white space between them.
func (r *run) split(v any) ([]string, error) {
	elements, _ := elementsOf(v)
	var items []string
	for _, element := range elements {
		text, err := textOf(element)
		if err != nil {
			return nil, err
		}
		fields := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		if err := r.spend(pieceCost * len(fields)); err != nil {
			return nil, err
		}
		items = append(items, fields...)
	}
	return items, nil
}

func (r *run) first(v any) (string, error) {
	items, err := r.split(v)
	if err != nil {
		return "", err
	}
	if len(items) == 0 {
		return "", emptyFault()
	}
	return items[0], nil
}

// family returns the addresses, each with or without a port, that belong.
func (r *run) family(v any, belongs func(netip.Addr) bool) ([]string, error) {
	items, err := r.split(v)
	items = slices.DeleteFunc(items, func(item string) bool {
		parsed, parseErr := hostport.Parse(item, hostport.Options{})
		if parseErr != nil || !parsed.Host.Addr().IsValid() {
			err = &errtypes.Finding{Reason: errtypes.InvalidHost, Message: phrase.QuoteAddress(item) + " is not an IP address", Hint: "give only addresses to ipv4 and ipv6"}
		}
		return !belongs(parsed.Host.Addr())
	})
	return items, err
}

// hostPort joins a host and a port, with an IPv6 address in brackets.
func hostPort(host, port any) (string, error) {
	hostText, err := wordOf(host)
	if err != nil {
		return "", err
	}
	portText, err := wordOf(port)
	if err != nil {
		return "", err
	}
	parsed, err := hostport.ParseHost(hostText, hostport.Options{Resolvable: true})
	if err != nil {
		return "", err
	}
	_, err = hostport.ParsePort(portText)
	return net.JoinHostPort(parsed.String(), portText), err
}
