package kubeconfig

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/clustercfg/clustercfg/internal/lazy"

	"github.com/clustercfg/clustercfg/internal/redact"
)

// This file keeps credentials out of what fmt, slog and encoding/json print. The types that end in
// "Fields" have no methods, so they print as plain structs.

type (
	clusterFields  ClusterEntry
	userFields     UserEntry
	providerFields AuthProvider
	execFields     Exec
	envFields      EnvVar
)

func show(s fmt.State, verb rune, value any) {
	if s != nil {
		fmt.Fprintf(s, fmt.FormatString(s, verb), value)
	}
}

func hide(secret string) string {
	if secret == "" {
		return ""
	}
	return redact.Redacted
}

func hideData(secret []byte) []byte {
	if len(secret) == 0 {
		return secret
	}
	return []byte(redact.Redacted)
}

var usualPath = lazy.Regexp(`^\S{0,200}(\.(crt|cer|key|pem)|\btoken)$`)

// hidePath hides a credential that was written in place of its path.
func hidePath(path string) string {
	if usualPath().MatchString(path) {
		return path
	}
	return hide(path)
}

// Format prints how many entries there are, whatever the verb.
func (c Config) Format(s fmt.State, _ rune) {
	show(s, 's', fmt.Sprintf("kubeconfig{clusters: %d, contexts: %d, users: %d}", len(c.effective(clusters)), len(c.effective(contexts)), len(c.effective(users))))
}

func (e ClusterEntry) safe() clusterFields {
	e.Server, e.ProxyURL = redact.Address(e.Server), redact.Address(e.ProxyURL)
	e.CertificateAuthority, e.CertificateAuthorityData = hidePath(e.CertificateAuthority), hideData(e.CertificateAuthorityData)
	return clusterFields(e)
}

// Format prints the entry without its data, and without the passwords in its URLs.
func (e ClusterEntry) Format(s fmt.State, verb rune) { show(s, verb, e.safe()) }

// LogValue gives slog what Format prints.
func (e ClusterEntry) LogValue() slog.Value { return slog.AnyValue(e.safe()) }

// MarshalJSON hides the passwords in the URLs, and keeps the CA.
func (e ClusterEntry) MarshalJSON() ([]byte, error) {
	e.Server, e.ProxyURL = redact.Address(e.Server), redact.Address(e.ProxyURL)
	return json.Marshal(clusterFields(e))
}

// UnmarshalJSON refuses data in which a credential was hidden.
func (e *ClusterEntry) UnmarshalJSON(data []byte) error {
	return redact.Unmarshal(data, (*clusterFields)(e))
}

func (e UserEntry) safe() userFields {
	e.ClientCertificate, e.ClientKey, e.TokenFile = hidePath(e.ClientCertificate), hidePath(e.ClientKey), hidePath(e.TokenFile)
	e.ClientCertificateData, e.ClientKeyData = hideData(e.ClientCertificateData), hideData(e.ClientKeyData)
	e.Token, e.Password = hide(e.Token), hide(e.Password)
	if e.AuthProvider != nil {
		provider := AuthProvider(e.AuthProvider.safe())
		e.AuthProvider = &provider
	}
	if e.Exec != nil {
		exec := Exec(e.Exec.safe())
		e.Exec = &exec
	}
	return userFields(e)
}

// Format prints the entry with REDACTED in place of its credentials.
func (e UserEntry) Format(s fmt.State, verb rune) { show(s, verb, e.safe()) }

// LogValue gives slog what Format prints.
func (e UserEntry) LogValue() slog.Value { return slog.AnyValue(e.safe()) }

// MarshalJSON hides the credentials too.
func (e UserEntry) MarshalJSON() ([]byte, error) { return json.Marshal(e.safe()) }

// UnmarshalJSON refuses data in which a credential was hidden.
func (e *UserEntry) UnmarshalJSON(data []byte) error { return redact.Unmarshal(data, (*userFields)(e)) }

func (p AuthProvider) safe() providerFields {
	p.Config = maps.Clone(p.Config)
	for key, value := range p.Config {
		p.Config[key] = hide(value)
	}
	return providerFields(p)
}

// Format prints the provider with REDACTED in place of its settings' values.
func (p AuthProvider) Format(s fmt.State, verb rune) { show(s, verb, p.safe()) }

// LogValue gives slog what Format prints.
func (p AuthProvider) LogValue() slog.Value { return slog.AnyValue(p.safe()) }

// MarshalJSON hides the credentials too.
func (p AuthProvider) MarshalJSON() ([]byte, error) { return json.Marshal(p.safe()) }

// UnmarshalJSON refuses data in which a credential was hidden.
func (p *AuthProvider) UnmarshalJSON(data []byte) error {
	return redact.Unmarshal(data, (*providerFields)(p))
}

func (e Exec) safe() execFields {
	e.Args, e.Env = slices.Clone(e.Args), slices.Clone(e.Env)
	for i, arg := range e.Args {
		e.Args[i] = hide(arg)
	}
	for i, variable := range e.Env {
		e.Env[i] = EnvVar(variable.safe())
	}
	return execFields(e)
}

// Format prints the command with REDACTED in place of its arguments and its variables' values.
func (e Exec) Format(s fmt.State, verb rune) { show(s, verb, e.safe()) }

// LogValue gives slog what Format prints.
func (e Exec) LogValue() slog.Value { return slog.AnyValue(e.safe()) }

// MarshalJSON hides the credentials too.
func (e Exec) MarshalJSON() ([]byte, error) { return json.Marshal(e.safe()) }

// UnmarshalJSON refuses data in which a credential was hidden.
func (e *Exec) UnmarshalJSON(data []byte) error { return redact.Unmarshal(data, (*execFields)(e)) }

func (v EnvVar) safe() envFields { return envFields{v.Name, hide(v.Value)} }

// Format prints the variable with REDACTED in place of its value.
func (v EnvVar) Format(s fmt.State, verb rune) { show(s, verb, v.safe()) }

// LogValue gives slog what Format prints.
func (v EnvVar) LogValue() slog.Value { return slog.AnyValue(v.safe()) }

// MarshalJSON hides the credentials too.
func (v EnvVar) MarshalJSON() ([]byte, error) { return json.Marshal(v.safe()) }

// UnmarshalJSON refuses data in which a credential was hidden.
func (v *EnvVar) UnmarshalJSON(data []byte) error { return redact.Unmarshal(data, (*envFields)(v)) }
