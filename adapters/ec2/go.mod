module github.com/clustercfg/clustercfg/adapters/ec2

go 1.25

require (
	github.com/aws/aws-sdk-go-v2 v1.51.1
	github.com/aws/aws-sdk-go-v2/service/ec2 v1.356.1
	github.com/aws/smithy-go v1.31.2
	github.com/clustercfg/clustercfg v0.0.0-20270102154554-48ff2ce78c74
	github.com/stretchr/testify v1.11.1
)

require (
	github.com/aws/aws-sdk-go-v2/internal/configsources v1.5.19 // indirect
	github.com/aws/aws-sdk-go-v2/internal/endpoints/v2 v2.8.19 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/accept-encoding v1.13.31 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/presigned-url v1.14.19 // indirect
	github.com/davecgh/go-spew v1.1.1 // indirect
	github.com/pmezard/go-difflib v1.0.0 // indirect
	go4.org/netipx v0.0.0-20260823151212-3075585bcbeb // indirect
	gopkg.in/yaml.v3 v3.0.1 // indirect
)

replace github.com/clustercfg/clustercfg => ../..
