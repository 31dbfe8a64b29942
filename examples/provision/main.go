// Provision writes the configuration of a highly available, dual-stack kubeadm
// cluster on AWS, and then checks the files against each other. It makes no
// network connections, and a sample stands in for the admin.conf that "kubeadm
// init" would write. The library calls are in job.go.
//
//	go run ./examples/provision
//	go run ./examples/provision -break nodeports
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"

	"github.com/clustercfg/clustercfg/source"
)

var faults = []string{"san", "nodeports", "domain", "dns", "overlap"}

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(args []string, stdout io.Writer) error {
	j := job{files: map[string][]byte{}}
	flags := flag.NewFlagSet("provision", flag.ExitOnError)
	flags.StringVar(&j.name, "name", "gpu-inference-staging-eu-central", "the cluster's `name`")
	flags.TextVar(&j.addresses.Private, "private", netip.MustParseAddr("10.40.1.10"), "the first node's private `address`")
	flags.StringVar(&j.addresses.Public, "public", "203.0.113.7", "the first node's public `host`")
	flags.StringVar(&j.addresses.LoadBalancer, "lb", "API-0a1b2c.elb.example.com", "the load balancer's `host`")
	flags.TextVar(&j.vpc[0], "vpc", netip.MustParsePrefix("10.40.0.0/16"), "the VPC's IPv4 `CIDR`")
	flags.TextVar(&j.vpc[1], "vpc6", netip.MustParsePrefix("2001:db8:40::/56"), "the VPC's IPv6 `CIDR`")
	flags.TextVar(&j.admins, "admins", netip.MustParsePrefix("198.51.100.0/24"), "the `CIDR` that may use the API and the NodePorts")
	flags.StringVar(&j.runtime, "runtime", "docker", "the container `runtime`: containerd, crio or docker")
	flags.StringVar(&j.fault, "break", "", fmt.Sprintf("introduce a `mistake`, to see the check report it: one of %v", faults))
	adminConf := flags.String("admin-conf", "", "the `file` downloaded from the node (default: a sample)")
	initFile := flags.String("kubeadm", "", "the `file` that init was run with, to keep its token and key (default: a new one)")
	out := flags.String("out", "", "the `directory` to write to (default: a new temporary one)")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if j.fault != "" && !slices.Contains(faults, j.fault) {
		return fmt.Errorf("-break takes one of %v", faults)
	}
	var errs [2]error
	j.adminConf, errs[0] = readOr(*adminConf, sampleAdminConf)
	j.initFile, errs[1] = readOr(*initFile, nil)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}

	if err := j.build(); err != nil {
		return err
	}
	dir, err := save(*out, j.files)
	if err != nil {
		return err
	}
	before := map[string][]byte{"kubeadm.yaml": j.initFile, "kubeconfig": j.adminConf}
	for _, name := range []string{"kubeadm.yaml", "join-control-plane.yaml", "kubeconfig"} {
		var change source.Change
		change.Before, errs[0] = source.New(name, before[name])
		change.After, errs[1] = source.New(name, j.files[name])
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
		fmt.Fprintln(stdout, change.Diff())
	}
	fmt.Fprintf(stdout, "%s\n%s\nWrote %v to %s\n\n", j.files["names.txt"], j.files["steps.txt"], slices.Sorted(maps.Keys(j.files)), dir)

	report, err := j.check()
	if err != nil {
		return err
	}
	for _, skip := range report.Skipped {
		fmt.Fprintln(stdout, "not checked:", skip)
	}
	for _, finding := range report.Findings {
		fmt.Fprintln(stdout, finding)
	}
	if report.Findings.Err() != nil {
		return errors.New("these files would not make a working cluster")
	}
	fmt.Fprintln(stdout, "The files agree with each other.")
	return nil
}

func readOr(path string, fallback []byte) ([]byte, error) {
	if path == "" {
		return fallback, nil
	}
	return os.ReadFile(path)
}

func save(dir string, files map[string][]byte) (_ string, err error) {
	if dir == "" {
		dir, err = os.MkdirTemp("", "provision-")
	} else {
		err = os.MkdirAll(dir, 0o700)
	}
	for name, data := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o600)
		}
	}
	return dir, err
}
