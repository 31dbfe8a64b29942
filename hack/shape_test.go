package hack_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clustercfg/clustercfg/clustercfgtest"
	"github.com/clustercfg/clustercfg/components/pods"
	"github.com/clustercfg/clustercfg/containerdcfg"
	"github.com/clustercfg/clustercfg/corefile"
	"github.com/clustercfg/clustercfg/errtypes"
	"github.com/clustercfg/clustercfg/k3scfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg"
	"github.com/clustercfg/clustercfg/kubeadmcfg/clusterapi"
	"github.com/clustercfg/clustercfg/kubeconfig"
	"github.com/clustercfg/clustercfg/pki"
	"github.com/clustercfg/clustercfg/source"
	"github.com/clustercfg/clustercfg/yamledit"
)

// A file is the *File of a format whose EditOptions are O.
type file[F, O any] interface {
	*F
	clustercfgtest.File
	Edit(O, func(*F) error) (errtypes.Findings, error)
}

// A shape is the functions that every format has. The compiler holds them to their types.
type shape[F, O any] struct {
	parse    func([]byte) (*F, error)
	read     func(io.Reader) (*F, error)
	readFile func(string) (*F, error)
	load     func(*source.Text) (*F, error)
	editFile func(context.Context, string, func(*F) error) error
	editIn   func(context.Context, source.Store, O, func(*F) error) (source.Change, error)
}

// A sample is a sound document with an edit that is sound, and one that is not.
type sample[F any] struct {
	text       string
	edit, harm func(*F) error
}

// checked compiles only for a format with the common Check.
func checked[F, O any](func(*F, O) errtypes.Report) {}

