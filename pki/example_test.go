package pki_test

import (
	"fmt"
	"log"

	"github.com/clustercfg/clustercfg/pki"
)

func ExampleCA_Outdated() {
	ca, err := pki.NewCA(pki.CAOptions{Algorithm: pki.ECDSAP256})
	if err != nil {
		log.Fatal(err)
	}
	pair, err := ca.Issue(pki.Serving("kube-apiserver", "api.example.com"))
	if err != nil {
		log.Fatal(err)
	}

	causes, err := ca.Outdated(pair.Certificate(), pki.Serving("kube-apiserver", "api.example.com", "203.0.113.7"))
	if err != nil {
		log.Fatal(err)
	}
	for _, cause := range causes {
		fmt.Println(cause.Reason, cause.Message)
	}
	// Output: MissingSAN the certificate lacks "203.0.113.7"
}
