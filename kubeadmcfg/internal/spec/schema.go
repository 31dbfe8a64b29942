package spec

import (
	"sync"

	"github.com/clustercfg/clustercfg/internal/kubevalue"
	"github.com/clustercfg/clustercfg/internal/schema"
)

// ownShapes holds the fields of kubeadm's own kinds, after the Go types in Kubernetes 1.34
// to 1.37 (cmd/kubeadm/app/apis/kubeadm). A tag is a pattern for the strings that
// are left when a valid value is cut short.
var ownShapes = sync.OnceValue(func() map[Kind]*schema.Shape {
	return map[Kind]*schema.Shape{
		ClusterConfiguration: object(typeMeta, fields{
			"clusterName":          text,
			"kubernetesVersion":    kubernetesVersion,
			"controlPlaneEndpoint": textThat(EndpointRule).Tagged(`[-.]$`),
			"certificatesDir":      absolutePath,
			"imageRepository":      imageRepository,
			"featureGates":         mapOf(boolean),
			"networking": object(fields{
				"serviceSubnet": textThat(ServiceSubnetRule).Tagged(subnetCut),
				"podSubnet":     textThat(PodSubnetRule).Tagged(subnetCut),
				"dnsDomain":     textThat(DNSNameRule).Tagged(`[-.]$`),
			}),
			"apiServer": object(controlPlaneComponent, fields{
				"certSANs":               listOf(textThat(apiServerSANRule).NeverEmpty().Tagged(`[-.]$`)),
				"timeoutForControlPlane": duration.OnlyIn(V1beta3),
			}),
			"controllerManager scheduler": object(controlPlaneComponent),
			"etcd": object(fields{
				"local": object(image, fields{
					"dataDir":                     absolutePath,
					"extraArgs":                   ExtraArgs,
					"extraEnvs":                   extraEnvs,
					"serverCertSANs peerCertSANs": listOf(textThat(etcdSANRule).NeverEmpty().Tagged(`[-.]$`)),
				}),
				"external": object(fields{
					"endpoints":               listOf(etcdURL),
					"httpEndpoints":           listOf(etcdURL).OnlyIn(V1beta4, V1).AddedIn(35),
					"caFile certFile keyFile": absolutePath,
				}),
			}),
			"dns":                 object(image, fields{"disabled": boolean.OnlyIn(V1beta4, V1)}),
			"proxy":               object(fields{"disabled": boolean}).OnlyIn(V1beta4, V1),
			"encryptionAlgorithm": oneOf("RSA-2048", "RSA-3072", "RSA-4096", "ECDSA-P256", "ECDSA-P384").OnlyIn(V1beta4, V1),

			"certificateValidityPeriod caCertificateValidityPeriod": duration.OnlyIn(V1beta4, V1),
		}),

		InitConfiguration: object(typeMeta, initOrJoin, controlPlaneNode, fields{
			"bootstrapTokens": listOf(object(fields{
				"token":       token.NeverEmpty(),
				"description": text,
				"ttl":         duration,
				"expires":     textThat(kubevalue.Time).NeverEmpty(),
				"usages":      listOf(oneOf("signing", "authentication").NeverEmpty()),
				"groups":      listOf(textThat(tokenGroupRule).NeverEmpty()),
			})),
		}),

		JoinConfiguration: object(typeMeta, initOrJoin, fields{
			"caCertPath":   textThat(caCertPathRule),
			"controlPlane": object(controlPlaneNode),
			"discovery": object(fields{
				"bootstrapToken": object(fields{
					"token":                    token,
					"apiServerEndpoint":        textThat(joinEndpointRule).Tagged(`^[^:]*:?$`),
					"caCertHashes":             listOf(textThat(CACertHashRule).NeverEmpty().Tagged(`^sha256:[0-9a-f]{0,63}$`)),
					"unsafeSkipCAVerification": boolean,
				}),
				"file":              object(fields{"kubeConfigPath": textThat(discoveryFileRule)}),
				"tlsBootstrapToken": token,
				"timeout":           duration.OnlyIn(V1beta3),
			}),
		}),

		ResetConfiguration: object(typeMeta, fields{
			"cleanupTmpDir dryRun force":       boolean,
			"ignorePreflightErrors skipPhases": texts,
			"certificatesDir":                  absolutePath,
			"criSocket":                        criSocket,
			"unmountFlags":                     listOf(oneOf("MNT_FORCE", "MNT_DETACH", "MNT_EXPIRE", "UMOUNT_NOFOLLOW").NeverEmpty()),
			"timeouts":                         timeouts,
		}),

		UpgradeConfiguration: object(typeMeta, fields{
			"apply":    object(upgradeStep, upgradeTarget, upgradeNode, fields{"forceUpgrade": boolean}),
			"plan":     object(upgradeStep, upgradeTarget),
			"node":     object(upgradeStep, upgradeNode),
			"diff":     object(fields{"kubernetesVersion": text, "contextLines": long}),
			"timeouts": timeouts,
		}),
	}
})

