package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"net/netip"

	"github.com/clustercfg/clustercfg/awsnames"
	"github.com/clustercfg/clustercfg/cluster"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/crosscheck"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/sgrules"
	"github.com/clustercfg/clustercfg/sgrules/awsjson"
	"github.com/clustercfg/clustercfg/sgrules/hostfw"
	"github.com/clustercfg/clustercfg/sgrules/nftables"
	"github.com/clustercfg/clustercfg/sgrules/terraform"
	"github.com/clustercfg/clustercfg/source"
)

//go:embed samples/admin.conf
var sampleAdminConf []byte

const kubernetesVersion = "v1.34.3"

// Each of these is stated once, and goes into every file that needs it.
var (
	network = kubeadmcfg.Networking{
		PodSubnets:     []netip.Prefix{netip.MustParsePrefix("10.244.0.0/16"), netip.MustParsePrefix("fd00:244::/56")},
		ServiceSubnets: []netip.Prefix{netip.MustParsePrefix("10.96.0.0/16"), netip.MustParsePrefix("fd00:96::/112")},
		DNSDomain:      "cluster.local",
	}
	nodePorts = cluster.PortRange{First: 31000, Last: 32999}
	draGates  = map[string]bool{"DRAExtendedResource": true}
	sockets   = map[string]string{"containerd": kubeadmcfg.ContainerdSocket, "crio": kubeadmcfg.CRIOSocket, "docker": kubeadmcfg.CRIDockerdSocket}
)

type job struct {
	name      string
	addresses kubeadmcfg.Addresses
	vpc       [2]netip.Prefix
	admins    netip.Prefix
	runtime   string
	adminConf []byte
	initFile  []byte // the kubeadm.yaml of an earlier run, if any
	fault     string // the mistake to make on purpose, if any

	plan    kubeadmcfg.EndpointPlan
	kubeadm *kubeadmcfg.File
	groups  map[sgrules.Role]string
	files   map[string][]byte
}

