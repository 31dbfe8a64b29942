package kubeconfig

// The tags name each field's key in the file. They are the one description of
// the format: codec.go derives checking, reading and writing from them.

// A ClusterEntry says where an API server is and how to trust it.
type ClusterEntry struct {
	Name                     string
	Server                   string `key:"server"`
	TLSServerName            string `key:"tls-server-name"`
	InsecureSkipTLSVerify    bool   `key:"insecure-skip-tls-verify"`
	CertificateAuthority     string `key:"certificate-authority"`      // a path
	CertificateAuthorityData []byte `key:"certificate-authority-data"` // PEM, not base64
	ProxyURL                 string `key:"proxy-url"`
	DisableCompression       bool   `key:"disable-compression"`
}

// A UserEntry holds credentials. fmt, slog and encoding/json hide them, so to store
// a user, put it in a [File].
type UserEntry struct {
	Name                  string
	ClientCertificate     string              `key:"client-certificate"`      // a path
	ClientCertificateData []byte              `key:"client-certificate-data"` // PEM, not base64
	ClientKey             string              `key:"client-key"`              // a path
	ClientKeyData         []byte              `key:"client-key-data"`         // PEM, not base64
	Token                 string              `key:"token"`
	TokenFile             string              `key:"tokenFile"`
	Impersonate           string              `key:"as"`
	ImpersonateUID        string              `key:"as-uid"`
	ImpersonateGroups     []string            `key:"as-groups"`
	ImpersonateUserExtra  map[string][]string `key:"as-user-extra"`
	Username              string              `key:"username"`
	Password              string              `key:"password"`
	AuthProvider          *AuthProvider       `key:"auth-provider"`
	Exec                  *Exec               `key:"exec"`
}

// An AuthProvider configures a credential plugin built into the client, such as "oidc".
type AuthProvider struct {
	Name   string            `key:"name"`
	Config map[string]string `key:"config"`
}

// Exec is a command that prints credentials.
type Exec struct {
	APIVersion         string   `key:"apiVersion"`
	Command            string   `key:"command"`
	Args               []string `key:"args"`
	Env                []EnvVar `key:"env"`
	InstallHint        string   `key:"installHint"`
	ProvideClusterInfo bool     `key:"provideClusterInfo"`
	InteractiveMode    string   `key:"interactiveMode"` // Never, IfAvailable or Always
}

// An EnvVar is set for an [Exec] command.
type EnvVar struct {
	Name  string `key:"name"`
	Value string `key:"value"`
}

// A ContextEntry pairs a cluster with a user, both by name.
type ContextEntry struct {
	Name      string
	Cluster   string `key:"cluster"`
	User      string `key:"user"`
	Namespace string `key:"namespace"`
}
