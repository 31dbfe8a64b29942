package kubeconfigcmd

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/cmdkit"
	"github.com/clustercfg/clustercfg/internal/phrase"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/pki"
)

func newIssue() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "issue NAME",
		Short: "Print a kubeconfig for a user, with a new certificate",
		Long: `Print a kubeconfig for the user NAME, with a new key and a certificate that the
cluster's CA signs. Kubernetes cannot revoke a certificate, so keep --valid short.`,
		Example: `  clustercfg kubeconfig issue maria --group ops --valid 30d --server https://api.example.com:6443 \
    --ca-cert /etc/kubernetes/pki/ca.crt --ca-key /etc/kubernetes/pki/ca.key > maria.conf`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := cmd.Flags()
	caCert := flags.String("ca-cert", "", "the CA's certificate is in `FILE`")
	caKey := flags.String("ca-key", "", "the CA's key is in `FILE`")
	server := flags.String("server", "", "the `URL` of the API server")
	serverCA := flags.String("server-ca", "", "trust the CA in `FILE` for the server, if that is another, as in k3s")
	groups := flags.StringArray("group", nil, "make the user a member of `GROUP`; may be repeated")
	valid := flags.String("valid", "365d", "how long the certificate lasts, as a `DURATION` such as 8h or 30d")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *caCert == "" || *caKey == "" || *server == "" {
			return cmdkit.Usagef("give --ca-cert, --ca-key and --server")
		}
		user := pki.Client(args[0], *groups...)
		if user.Valid = lifetime(*valid); user.Valid <= 0 {
			return cmdkit.Usagef("--valid must be a duration such as 8h or 30d, not %s", phrase.Quote(*valid))
		}
		ca, err := pki.ReadCA(*caCert, *caKey)
		if err != nil {
			return err
		}
		f, err := kubeconfig.Issue(*server, ca, user)
		if err == nil && *serverCA != "" {
			err = trust(cmd, f, *serverCA)
		}
		if err != nil {
			return err
		}
		_, err = cmd.OutOrStdout().Write(f.Bytes())
		return err
	}
	return cmd
}

// lifetime reads whole days or a Go duration. It returns 0 for anything else.
func lifetime(text string) time.Duration {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(number, 10, 16)
		if err != nil {
			return 0
		}
		return time.Duration(days) * 24 * time.Hour
	}
	d, _ := time.ParseDuration(text)
	return d
}

// trust gives the only cluster of f the CA in a file.
func trust(cmd *cobra.Command, f *kubeconfig.File, path string) error {
	text, err := cmdkit.Open(cmd, path)
	if err != nil {
		return err
	}
	bundle, err := pki.Load(text)
	if err != nil {
		return err
	}
	cluster := f.Clusters()[0]
	cluster.CertificateAuthorityData = pki.EncodeCertificates(bundle.Certificates()...)
	return f.SetCluster(cluster)
}
