package kubeadmcfg

import "github.com/clustercfg/clustercfg/internal/yamltree"

// schema holds the fields of every kind, after the Go types in Kubernetes 1.34
// to 1.37 (cmd/kubeadm/app/apis/kubeadm).
var schema = map[Kind]*shape{
	ClusterConfiguration: object(typeMeta, fields{
		"clusterName":          text,
		"kubernetesVersion":    kubernetesVersion,
		"controlPlaneEndpoint": textThat(endpointRule).cutLike(`[-.]$`),
		"certificatesDir":      absolutePath,
		"imageRepository":      imageRepository,
		"featureGates":         mapOf(boolean),
		"networking": object(fields{
			"serviceSubnet": textThat(serviceSubnetRule).cutLike(subnetCut),
			"podSubnet":     textThat(podSubnetRule).cutLike(subnetCut),
			"dnsDomain":     textThat(dnsNameRule).cutLike(`[-.]$`),
		}),
		"apiServer": object(controlPlaneComponent, fields{
			"certSANs":               listOf(textThat(apiServerSANRule).neverEmpty().cutLike(`[-.]$`)),
			"timeoutForControlPlane": duration.onlyIn(v1beta3),
		}),
		"controllerManager scheduler": object(controlPlaneComponent),
		"etcd": object(fields{
			"local": object(image, fields{
				"dataDir":                     absolutePath,
				"extraArgs":                   extraArgs,
				"extraEnvs":                   extraEnvs,
				"serverCertSANs peerCertSANs": listOf(textThat(etcdSANRule).neverEmpty().cutLike(`[-.]$`)),
			}),
			"external": object(fields{
				"endpoints":               listOf(etcdURL),
				"httpEndpoints":           listOf(etcdURL).fromV1beta4().addedIn(35),
				"caFile certFile keyFile": absolutePath,
			}),
		}),
		"dns":                 object(image, fields{"disabled": boolean.fromV1beta4()}),
		"proxy":               object(fields{"disabled": boolean}).fromV1beta4(),
		"encryptionAlgorithm": oneOf("RSA-2048", "RSA-3072", "RSA-4096", "ECDSA-P256", "ECDSA-P384").fromV1beta4(),

		"certificateValidityPeriod caCertificateValidityPeriod": duration.fromV1beta4(),
	}),

	InitConfiguration: object(typeMeta, initOrJoin, controlPlaneNode, fields{
		"bootstrapTokens": listOf(object(fields{
			"token":       token.neverEmpty(),
			"description": text,
			"ttl":         duration,
			"expires":     textThat(timeRule).neverEmpty(),
			"usages":      listOf(oneOf("signing", "authentication").neverEmpty()),
			"groups":      listOf(textThat(tokenGroupRule).neverEmpty()),
		})),
	}),

	JoinConfiguration: object(typeMeta, initOrJoin, fields{
		"caCertPath":   textThat(caCertPathRule),
		"controlPlane": object(controlPlaneNode),
		"discovery": object(fields{
			"bootstrapToken": object(fields{
				"token":                    token,
				"apiServerEndpoint":        textThat(joinEndpointRule).cutLike(`^[^:]*:?$`),
				"caCertHashes":             listOf(textThat(caCertHashRule).neverEmpty().cutLike(`^sha256:[0-9a-f]{0,63}$`)),
				"unsafeSkipCAVerification": boolean,
			}),
			"file":              object(fields{"kubeConfigPath": textThat(discoveryFileRule)}),
			"tlsBootstrapToken": token,
			"timeout":           duration.onlyIn(v1beta3),
		}),
	}),

	ResetConfiguration: object(typeMeta, fields{
		"cleanupTmpDir dryRun force":       boolean,
		"ignorePreflightErrors skipPhases": texts,
		"certificatesDir":                  absolutePath,
		"criSocket":                        criSocket,
		"unmountFlags":                     listOf(oneOf("MNT_FORCE", "MNT_DETACH", "MNT_EXPIRE", "UMOUNT_NOFOLLOW").neverEmpty()),
		"timeouts":                         timeouts,
	}),

	UpgradeConfiguration: object(typeMeta, fields{
		"apply":    object(upgradeStep, upgradeTarget, upgradeNode, fields{"forceUpgrade": boolean}),
		"plan":     object(upgradeStep, upgradeTarget),
		"node":     object(upgradeStep, upgradeNode),
		"diff":     object(fields{"kubernetesVersion": text, "contextLines": long}),
		"timeouts": timeouts,
	}),

	KubeletConfiguration:   kubeletConfiguration,
	KubeProxyConfiguration: kubeProxyConfiguration,
}