// Fields that several objects have.
var (
	typeMeta = fields{"apiVersion kind": text}
	image    = fields{"imageRepository": imageRepository, "imageTag": text}

	controlPlaneComponent = fields{
		"extraArgs":    ExtraArgs,
		"extraEnvs":    extraEnvs,
		"extraVolumes": listOf(object(fields{"name hostPath mountPath pathType": text, "readOnly": boolean})),
	}
	controlPlaneNode = fields{
		"certificateKey": textThat(CertificateKeyRule).Tagged(`^[0-9a-f]{1,63}$`),
		"localAPIEndpoint": object(fields{
			"advertiseAddress": textThat(advertiseAddressRule).Tagged(`^(\d+\.){0,2}\d*$|[.:]$`),
			"bindPort":         integer.That(withRule(bindPortRule)),
		}),
	}
	initOrJoin = fields{
		"dryRun":     boolean.OnlyIn(V1beta4, V1),
		"skipPhases": texts,
		"patches":    object(fields{"directory": text}),
		"timeouts":   timeouts,
		"nodeRegistration": object(fields{
			"name":                  textThat(nodeNameRule),
			"criSocket":             criSocket,
			"taints":                taints,
			"kubeletExtraArgs":      ExtraArgs,
			"ignorePreflightErrors": texts,
			"imagePullPolicy":       pullPolicy,
			"imagePullSerial":       boolean.OnlyIn(V1beta4, V1),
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
	kubernetesVersion = textThat(VersionRule).Tagged(`^v[0-9.]*$`)
	absolutePath      = textThat(AbsolutePathRule)
	imageRepository   = textThat(imageRepositoryRule)
	criSocket         = textThat(CRISocketRule)
	etcdURL           = textThat(EtcdURLRule).NeverEmpty()
	duration          = textThat(kubevalue.Duration).NeverEmpty()
	token             = textThat(TokenRule).Tagged(`^[a-z0-9]{1,6}(\.[a-z0-9]{0,15})?$`)
	pullPolicy        = oneOf("Always", "IfNotPresent", "Never")
	taints            = listOf(object(fields{"key value timeAdded": text, "effect": textThat(kubevalue.TaintEffect)}))

	ExtraArgs = listOf(object(fields{
		"name value":  text,
		"mergeMethod": oneOf("append", "prepend").OnlyIn(V1),
	})).But(V1beta3, ArgMapping)
	ArgMapping = mapOf(text)
	extraEnvs  = listOf(object(fields{
		"name value": text,
		"valueFrom": object(fields{
			"fieldRef":                     object(fields{"apiVersion fieldPath": text}),
			"resourceFieldRef":             object(fields{"containerName resource": text, "divisor": anything}),
			"configMapKeyRef secretKeyRef": object(fields{"name key": text, "optional": boolean}),
			"fileKeyRef":                   object(fields{"volumeName path key": text, "optional": boolean}),
		}),
	})).OnlyIn(V1beta4, V1)
	timeouts = object(fields{
		`controlPlaneComponentHealthCheck discovery etcdAPICall kubeletHealthCheck
		kubernetesAPICall tlsBootstrap upgradeManifests`: duration,
	}).OnlyIn(V1beta4, V1)
)
