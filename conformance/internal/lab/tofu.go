package lab

import (
	"cmp"
	"fmt"
	"os/exec"
	"testing"
)

// A Tofu is an OpenTofu working directory with the real AWS provider.
type Tofu struct {
	// Dir holds provider.tf, and the files that the test adds.
	Dir string
}

// InitTofu makes a working directory and runs "tofu init" in it, offline. The
// provider has dummy credentials and sends EC2, IAM and STS calls to endpoint, a
// loopback URL. With "" there is nothing to answer, which is enough to validate.
func InitTofu(tb testing.TB, endpoint string) *Tofu {
	tb.Helper()
	tofu := &Tofu{Dir: tb.TempDir()}
	tofu.WriteFile(tb, "provider.tf", fmt.Sprintf(providerConfig, cmp.Or(endpoint, "http://127.0.0.1:1")))
	Run(tb, tofu.Command(tb, "init", "-plugin-dir="+Tool(tb, "tofu-plugins")))
	return tofu
}

// WriteFile puts a file in the working directory.
func (t *Tofu) WriteFile(tb testing.TB, name, content string) {
	tb.Helper()
	WriteFile(tb, t.Dir, name, content)
}

// Command prepares to run tofu in the working directory.
func (t *Tofu) Command(tb testing.TB, args ...string) *exec.Cmd {
	tb.Helper()
	cmd := Command(tb, "tofu", args...)
	cmd.Dir = t.Dir
	cmd.Env = append(cmd.Env, "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color")
	return cmd
}

const providerConfig = `terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

provider "aws" {
  region                      = "us-east-1"
  access_key                  = "testing"
  secret_key                  = "testing"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  max_retries                 = 1
  endpoints {
    ec2 = %[1]q
    iam = %[1]q
    sts = %[1]q
  }
}
`