func TestEveryFormatHasTheShape(t *testing.T) {
	c := clustercfgtest.NewCluster(t)
	request := pki.Client("admin")
	request.Now, request.Valid = time.Now().Add(-2*time.Minute), time.Minute
	expired, err := c.CA.Issue(request)
	require.NoError(t, err)

	checked((*kubeconfig.File).Check)
	checked((*kubeadmcfg.File).Check)
	checked((*clusterapi.File).Check)
	checked((*pods.File).Check)
	checked((*k3scfg.File).Check)
	checked((*corefile.File).Check)
	checked((*containerdcfg.File).Check)

	hold(t, "kubeconfig", shape[kubeconfig.File, kubeconfig.EditOptions]{
		kubeconfig.Parse, kubeconfig.Read, kubeconfig.ReadFile, kubeconfig.Load, kubeconfig.EditFile, kubeconfig.EditIn,
	}, sample[kubeconfig.File]{
		text: string(c.Kubeconfig),
		edit: func(f *kubeconfig.File) error { return f.SetHost(kubeconfig.Current(), "new.test") },
		harm: func(f *kubeconfig.File) error {

			return f.SetUser(kubeconfig.UserEntry{Name: "admin", ClientCertificateData: expired.CertificatePEM(), ClientKeyData: expired.KeyPEM()})

		},
	})

	hold(t, "kubeadmcfg", shape[kubeadmcfg.File, kubeadmcfg.EditOptions]{
		kubeadmcfg.Parse, kubeadmcfg.Read, kubeadmcfg.ReadFile, kubeadmcfg.Load, kubeadmcfg.EditFile, kubeadmcfg.EditIn,
	}, sample[kubeadmcfg.File]{
		text: string(c.Kubeadm),
		edit: func(f *kubeadmcfg.File) error { return f.AddCertSANs("new.test") },
		harm: func(f *kubeadmcfg.File) error {
			return f.SetArg(kubeadmcfg.APIServer, "audit-policy-file", "/not/mounted.yaml")
		},
	})

	hold(t, "clusterapi", shape[clusterapi.File, clusterapi.EditOptions]{
		clusterapi.Parse, clusterapi.Read, clusterapi.ReadFile, clusterapi.Load, clusterapi.EditFile, clusterapi.EditIn,
	}, sample[clusterapi.File]{
		text: controlPlane,
		edit: func(f *clusterapi.File) error { return f.AddCertSANs("new.test") },
		harm: func(f *clusterapi.File) error { return f.SetArg(kubeadmcfg.APIServer, "oidc-client-id", "a") },
	})

	hold(t, "k3scfg", shape[k3scfg.File, k3scfg.EditOptions]{
		k3scfg.Parse, k3scfg.Read, k3scfg.ReadFile, k3scfg.Load, k3scfg.EditFile, k3scfg.EditIn,
	}, sample[k3scfg.File]{
		text: "cluster-cidr: 10.1.0.0/16\n",
		edit: func(f *k3scfg.File) error { return f.AddSANs("new.test") },
		harm: func(f *k3scfg.File) error { return f.SetServiceSubnets(netip.MustParsePrefix("10.1.0.0/16")) },
	})

	hold(t, "corefile", shape[corefile.File, corefile.EditOptions]{
		corefile.Parse, corefile.Read, corefile.ReadFile, corefile.Load, corefile.EditFile, corefile.EditIn,
	}, sample[corefile.File]{
		text: string(c.Corefile),
		edit: func(f *corefile.File) error { return f.SetStubZone("corp.test", "10.0.0.2") },
		harm: func(f *corefile.File) error { return f.SetStubZone("local", "10.0.0.2") },
	})

	hold(t, "containerdcfg", shape[containerdcfg.File, containerdcfg.EditOptions]{
		containerdcfg.Parse, containerdcfg.Read, containerdcfg.ReadFile, containerdcfg.Load, containerdcfg.EditFile, containerdcfg.EditIn,
	}, sample[containerdcfg.File]{
		text: "version = 3\n",
		edit: func(f *containerdcfg.File) error { return f.SetCgroupDriver(containerdcfg.Systemd) },
	})

	hold(t, "pods", shape[pods.File, pods.EditOptions]{
		pods.Parse, pods.Read, pods.ReadFile, pods.Load, pods.EditFile, pods.EditIn,
	}, sample[pods.File]{text: scheduler, edit: setArg("v", "2"), harm: setArg("config", "/not/mounted.yaml")})

	hold(t, "yamledit", shape[yamledit.File, yamledit.EditOptions]{
		yamledit.Parse, yamledit.Read, yamledit.ReadFile, yamledit.Load, yamledit.EditFile, yamledit.EditIn,
	}, sample[yamledit.File]{
		text: "a: 1\n",
		edit: func(f *yamledit.File) error {
			doc, err := f.Document(yamledit.Selector{})
			if err != nil {
				return err
			}
			return doc.Set("a", 2)
		},
	})
}

func setArg(name, value string) func(*pods.File) error {
	return func(f *pods.File) error {
		args, err := f.Args("")
		if err != nil {
			return err
		}
		return args.Set(name, value)
	}
}

const scheduler = `apiVersion: v1
kind: Pod
metadata:
  name: kube-scheduler
spec:
  containers:
  - name: kube-scheduler
    image: registry.example/kube-scheduler:v1.34.3
    command:
    - kube-scheduler
`

const controlPlane = `apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: lab
spec:
  version: v1.34.3
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: lab}
  kubeadmConfigSpec:
    format: cloud-config
`

// options returns a format's EditOptions with the named fields set.
func options[O any](t *testing.T, names ...string) (opts O) {
	for _, name := range names {
		field := reflect.ValueOf(&opts).Elem().FieldByName(name)
		require.True(t, field.IsValid(), "EditOptions lacks %s", name)
		field.SetBool(true)
	}
	return opts
}