func (j *job) build() (err error) {
	if sockets[j.runtime] == "" {
		return fmt.Errorf("unknown runtime %q", j.runtime)
	}
	if j.plan, err = kubeadmcfg.PlanEndpoints(j.addresses); err != nil {
		return err
	}
	for _, step := range []func() error{j.names, j.rules, j.kubeadmConfig, j.corefile, j.kubeconfig, j.joinConfigs, j.steps} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// names fit AWS's limits, and stay distinct when they have to be cut.
func (j *job) names() error {
	var errs []error
	name := func(kind awsnames.Kind, suffix string) string {
		name, err := awsnames.Generate(kind, j.name, awsnames.GenerateOptions{Suffix: suffix})
		errs = append(errs, err)
		j.files["names.txt"] = fmt.Appendf(j.files["names.txt"], "%s %s\n", kind, name)
		return name
	}
	name(awsnames.LoadBalancer, "nlb")
	name(awsnames.TargetGroup, "6443")
	j.groups = map[sgrules.Role]string{
		sgrules.ControlPlane: name(awsnames.SecurityGroup, "control-plane"),
		sgrules.Worker:       name(awsnames.SecurityGroup, "worker"),
	}
	return errors.Join(errs...)
}

// rules are the security groups and the host firewall, from one list of flows.
func (j *job) rules() error {
	description := sgrules.Cluster{
		Distro: sgrules.Kubeadm, CNI: sgrules.CalicoVXLAN, NodePorts: nodePorts,
		VPC: j.vpc[:], Admins: []netip.Prefix{j.admins}, Pods: network.PodSubnets,
		Extra: []sgrules.Flow{{Name: "ssh", From: sgrules.Admin, To: sgrules.AnyNode, Traffic: sgrules.MustParseTraffic("tcp 22"), Reason: "SSH"}},
		// The balancer is internal, and admins come through a VPN. If it preserved
		// client addresses, a node could not reach itself through it.
		NLB: &sgrules.NLB{Internal: true, PreserveClientIP: new(bool)},
	}
	if j.fault == "nodeports" {
		description.NodePorts = cluster.PortRange{} // the default range, which kubeadm is not given
	}
	groups, groupsErr := sgrules.Build(description, sgrules.BuildOptions{Groups: j.groups, Recommended: true})
	host, hostErr := sgrules.BuildHost(description, sgrules.BuildHostOptions{})
	if err := errors.Join(groupsErr, hostErr); err != nil {
		return err
	}
	var errs [3]error
	j.files["groups.tf"], errs[0] = terraform.Render(groups)
	j.files["groups.json"], errs[1] = awsjson.Render(groups)
	j.files["firewall.nft"], errs[2] = nftables.Render(host)
	return errors.Join(errs[:]...)
}

// baseConfig is a new file with new secrets. A later run starts from the file that
// init was given, whose secrets the cluster knows.
func (j *job) baseConfig() (*kubeadmcfg.File, error) {
	if j.initFile != nil {
		return kubeadmcfg.Parse(j.initFile)
	}
	k, err := kubeadmcfg.New(kubernetesVersion)
	token, tokenErr := kubeadmcfg.NewToken()
	key, keyErr := kubeadmcfg.NewCertificateKey()
	if err := errors.Join(err, tokenErr, keyErr); err != nil {
		return nil, err
	}
	return k, errors.Join(k.AddBootstrapToken(token), k.SetCertificateKey(key))
}

// kubeadmConfig is the file for "kubeadm init". Repeating its edits changes nothing.
func (j *job) kubeadmConfig() error {
	k, err := j.baseConfig()
	if err != nil {
		return err
	}
	sans, networking := j.plan.SANs, network
	switch j.fault {
	case "san":
		sans = sans[:1]
	case "overlap":
		networking.ServiceSubnets = []netip.Prefix{j.vpc[0]}
	}
	err = errors.Join(
		k.SetAdvertiseAddress(j.addresses.Private),
		k.SetCRISocket(sockets[j.runtime]),
		// Neither the public address nor the balancer answers during init.
		k.SetControlPlaneEndpoint(j.plan.Init, kubeadmcfg.SetEndpointOptions{}),
		k.AddCertSANs(sans...),
		k.SetNetworking(networking),
		k.SetArg(kubeadmcfg.APIServer, "service-node-port-range", nodePorts.String()),
		k.SetFeatureGates(draGates, kubeadmcfg.SetFeatureGatesOptions{AddDocuments: true}),
	)
	j.kubeadm, j.files["kubeadm.yaml"] = k, k.Bytes()
	return errors.Join(err, k.Check(kubeadmcfg.CheckOptions{}).Findings.Err())
}

// corefile is the base file of the node-local DNS cache.
func (j *job) corefile() error {
	clusterDNS, err := j.kubeadm.ClusterDNS()
	if err != nil {
		return err
	}
	opts := corefile.RenderNodeLocalOptions{Domains: []string{network.DNSDomain}, ClusterDNS: clusterDNS.Value, NodeCache: true}
	switch j.fault {
	case "domain":
		opts.Domains = []string{"cluster.internal"}
	case "dns":
		opts.ClusterDNS = []netip.Addr{netip.MustParseAddr("10.43.0.10")} // k3s's
	}
	f, err := corefile.RenderNodeLocal(corefile.IPTables, opts)
	if err == nil {
		j.files["Corefile"] = f.Bytes()
	}
	return err
}

// kubeconfig is the node's admin.conf, made to work from outside.
func (j *job) kubeconfig() error {
	f, err := kubeconfig.Parse(j.adminConf)
	if err != nil {
		return err
	}
	err = errors.Join(f.SetServer(kubeconfig.Current(), j.plan.Server), f.RenameContext(f.CurrentContext(), j.name))
	j.files["kubeconfig"] = f.Bytes()
	return err
}

// joinConfigs are the files for the other nodes, which trust the CA in admin.conf.
func (j *job) joinConfigs() error {
	admin, err := kubeconfig.Parse(j.adminConf)
	if err != nil {
		return err
	}
	clusters, err := admin.Select(kubeconfig.Current())
	if err != nil {
		return err
	}
	hashes, err := kubeadmcfg.CACertHashes(bytes.NewReader(clusters[0].CertificateAuthorityData))
	if err != nil {
		return err
	}
	for name, controlPlane := range map[string]bool{"join-control-plane.yaml": true, "join-worker.yaml": false} {
		k, err := j.kubeadm.JoinConfig(kubeadmcfg.Join{Endpoint: j.plan.Join, CACertHashes: hashes, ControlPlane: controlPlane})
		if err != nil {
			return err
		}
		j.files[name] = k.Bytes()
	}
	return nil
}

// check reads the files back, as their consumers will, and compares them.
func (j *job) check() (errtypes.Report, error) {
	config, configErr := load(j, "kubeadm.yaml", kubeadmcfg.Load)
	admin, adminErr := load(j, "kubeconfig", kubeconfig.Load)
	cache, cacheErr := load(j, "Corefile", corefile.Load)
	groups, groupsErr := load(j, "groups.json", awsjson.Load)
	firewall, firewallErr := load(j, "firewall.nft", hostfw.Load)
	if err := errors.Join(configErr, adminErr, cacheErr, groupsErr, firewallErr); err != nil {
		return errtypes.Report{}, err
	}
	nodes := map[sgrules.Role]sgrules.Endpoint{}
	for role, name := range j.groups {
		group, err := groups.Find(name)
		if err != nil {
			return errtypes.Report{}, err
		}
		nodes[role] = sgrules.Endpoint{Groups: sgrules.Groups{group}, Firewall: firewall}
	}
	return crosscheck.Check(crosscheck.Input{
		Facts: config.Facts(), Kubeconfig: admin, Corefile: cache, Nodes: nodes, VPC: j.vpc[:], Admins: []netip.Prefix{j.admins},
	}), nil
}

// load reads one of the job's files under its name, which findings then carry.
func load[F any](j *job, name string, read func(*source.Text) (F, error)) (file F, err error) {
	text, err := source.New(name, j.files[name])
	if err != nil {
		return file, err
	}
	return read(text)
}
