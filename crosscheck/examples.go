package crosscheck

// This file holds the parts that the examples of the rules are made of.

const (
	settingsFile = ".clustercfg.yaml"
	k3sFile      = "rancher/k3s/config.yaml"
	kubeadmHead  = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
)

// described returns a .clustercfg.yaml that puts all files in one cluster.
func described(setting string) string {
	return "clusters:\n- name: lab\n  paths: ['*']\n  " + setting + "\n"
}

func exampleKubeconfig(server string) string {
	return `apiVersion: v1
kind: Config
current-context: lab
contexts: [{name: lab, context: {cluster: lab}}]
clusters: [{name: lab, cluster: {server: "https://` + server + `", certificate-authority: ca.crt}}]
`
}

func exampleFirewall(rule string) string {
	return "table inet filter {\n  chain input {\n    type filter hook input priority 0; policy drop;\n" +
		"    meta l4proto { tcp, udp } th dport 30000-32767 accept\n    " + rule + "\n  }\n}\n"
}

// exampleCA signed exampleServing, which is valid for api.example.com and kubernetes.
// Their keys were not kept.
const (
	exampleCA = `-----BEGIN CERTIFICATE-----
MIH8MIGvoAMCAQICAQEwBQYDK2VwMA0xCzAJBgNVBAMTAmNhMCAXDTIwMDEwMTAw
MDAwMFoYDzIxMjAwMTAxMDAwMDAwWjANMQswCQYDVQQDEwJjYTAqMAUGAytlcAMh
AKYFHQFdqJbdPxMYYLED7A85S9W/AGn5K2v44NN66S0CozIwMDAPBgNVHRMBAf8E
BTADAQH/MB0GA1UdDgQWBBQjzMCsJxp/JHGN2hfyuAstbw5RtzAFBgMrZXADQQDc
dmdoglgdzS/dqN/qKJXz8Ze3mziikG9d8k0Gx0Cssravwi0d0R0pBj4EKQxRwpbW
Q+IjukWrpe4+C8wnR/oP
-----END CERTIFICATE-----
`
	exampleServing = `-----BEGIN CERTIFICATE-----
MIIBNjCB6aADAgECAgEBMAUGAytlcDANMQswCQYDVQQDEwJjYTAgFw0yMDAxMDEw
MDAwMDBaGA8yMTIwMDEwMTAwMDAwMFowGTEXMBUGA1UEAxMOa3ViZS1hcGlzZXJ2
ZXIwKjAFBgMrZXADIQAuD0JrabZ20etUaczwX7H7t9dWiwRPF8QEexYTnsiRcKNg
MF4wEwYDVR0lBAwwCgYIKwYBBQUHAwEwHwYDVR0jBBgwFoAUI8zArCcafyRxjdoX
8rgLLW8OUbcwJgYDVR0RBB8wHYIPYXBpLmV4YW1wbGUuY29tggprdWJlcm5ldGVz
MAUGAytlcANBACCxCwzUseXogz6QTweAp6s1aH7MVAJ5kxAyIvAbHzh/ZO+SYszL
uy1tNyxeru7P3XBum3w5GYcx+/tDIEhX0A0=
-----END CERTIFICATE-----
`
	exampleOtherCA = `-----BEGIN CERTIFICATE-----
MIH+MIGxoAMCAQICAQEwBQYDK2VwMA4xDDAKBgNVBAMTA29sZDAgFw0yMDAxMDEw
MDAwMDBaGA8yMTIwMDEwMTAwMDAwMFowDjEMMAoGA1UEAxMDb2xkMCowBQYDK2Vw
AyEAkoPIE20hlNFEFXy2YtDRq7PgmDkmXVKG7lodMcAS2sujMjAwMA8GA1UdEwEB
/wQFMAMBAf8wHQYDVR0OBBYEFNgzYx+dnxn/ufKsgPEunuCyzxQ1MAUGAytlcANB
APeffdTEEVxSP2tJPKvrlI+UomqTEhiBd6EUMAzGRPK3T3Cl2NqtHOwnnbpSKe69
FESChv+90pdBaaWdMXLweAs=
-----END CERTIFICATE-----
`
)