func hold[F, O any, P file[F, O]](t *testing.T, name string, s shape[F, O], in sample[F]) {
	ctx, text := context.Background(), "# hunterhorse\n"+in.text
	saved := func(t *testing.T, text string) string {
		path := filepath.Join(t.TempDir(), "config")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	parsed := func(t *testing.T) P {
		f, err := s.parse([]byte(text))
		require.NoError(t, err)
		return f
	}

	t.Run(name+"/every way in gives the same bytes", func(t *testing.T) {
		named, err := source.New("named", []byte(text))
		require.NoError(t, err)
		path := saved(t, text)
		t.Setenv("HOME", filepath.Dir(path))
		t.Setenv("USERPROFILE", filepath.Dir(path))
		for _, open := range []func() (*F, error){
			func() (*F, error) { return s.readFile("~/" + filepath.Base(path)) },
			func() (*F, error) { return s.read(strings.NewReader(text)) },
			func() (*F, error) { return s.readFile(path) },
			func() (*F, error) { return s.load(named) },
		} {
			f, err := open()
			require.NoError(t, err)
			assert.Equal(t, text, string(P(f).Bytes()))
			assert.False(t, P(f).Changed())
		}
	})

	t.Run(name+"/an edit is all or none", func(t *testing.T) {
		for _, seed := range clustercfgtest.Seeds([]byte(text)) {
			parse := func(data []byte) (P, error) { return s.parse(data) }
			clustercfgtest.Laws(t, seed, parse, func(f P) error {
				_, err := f.Edit(options[O](t), in.edit)
				return err
			})
		}
		f := parsed(t)
		_, err := f.Edit(options[O](t), func(f *F) error { return errors.Join(in.edit(f), io.EOF) })
		require.ErrorIs(t, err, io.EOF)
		_, err = f.Edit(options[O](t, "DryRun"), in.edit)
		require.NoError(t, err)
		assert.False(t, f.Changed())
		_, err = f.Edit(options[O](t, "Strict"), in.edit)
		require.NoError(t, err)
		assert.True(t, f.Changed())
	})

	t.Run(name+"/a store gets the same edit", func(t *testing.T) {
		f, path := parsed(t), saved(t, text)
		require.NoError(t, in.edit(f))
		change, err := s.editIn(ctx, source.File(path), options[O](t, "DryRun"), in.edit)
		require.NoError(t, err)
		assert.True(t, change.Changed)
		assert.Equal(t, string(f.Bytes()), string(change.After.Bytes()))
		assert.Equal(t, text, contentOf(t, path))
		require.NoError(t, s.editFile(ctx, path, in.edit))
		assert.Equal(t, string(f.Bytes()), contentOf(t, path))

		inConfigMap := func(text string) string {
			return "kind: ConfigMap\ndata:\n  key: |\n    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ") + "\n"
		}
		path = saved(t, inConfigMap(text))
		_, err = s.editIn(ctx, yamledit.Key(source.File(path), "key"), options[O](t), in.edit)
		require.NoError(t, err)
		assert.Equal(t, strings.Fields(inConfigMap(string(f.Bytes()))), strings.Fields(contentOf(t, path)))

		_, err = s.editIn(ctx, source.File(saved(t, "")), options[O](t), in.edit)
		assert.ErrorIs(t, err, errtypes.Empty)
	})

	t.Run(name+"/no text is printed", func(t *testing.T) {
		var out bytes.Buffer
		fmt.Fprintf(&out, "%v %+[1]v %#[1]v %+v %#[2]v", parsed(t), *parsed(t))
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "file", parsed(t))
		assert.NotRegexp(t, `hunterhorse|104 117 110 116|0x68, 0x75, 0x6e`, out.String())
	})

	if in.harm == nil {
		return
	}
	t.Run(name+"/a new error needs Force, and an old one blocks nothing", func(t *testing.T) {
		f, path := parsed(t), saved(t, text)
		findings, err := f.Edit(options[O](t), in.harm)
		require.Error(t, err)
		require.Error(t, findings.Err(), "the gate, and not the setter, must refuse it")
		assert.False(t, f.Changed())
		require.Error(t, s.editFile(ctx, path, in.harm))
		assert.Equal(t, text, contentOf(t, path))

		findings, err = f.Edit(options[O](t, "Force"), in.harm)
		require.NoError(t, err)
		require.Error(t, findings.Err())
		findings, err = f.Edit(options[O](t, "Strict"), in.edit)
		require.NoError(t, err)
		assert.Empty(t, findings)
	})
}

func contentOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}
