package kubeadmcmd_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/cmd/clustercfg/internal/kubeadmcmd"
)

func TestRenewCert(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, clustercfgtest.NewCluster(t).FS()))
	config, certificates := filepath.Join(dir, "kubeadm.yaml"), filepath.Join(dir, "pki")
	run := func(args ...string) string {
		var out bytes.Buffer
		cmd := kubeadmcmd.New()
		cmd.SetArgs(append(args, "-f", config))
		cmd.SetOut(&out)
		cmd.SetErr(io.Discard)
		require.NoError(t, cmd.Execute())
		return out.String()
	}
	assert.Contains(t, run("renew-cert", "--pki", certificates), "is up to date")
	run("add-san", "new.test", "-w")
	assert.Regexp(t, `would be renewed.*\n  added: new.test\n$`, run("renew-cert", "--pki", certificates, "--dry-run"))
	assert.Regexp(t, `was renewed.*\n  added: new.test\n$`, run("renew-cert", "--pki", certificates))
	run("remove-san", "new.test", "-w")
	assert.Regexp(t, `is up to date.*\n  kept.*: new.test\n$`, run("renew-cert", "--pki", certificates))
	assert.Regexp(t, `was renewed.*\n  dropped: new.test\n$`, run("renew-cert", "--pki", certificates, "--drop-other-sans"))
}
