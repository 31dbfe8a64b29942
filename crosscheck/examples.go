package crosscheck

// This file holds the parts that the examples of the rules are made of.

const (
	settingsFile = ".clustercfg.yaml"
	k3sFile      = "config.yaml"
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

const exampleFlannel = `kind: ConfigMap
metadata: {name: kube-flannel-cfg}
data:
  net-conf.json: |
    {"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}
`

func exampleCilium(setting string) string {
	return "kind: ConfigMap\nmetadata: {name: cilium-config}\ndata:\n  " + setting + "\n"
}

func exampleServer(issuer string) string {
	return `kind: Pod
metadata: {name: kube-apiserver}
spec:
  containers:
  - image: kube-apiserver:v1.34.3
    command: [kube-apiserver, "--etcd-servers=http://127.0.0.1:2379", "--service-account-issuer=https://` + issuer + `",
      --service-account-key-file=/pki/sa.pub, --service-account-signing-key-file=/pki/sa.key]
    volumeMounts: [{name: pki, mountPath: /pki}]
  volumes: [{name: pki, hostPath: {path: /etc/kubernetes/pki}}]
`
}

func exampleFirewall(rule string) string {
	return "table inet filter {\n  chain input {\n    type filter hook input priority 0; policy drop;\n" +
		"    meta l4proto { tcp, udp } th dport 30000-32767 accept\n    " + rule + "\n  }\n}\n"
}

// exampleCA signed exampleServing, which is valid for api.example.com.
// Their keys were not kept.
const (
	exampleCA = `-----BEGIN CERTIFICATE-----
MIH8MIGvoAMCAQICAQEwBQYDK2VwMA0xCzAJBgNVBAMTAmNhMCAXDTIwMDEwMTAw
MDAwMFoYDzIxMjAwMTAxMDAwMDAwWjANMQswCQYDVQQDEwJjYTAqMAUGAytlcAMh
AHmG7m8mDVCChH3Rgm8DRYwpYwTIPRj3Zu2aSdGSN94mozIwMDAPBgNVHRMBAf8E
BTADAQH/MB0GA1UdDgQWBBQAgBEvmV4mPzXDglnenvpiHA1A3jAFBgMrZXADQQA3
RYzOgalg5Z0UzcyYqq6AvOqMz0OJJ1IlY4pYbaNR+3aBketI/v+aYkVs3MSeMp+t
B/hT3IuS5GkNLqbvengD
-----END CERTIFICATE-----
`
	exampleServing = `-----BEGIN CERTIFICATE-----
MIIBPjCB8aADAgECAgEBMAUGAytlcDANMQswCQYDVQQDEwJjYTAgFw0yMDAxMDEw
MDAwMDBaGA8yMTIwMDEwMTAwMDAwMFowGTEXMBUGA1UEAxMOa3ViZS1hcGlzZXJ2
ZXIwKjAFBgMrZXADIQCnn/7hzbC4KfceS/eZwHSACWCb8WxLaSC8p5uVwd6Kv6No
MGYwEwYDVR0lBAwwCgYIKwYBBQUHAwEwHwYDVR0jBBgwFoAUAIARL5leJj81w4JZ
3p76YhwNQN4wLgYDVR0RBCcwJYIPYXBpLmV4YW1wbGUuY29tghJrdWJlcm5ldGVz
LmRlZmF1bHQwBQYDK2VwA0EA3gaNHtbbK1qz+0L9dIA3yxyep1TRNdf42uuNG72A
vjZKV6MJiOPYd/ZpBf4PRXWicUr0kA3P1NYtmd8LqO7cBQ==
-----END CERTIFICATE-----
`
)