// Fields that several objects have.
var (
	typeMeta = fields{"apiVersion kind": text}
	image    = fields{"imageRepository": imageRepository, "imageTag": text}

	controlPlaneComponent = fields{
		"extraArgs":    extraArgs,
		"extraEnvs":    extraEnvs,
		"extraVolumes": listOf(object(fields{"name hostPath mountPath pathType": text, "readOnly": boolean})),
	}
	controlPlaneNode = fields{
		"certificateKey": textThat(certificateKeyRule).cutLike(`^[0-9a-f]{1,63}$`),
		"localAPIEndpoint": object(fields{
			"advertiseAddress": textThat(advertiseAddressRule).cutLike(`^(\d+\.){0,2}\d*$|[.:]$`),
			"bindPort":         &shape{kind: yamltree.KindNumber, bits: 32, rule: bindPortRule},
		}),
	}
	initOrJoin = fields{
		"dryRun":     boolean.fromV1beta4(),
		"skipPhases": texts,
		"patches":    object(fields{"directory": text}),
		"timeouts":   timeouts,
		"nodeRegistration": object(fields{
			"name":                  textThat(nodeNameRule),
			"criSocket":             criSocket,
			"taints":                taints,
			"kubeletExtraArgs":      extraArgs,
			"ignorePreflightErrors": texts,
			"imagePullPolicy":       pullPolicy,
			"imagePullSerial":       boolean.fromV1beta4(),
		}),
	}

	upgradeStep   = fields{"dryRun etcdUpgrade": boolean, "ignorePreflightErrors": texts}
	upgradeTarget = fields{"kubernetesVersion": text, "allowExperimentalUpgrades allowRCUpgrades printConfig": boolean}
	upgradeNode   = fields{
		"certificateRenewal imagePullSerial": boolean,
		"imagePullPolicy":                    pullPolicy,
		"patches":                            object(fields{"directory": absolutePath}),
		"skipPhases":                         texts,
	}
)

const subnetCut = `(^|,)[0-9a-f.:]*/?$`

// Shapes that several fields have.
var (
	kubernetesVersion = textThat(versionRule).cutLike(`^v[0-9.]*$`)
	absolutePath      = textThat(absolutePathRule)
	imageRepository   = textThat(imageRepositoryRule)
	criSocket         = textThat(criSocketRule)
	etcdURL           = textThat(etcdURLRule).neverEmpty()
	duration          = textThat(durationRule).neverEmpty()
	token             = textThat(tokenRule).cutLike(`^[a-z0-9]{1,6}(\.[a-z0-9]{0,15})?$`)
	pullPolicy        = oneOf("Always", "IfNotPresent", "Never")
	taints            = listOf(object(fields{"key value effect timeAdded": text}))

	extraArgs = &shape{
		kind: yamltree.KindSequence,
		elem: object(fields{
			"name value":  text,
			"mergeMethod": oneOf("append", "prepend").onlyIn(v1),
		}),
		inV1beta3: mapOf(text),
	}
	extraEnvs = listOf(object(fields{
		"name value": text,
		"valueFrom": object(fields{
			"fieldRef":                     object(fields{"apiVersion fieldPath": text}),
			"resourceFieldRef":             object(fields{"containerName resource": text, "divisor": anything}),
			"configMapKeyRef secretKeyRef": object(fields{"name key": text, "optional": boolean}),
			"fileKeyRef":                   object(fields{"volumeName path key": text, "optional": boolean}),
		}),
	})).fromV1beta4()
	timeouts = object(fields{
		`controlPlaneComponentHealthCheck discovery etcdAPICall kubeletHealthCheck
		kubernetesAPICall tlsBootstrap upgradeManifests`: duration,
	}).fromV1beta4()
)
